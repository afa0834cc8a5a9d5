#include "ops/vision/dog.hpp"

#include "ops/convolve.hpp"
#include "ops/image/gaussian.hpp"
#include "ops/image/pixels.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

void checkRadius(Index radius, const char* argument) {
    constexpr Index largest = 1 << 20;
    if (radius < 0 || radius > largest)
        fail(Status::argument, argument, " is ", radius, ", but must be 0 to ", largest);
}

Array smoothed(const Array& image, Index radius) {
    const Index length = 2 * radius + 1;
    const Array weights =
        gaussianWeights(*image.device(), image.type(), length, static_cast<double>(length) / 4);
    weights.evaluate();
    // Those that reach further than the image is long meet only zeros.
    const auto along = [&](int axis) {
        const Index reach = std::min(radius, image.dims()[axis] - 1);
        return slices(weights, 0, radius - reach, 2 * reach + 1);
    };
    return convolveSeparably(image, along(0), along(1), Extent::centred);
}

}  // namespace

Array differenceOfGaussians(const Array& in, Index firstRadius, Index secondRadius) {
    checkReal(in, "in");
    checkRadius(firstRadius, "radius1");
    checkRadius(secondRadius, "radius2");
    if (in.dims().rank() == 1) fail(Status::argument, "in is ", in.dims(), ", but must have at least 2 axes");
    const Array image = inWorkingType(in);
    return in.isEmpty() ? image : smoothed(image, firstRadius) - smoothed(image, secondRadius);
}

}  // namespace kiln::ops
