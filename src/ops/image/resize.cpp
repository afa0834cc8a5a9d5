#include "ops/image/resize.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

/// `dividend` is not negative. Where it has 31 bits, a product is exact and much quicker (Granlund and
/// Montgomery, 1994).
Array quotient(const Array& dividend, Index divisor) {
    if (dividend.type() != Type::s32) return dividend / divisor;
    const auto shift = static_cast<int>(31 + std::bit_width<std::uint64_t>(divisor - 1));
    const Array product = cast(dividend, Type::u64) * core::ceilDiv(Index{1} << shift, divisor);
    return cast(binary(Op::shiftRight, product, filledLike(product, shift)), Type::s32);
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

    const Array steps = pixelCoordinates(*in.device(), dims, axis, sampleType(bound)) * numerator;
    const bool isNearest = method == Interpolation::nearest;
    const Array whole = quotient(isNearest ? steps + denominator / 2 : steps, denominator);
    const Array sample = cast(whole, sampleType(length));
    if (isNearest) return {axis, binary(Op::min, sample, filledLike(sample, length - 1)), {}};
    if (method == Interpolation::lower) return {axis, sample, {}};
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
    const bool landsOnPixels = in.dims()[0] % rows == 0 && in.dims()[1] % columns == 0;
    if (landsOnPixels) method = Interpolation::lower;
    // Blending along axis 1 first leaves only one blend whose weights differ from pixel to pixel.
    const std::array places{scaledPlace(in, dims, 1, method), scaledPlace(in, dims, 0, method)};
    return valuesAt(copyIfLocked(in), dims, places, method);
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
