#include "ops/image/resize.hpp"

#include <cmath>
#include <numeric>

#include "ops/image/pixels.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

/// Below this, f32 holds a whole number and a half, and their product with a reciprocal errs by too little to
/// reach the next quotient. That is much quicker than dividing integers.
constexpr Index largestDividendInF32 = 1 << 22;

/// (`dividend` + `extra`) / `divisor`, rounded down. All are whole, and none is negative.
Array quotient(const Array& dividend, Index extra, Index divisor) {
    if (!isFloating(dividend.type())) return (extra == 0 ? dividend : dividend + extra) / divisor;
    const Array midway = dividend + (static_cast<double>(extra) + 0.5);
    return unary(Op::floor, midway * (1 / static_cast<double>(divisor)));
}

/// In whole numbers, so that a place is exact at any size, and ties go the same way on every backend.
Place scaledPlace(const Array& in, const Dims& dims, int axis, Interpolation method) {
    const Index length = in.dims()[axis];
    const Index common = std::gcd(length, dims[axis]);
    const Index numerator = length / common;
    const Index denominator = dims[axis] / common;
    Index bound = 0;
    if (__builtin_mul_overflow(numerator + 1, dims[axis], &bound))
        fail(Status::size, "an extent of ", length, " and one of ", dims[axis], " are too long to resample");

    const Type type = bound < largestDividendInF32 ? Type::f32 : sampleType(bound);
    const Array steps = pixelCoordinates(*in.device(), dims, axis, type) * numerator;
    const bool isNearest = method == Interpolation::nearest;
    const Array whole = quotient(steps, isNearest ? denominator / 2 : 0, denominator);
    const Array sample = cast(whole, sampleType(length));
    if (isNearest) return {axis, binary(Op::min, sample, filledLike(sample, length - 1)), {}};
    const Array remainder = cast(steps - whole * denominator, info(workingType(in.type())).part);
    return {axis, sample, remainder * (1 / static_cast<double>(denominator))};
}

}  // namespace

Array resize(const Array& in, Index rows, Index columns, Interpolation method) {
    if (rows < 1 || columns < 1)
        fail(Status::size, "odim0 is ", rows, " and odim1 is ", columns, ", but both must be at least 1");
    checkHasPixels(in);
    const Dims dims = in.dims().with(0, rows).with(1, columns);
    checkDims(dims, "the result");
    const std::array places{scaledPlace(in, dims, 0, method), scaledPlace(in, dims, 1, method)};
    return valuesAt(in, dims, places, method);
}

Array pixelCoordinates(core::Device& device, const Dims& dims, int axis, Type type) {
    return stretch(cast(coordinates(device, dims, axis), type), dims);
}

Index wholePixels(double extent, const char* cause) {
    const double rounded = std::abs(extent) < 0x1p24 ? static_cast<float>(extent) : extent;
    if (rounded >= 1 && rounded <= core::maxElements) return static_cast<Index>(rounded);
    fail(Status::size, cause, " gives an extent of ", rounded, ", but that must be 1 to ", core::maxElements);
}

}  // namespace kiln::ops
