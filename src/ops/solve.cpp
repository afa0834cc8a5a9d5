#include "ops/solve.hpp"

#include <cmath>

#include "ops/blas.hpp"
#include "ops/diagonal.hpp"
#include "ops/failures.hpp"
#include "ops/least_squares.hpp"
#include "ops/lu.hpp"
#include "ops/norm.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

void checkSwaps(const Array& swaps, const Array& packed) {
    if (swaps.type() != Type::s32) fail(Status::type, "piv is ", swaps.type(), ", but must be s32");
    const Dims dims = packed.dims().with(1, 1);
    if (swaps.dims() != dims)
        fail(Status::size, "piv is ", swaps.dims(), ", but must be ", dims, ", as a is ", packed.dims());
    if (holdsAny((swaps < 1) | (swaps > dims[0]))) {
        fail(Status::argument, "piv holds a number outside 1 to ", dims[0],
             ", but must be the swaps that lu gives with is_lapack_piv");
    }
}

/// Solves with each of some triangles of `a` in turn. Of those, only the last may have a diagonal of its own.
Array substitute(const Array& a, std::initializer_list<core::Triangle> triangles, const Array& b) {
    const StoredMatrices stored = withOneStride(a);
    Array x = b.copy();
    for (const core::Triangle triangle : triangles)
        libraryOf(a).trsm(triangle, MatrixForm::plain, stored.all(a.dims()), matricesOf(x));

    // A library may skip a division of 0 by 0, and one by infinity gives 0. So only a 0 can hide a bad pivot.
    if (!holdsAny(isNonFinite(x) | !x)) return x;
    const Array diagonal = diagonalOf(a, 0);
    const bool divides = !std::data(triangles)[triangles.size() - 1].unitDiagonal;
    const Array failed = holdsNonFinite(
        divides ? nanWhere(unary(Op::isZero, diagonal) | isNonFinite(diagonal), x) : x, only(0));
    return nanWhere(failed, x).copy();
}

/// The rows of `b` are in the order of the factors'.
Array solveFactored(const Array& packed, const Array& b) {
    return substitute(packed, {{.upper = false, .unitDiagonal = true}, {.upper = true}}, b);
}

}  // namespace

bool checkSystem(const Array& a, const Array& b) {
    checkLapackType(a, "a");
    checkLapackType(b, "b");
    if (a.type() != b.type())
        fail(Status::differentTypes, "types differ: a is ", a.type(), ", b is ", b.type());
    if (a.dims().with(1, 1) != b.dims().with(1, 1)) {
        fail(Status::size, a.dims()[0] != b.dims()[0] ? "row counts" : "batches", " differ: a is ", a.dims(),
             ", b is ", b.dims());
    }
    return !a.isEmpty() && !b.isEmpty();
}

Array solve(Array a, Array b) {
    if (!checkSystem(a, b)) return Array::empty(a.type());
    colocate({&a, &b});
    if (a.dims()[0] != a.dims()[1]) return fit(a, b, defaultRankTolerance(a), a.type()).x;
    const PackedLu lu = packedLu(a);
    return solveFactored(lu.factors, takeAlong(b, 0, lu.order()));
}

Array solveTriangular(Array a, Array b, core::Triangle triangle) {
    if (!checkSystem(a, b)) return Array::empty(a.type());
    checkSquare(a, "a");
    colocate({&a, &b});
    return substitute(a, {triangle}, b);
}

Array solveLu(Array packed, Array swaps, Array b) {
    if (!checkSystem(packed, b)) return Array::empty(packed.type());
    checkSquare(packed, "a");
    colocate({&packed, &swaps, &b});
    checkSwaps(swaps, packed);
    return solveFactored(packed, takeAlong(b, 0, PackedLu{packed, swaps}.order()));
}

Array inverse(const Array& in) {
    checkLapackType(in, "in");
    if (in.isEmpty()) return in;
    checkSquare(in, "in");
    const PackedLu lu = packedLu(in);
    return solveFactored(
        lu.factors, cast(binary(Op::equal, lu.order(), coordinates(*in.device(), in.dims(), 1)), in.type()));
}

Solution leastSquares(Array a, Array b, double tolerance, std::optional<Type> given) {
    if (std::isnan(tolerance)) fail(Status::argument, "tol is NaN");
    if (!checkSystem(a, b))
        return {Array::empty(a.type()), Array::empty(info(a.type()).part), Array::empty(Type::s32)};
    colocate({&a, &b});
    const auto [x, rank] =
        fit(a, b, tolerance < 0 ? defaultRankTolerance(a) : tolerance, given.value_or(a.type()));
    const Array residuals = cast(normAlong(b - matmul(a, cast(x, a.type())), only(0)), info(x.type()).part);
    residuals.evaluate();
    return {x, residuals, rank};
}

}  // namespace kiln::ops
