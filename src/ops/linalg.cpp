#include "ops/linalg.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/graph.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/diagonal.hpp"
#include "ops/matrices.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;
using core::MatrixForm;

void checkType(const Array& in, const char* argument) {
    if (isFloating(in.type()) && in.type() != Type::f16) return;
    fail(in.type() == Type::f16 ? Status::type : Status::argument, argument, " is ", in.type(),
         ", but must be f32, f64, c32 or c64");
}

void checkOneMatrix(const Array& in) {
    if (in.dims().rank() > 2) fail(Status::batch, "in is ", in.dims(), ", but a batch is not supported");
    checkType(in, "in");
}

void checkSystem(const Array& a, const Array& b) {
    checkType(a, "a");
    checkType(b, "b");
    if (a.type() != b.type())
        fail(Status::differentTypes, "types differ: a is ", a.type(), ", b is ", b.type());
    if (a.dims().with(1, 1) != b.dims().with(1, 1)) {
        fail(Status::size, a.dims()[0] != b.dims()[0] ? "row counts" : "batches", " differ: a is ", a.dims(),
             ", b is ", b.dims());
    }
}

/// Overwrites a dense array that the caller alone holds, and returns tau.
Array factorize(const Array& packed) {
    const Dims& dims = packed.dims();
    Array tau = Array::allocate(*packed.device(), packed.type(),
                                Dims(std::min(dims[0], dims[1]), 1, dims[2], dims[3]));
    libraryOf(packed).geqrf(matricesOf(packed), matricesOf(tau));
    return tau;
}

/// (I - tau v v^H) c, for reflector k of each matrix.
Array reflect(const Array& packed, const Array& tau, Index k, const Array& c) {
    const Array row = coordinates(*packed.device(), packed.dims(), 0);
    const Array diagonal = filledLike(row, k);
    const Array v = select(binary(Op::less, diagonal, row), block(packed, 0, k, packed.dims()[0], 1),
                           cast(binary(Op::equal, diagonal, row), packed.type()));
    const Array projection = reduce(Reduction::sum, binary(Op::mul, unary(Op::conj, v), c), 0);
    return binary(Op::sub, c, binary(Op::mul, v, binary(Op::mul, block(tau, k, 0, 1, 1), projection)));
}

/// Q c or Q^H c. It may overwrite `c`, a dense array that the caller alone holds.
Array multiplyByQ(MatrixForm form, const Array& packed, const Array& tau, Array c) {
    constexpr Index fewReflectors = 64;
    const Index reflectors = tau.dims()[0];
    if (reflectors > fewReflectors || reflectors >= c.dims()[2] * c.dims()[3]) {
        libraryOf(c).ormqr(form, matricesOf(packed).block(0, 0, c.dims()[0], reflectors), matricesOf(tau),
                           matricesOf(c));
        return c;
    }
    // No library has a batched ormqr, so many small matrices take one reflector at a time, all together.
    const bool plain = form == MatrixForm::plain;
    for (Index step = 0; step < reflectors; ++step) {
        c = reflect(packed, plain ? tau : unary(Op::conj, tau), plain ? reflectors - 1 - step : step, c);
        c.evaluate();
    }
    return c;
}

Array solveSquare(const Array& a, const Array& b) {
    const Array factors = a.copy();
    // cuSOLVER's LU can turn a NaN into a plausible finite solution.
    const Array hasNan = graph::reduce(core::Combiner::Max, unary(Op::isNan, factors), core::AxisSet(0b11));
    hasNan.evaluate();
    const Array x = b.copy();
    libraryOf(a).gesv(matricesOf(factors), matricesOf(x));
    return select(hasNan, filledLike(x, std::numeric_limits<double>::quiet_NaN()), x).copy();
}

/// With a = Q R, the x of R x = Q^H b.
Array solveTall(const Array& a, const Array& b) {
    const Index unknowns = a.dims()[1];
    const Index sides = b.dims()[1];
    // Factorizing [a | b] leaves Q^H b beside R. That saves ormqr, but wastes work if b is the wider.
    const bool together = sides <= unknowns;
    const Array packed = together ? join(1, std::array{a, b}) : a.copy();
    const Array tau = factorize(packed);

    Array x = together ? block(packed, 0, unknowns, unknowns, sides).copy()
                       : resized(multiplyByQ(MatrixForm::adjoint, packed, tau, b.copy()), unknowns, sides);
    libraryOf(a).trsm({.upper = true}, MatrixForm::plain, matricesOf(packed).block(0, 0, unknowns, unknowns),
                      matricesOf(x));
    return x;
}

/// With a^H = Q R, the x of least norm is Q y, where R^H y = b and y is padded with zeros.
Array solveWide(const Array& a, const Array& b) {
    const Index equations = a.dims()[0];
    const Index sides = b.dims()[1];
    const Array packed = transpose(a, true).copy();
    const Array tau = factorize(packed);

    Array y = resized(b, a.dims()[1], sides);
    libraryOf(a).trsm({.upper = true}, MatrixForm::adjoint,
                      matricesOf(packed).block(0, 0, equations, equations),
                      matricesOf(y).block(0, 0, equations, sides));
    return multiplyByQ(MatrixForm::plain, packed, tau, std::move(y));
}

}  // namespace

Qr qr(const Array& in) {
    checkOneMatrix(in);
    if (in.isEmpty()) return {Array::empty(in.type()), Array::empty(in.type()), Array::empty(in.type())};

    const Index rows = in.dims()[0];
    Array packed = in.copy();
    const Array tau = factorize(packed);
    const Array r = triangle(packed, Triangle::upper);
    r.evaluate();
    Array q = rows == in.dims()[1] ? std::move(packed) : resized(packed, rows, rows);
    libraryOf(q).orgqr(matricesOf(q), matricesOf(tau));
    return {q, r, tau};
}

Array qrInPlace(Array& matrix) {
    checkOneMatrix(matrix);
    if (matrix.isEmpty()) return Array::empty(matrix.type());
    const core::Storage writable = matrix.makeWritable();
    return factorize(matrix);
}

Array solve(Array a, Array b) {
    checkSystem(a, b);
    if (a.isEmpty() || b.isEmpty()) return Array::empty(a.type());
    colocate({&a, &b});
    if (a.dims()[0] == a.dims()[1]) return solveSquare(a, b);
    return a.dims()[0] > a.dims()[1] ? solveTall(a, b) : solveWide(a, b);
}

Array solveTriangular(Array a, Array b, core::Triangle triangle) {
    checkSystem(a, b);
    if (a.isEmpty() || b.isEmpty()) return Array::empty(a.type());
    if (a.dims()[0] != a.dims()[1])
        fail(Status::size, "a is ", a.dims(), ", but a triangular matrix must be square");
    colocate({&a, &b});

    StoredMatrices triangles(a);
    if (!triangles.hasOneStride(a.dims())) triangles = StoredMatrices(a.copy());
    Array x = b.copy();
    libraryOf(a).trsm(triangle, MatrixForm::plain, triangles.all(a.dims()), matricesOf(x));
    return x;
}

}  // namespace kiln::ops
