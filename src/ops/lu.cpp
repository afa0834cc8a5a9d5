#include "ops/lu.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "core/graph.hpp"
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

/// `factors` is dense, and the caller's alone. Returns the swaps.
Array eliminate(const Array& factors) {
    const Index rows = core::narrow<scalar::s32>(factors.dims()[0], "the pivot of LU");
    Array swaps = batchLike(factors, Type::s32, std::min(rows, factors.dims()[1]));
    libraryOf(factors).getrf(matricesOf(factors), matricesOf(swaps));
    return swaps;
}

Array eliminateWithCare(Array& factors) {
    Failures failures = Failures::screen(factors);
    Array swaps = eliminate(factors);
    failures.add(holdsNonFinite(factors));
    failures.mark(factors);
    return swaps;
}

/// Libraries multiply by a pivot's reciprocal, which may overflow if the pivot is subnormal.
Array spoiltPivots(const Array& factors) {
    const Index order = std::min(factors.dims()[0], factors.dims()[1]);
    const Array sizes = unary(Op::abs, diagonalOf(block(factors, 0, 0, order, order), 0));
    const double leastNormal = sizes.type() == Type::f32 ? 0x1p-126 : 0x1p-1022;
    return isNonFinite(sizes) | ((sizes > 0) & (sizes < leastNormal));
}

/// Equal columns leave equal rounding errors, which shrink at each step until they are subnormal. Moving each
/// element by about a unit in its last place ends that.
Array jittered(const Array& in) {
    const Array position =
        cast(core::graph::positions(*in.device(), Dims(in.dims()[0], in.dims()[1])), Type::f64);
    return in + in * cast(unary(Op::sin, position * position) * epsilonOf(in.type()), info(in.type()).part);
}

/// The square root of what brings each column's largest element far above 1, and so its pivot above the
/// subnormal numbers. The factor itself could overflow. Scaling a column changes neither L nor the order of
/// rows.
Array rootOfLift(const Array& in) {
    const Array largest = reduce(Reduction::max, unary(Op::abs, in), 0);
    return replaced((largest.type() == Type::f32 ? 0x1p45 : 0x1p450) / unary(Op::sqrt, largest), !largest, 1)
        .copy();
}

/// A second try, for those matrices that the flags pick. The others come out as before.
PackedLu retry(const Array& in, const Array& isSpoilt) {
    const Array root = replaced(rootOfLift(in), !isSpoilt, 1);
    Array lifted = select(isSpoilt, jittered(in * root * root), in).copy();
    const Array swaps = eliminateWithCare(lifted);
    const Array isOfU = coordinates(*in.device(), in.dims(), 0) <= coordinates(*in.device(), in.dims(), 1);
    const Array factors = select(isOfU, lifted / root / root, lifted).copy();
    return {nanWhere(holdsNonFinite(factors), factors).copy(), swaps};
}

/// Cholesky's method on a dense array that the caller alone holds. Returns the info.
int factorize(Array& matrix, core::Triangle side) {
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

}  // namespace

Array PackedLu::order() const {
    Array rows = batchLike(swaps, Type::s32, factors.dims()[0]);
    const Array dense = swaps.contiguous();
    libraryOf(swaps).orderRows(matricesOf(dense), matricesOf(rows));
    return rows;
}

PackedLu packedLu(const Array& in) {
    const Array factors = in.copy();
    const Array isUnfit = holdsNonFinite(factors);
    isUnfit.evaluate();
    const Array swaps = eliminate(factors);
    const Array isSpoilt = isUnfit | spoiltPivots(factors);
    return holdsAny(isSpoilt) ? retry(in, reduce(Reduction::anyTrue, isSpoilt, 0)) : PackedLu{factors, swaps};
}

Lu lu(const Array& in) {
    checkLapackType(in, "in");
    if (in.isEmpty()) return {Array::empty(in.type()), Array::empty(in.type()), Array::empty(Type::s32)};
    const PackedLu both = packedLu(in);
    const Array& packed = both.factors;
    const Index rows = in.dims()[0];
    const Index columns = in.dims()[1];
    const Index inner = std::min(rows, columns);
    // A matrix with no answer is NaN throughout, and so must be the zeros and ones of its factors.
    const Array failed = unary(Op::isNan, block(packed, 0, 0, 1, 1));
    const std::array factors{
        nanWhere(failed, triangle(block(packed, 0, 0, rows, inner), Triangle::lower, true)),
        nanWhere(failed, triangle(block(packed, 0, 0, inner, columns), Triangle::upper))};
    core::evaluate(factors);
    return {factors[0], factors[1], both.order()};
}

Array luInPlace(Array& matrix, Pivots pivots) {
    checkLapackType(matrix, "in");
    if (matrix.isEmpty()) return Array::empty(Type::s32);
    const auto pivotsOf = [&](const PackedLu& both) {
        return pivots == Pivots::swaps ? both.swaps : both.order();
    };
    if (!affordsCopy(matrix)) {
        matrix.makeWritable();
        const Array swaps = eliminateWithCare(matrix);
        return pivotsOf({matrix, swaps});
    }
    const PackedLu both = packedLu(matrix);
    Array wanted = pivotsOf(both);
    overwrite(matrix, both.factors);
    return wanted;
}

Scalar determinant(const Array& in) {
    checkOneMatrix(in);
    checkLapackType(in, "in");
    if (in.isEmpty()) return Scalar(1.0);
    checkSquare(in, "in");

    const auto [packed, swaps] = packedLu(in);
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
    return workInPlace(matrix, [side](Array& dense) { return factorize(dense, side); });
}

}  // namespace kiln::ops
