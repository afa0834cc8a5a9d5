#include "ops/lu.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "ops/diagonal.hpp"
#include "ops/failures.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/scan.hpp"

namespace kiln::ops {
namespace {

using Number = std::complex<double>;

Number timesPowerOfTwo(Number value, long exponent) {
    return {std::scalbln(value.real(), exponent), std::scalbln(value.imag(), exponent)};
}

/// Keeps the exponents apart, so that no partial product overflows or underflows.
Number productOf(const std::vector<Number>& factors) {
    Number product = 1;
    long exponent = 0;
    const auto normalized = [&](Number value) {
        const double size = std::max(std::abs(value.real()), std::abs(value.imag()));
        const int own = std::isfinite(size) && size > 0 ? std::ilogb(size) : 0;
        exponent += own;
        return timesPowerOfTwo(value, -own);
    };
    for (const Number factor : factors) product = normalized(product * normalized(factor));
    return timesPowerOfTwo(product, exponent);
}

}  // namespace

Lu lu(const Array& in) {
    Array packed = in;
    const Array order = luInPlace(packed, Pivots::order);
    if (in.isEmpty()) return {Array::empty(in.type()), Array::empty(in.type()), order};

    const Index rows = in.dims()[0];
    const Index columns = in.dims()[1];
    const Index inner = std::min(rows, columns);
    // A matrix with no answer is NaN throughout, and so must be the zeros and ones of its factors.
    const Array failed = unary(Op::isNan, block(packed, 0, 0, 1, 1));
    const std::array factors{
        nanWhere(failed, triangle(block(packed, 0, 0, rows, inner), Triangle::lower, true)),
        nanWhere(failed, triangle(block(packed, 0, 0, inner, columns), Triangle::upper))};
    core::evaluate(factors);
    return {factors[0], factors[1], order};
}

Array luInPlace(Array& matrix, Pivots pivots) {
    checkLapackType(matrix, "in");
    if (matrix.isEmpty()) return Array::empty(Type::s32);
    const Index rows = core::narrow<scalar::s32>(matrix.dims()[0], "the pivot of LU");
    matrix.makeWritable();
    const Failures failures = Failures::screen(matrix);
    const Array swaps = batchLike(matrix, Type::s32, std::min(rows, matrix.dims()[1]));
    libraryOf(matrix).getrf(matricesOf(matrix), matricesOf(swaps));
    failures.mark(matrix);
    return pivots == Pivots::swaps ? swaps : orderAfter(swaps, rows);
}

Array orderAfter(const Array& swaps, Index rows) {
    Array order = batchLike(swaps, Type::s32, rows);
    const Array dense = swaps.contiguous();
    libraryOf(swaps).orderRows(matricesOf(dense), matricesOf(order));
    return order;
}

Scalar determinant(const Array& in) {
    checkOneMatrix(in);
    checkLapackType(in, "in");
    if (in.isEmpty()) return Scalar(1.0);
    checkSquare(in, "in");

    Array packed = in;
    const Array swaps = luInPlace(packed, Pivots::swaps);
    const Array pivots = cast(diagonalOf(packed, 0), Type::c64);
    const Array hasSwapped = binary(Op::notEqual, swaps, coordinates(*in.device(), swaps.dims(), 0, 1));
    std::vector<Number> factors(pivots.elements());
    select(hasSwapped, -pivots, pivots).copyToHost(factors.data());
    const Number product = productOf(factors);
    return isComplex(in.type()) ? Scalar(scalar::c64{product.real(), product.imag()})
                                : Scalar(product.real());
}

Cholesky cholesky(const Array& in, core::Triangle side) {
    Array factor = triangle(in, side.upper ? Triangle::upper : Triangle::lower);
    const int info = choleskyInPlace(factor, side);
    return {std::move(factor), info};
}

int choleskyInPlace(Array& matrix, core::Triangle side) {
    checkLapackType(matrix, "in");
    if (matrix.isEmpty()) return 0;
    checkSquare(matrix, "in");
    matrix.makeWritable();
    const Array outcomes = batchLike(matrix, Type::s32, 1);
    libraryOf(matrix).potrf(side, matricesOf(matrix), matricesOf(outcomes));

    // Whatever is not finite reaches the diagonal, where a library may overlook it.
    const Array order = cast(coordinates(*matrix.device(), matrix.dims(), 0, 1), Type::s32);
    const Array isBad = binary(Op::equal, order, outcomes) | isNonFinite(diagonalOf(matrix, 0));
    Failures failures;
    failures.add(reduce(Reduction::anyTrue, isBad, 0));
    if (!failures.flags()) return 0;

    const Index info = firstElement(where(isBad)).as<scalar::s64>() % matrix.dims()[0] + 1;
    failures.mark(matrix);
    return static_cast<int>(info);
}

}  // namespace kiln::ops
