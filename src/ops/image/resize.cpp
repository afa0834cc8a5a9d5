#include "ops/image/resize.hpp"

#include <cmath>
#include <numeric>

#include "ops/image/pixels.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

/// In integers, so that no size is too large for a place to be exact, and ties go the same way everywhere.
Place scaledPlace(const Array& in, const Dims& dims, int axis, Interpolation method) {
    const Index length = in.dims()[axis];
    const Index common = std::gcd(length, dims[axis]);
    const Index numerator = length / common;
    const Index denominator = dims[axis] / common;
    if (numerator >= scalar::highest<scalar::s64>() / dims[axis])
        fail(Status::size, "an extent of ", length, " and one of ", dims[axis], " are too long to resample");

    // Stretched first, because a formula that is stretched afterwards would get a kernel of its own.
    const Array pixel = stretch(coordinates(*in.device(), dims, axis), dims);
    const Array steps = cast(pixel, sampleType((numerator + 1) * dims[axis])) * numerator;
    const Array divisor = filledLike(steps, denominator);
    if (method == Interpolation::nearest) {
        const Array nearest = cast((steps + denominator / 2) / divisor, sampleType(length));
        return {axis, binary(Op::min, nearest, filledLike(nearest, length - 1)), {}};
    }
    const Array sample = steps / divisor;
    const Array remainder = cast(steps - sample * divisor, info(workingType(in.type())).part);
    return {axis, cast(sample, sampleType(length)), remainder * (1 / static_cast<double>(denominator))};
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

Index wholePixels(double extent, const char* cause) {
    const double rounded = std::abs(extent) < 0x1p24 ? static_cast<float>(extent) : extent;
    if (rounded >= 1 && rounded <= core::maxElements) return static_cast<Index>(rounded);
    fail(Status::size, cause, " gives an extent of ", rounded, ", but that must be 1 to ", core::maxElements);
}

void checkHasPixels(const Array& in) {
    if (in.isEmpty()) fail(Status::size, "in is ", in.dims(), ", but must have pixels");
}

}  // namespace kiln::ops
