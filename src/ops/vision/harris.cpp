#include "ops/vision/harris.hpp"

#include <cmath>

#include "core/graph.hpp"
#include "ops/convolve.hpp"
#include "ops/image/gaussian.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

/// Below this the window is a plain box.
constexpr double leastSigma = 0.5;

/// The largest odd number up to six sigmas.
double lengthFor(double sigma) { return 2 * std::floor((static_cast<float>(6 * sigma) - 1) / 2) + 1; }

Array windowWeights(const Array& image, Index length, double sigma) {
    if (sigma >= leastSigma) return gaussianWeights(*image.device(), image.type(), length, sigma);
    const Scalar share = convert(Scalar(1 / static_cast<double>(length)), image.type());
    return core::graph::constant(*image.device(), share, Dims(length));
}

/// The products xx, xy and yy as three planes, for all pixels but the outermost.
Array slopeProducts(const Array& image) {
    const Array x = (interior(image, 1, 0, 1) - interior(image, 1, 0, -1)) * 0.5;
    const Array y = (interior(image, 1, 1, 0) - interior(image, 1, -1, 0)) * 0.5;
    const Array plane = coordinates(*image.device(), Dims(1, 1, 3), 2);
    return select(plane < 2, x, y) * select(plane < 1, x, y);
}

}  // namespace

Array harrisResponse(const Array& xx, const Array& xy, const Array& yy, double k) {
    const Array trace = xx + yy;
    return xx * yy - xy * xy - k * (trace * trace);
}

Features harris(const Array& in, Index maxCorners, double minResponse, double sigma, Index blockSize,
                double k) {
    checkGreyImage(in, Status::size);
    if (maxCorners == 0 && !(minResponse > 0))
        fail(Status::argument, "min_response is ", minResponse, ", but must be above 0 if max_corners is 0");
    if (!(k >= 0)) fail(Status::argument, "k_thr is ", k, ", but must be 0 or more");
    if (std::isnan(sigma) || (blockSize < 3 && sigma < leastSigma)) {
        fail(Status::argument, "sigma is ", sigma, " and block_size is ", blockSize,
             ", but the window needs a sigma of at least 0.5 or a block_size of at least 3");
    }
    const double length = blockSize > 0 ? static_cast<double>(blockSize) : lengthFor(sigma);
    if (!hasInterior(in, std::floor(length / 2) + 2)) return {};

    const Array image = copyIfLocked(inWorkingType(in));
    image.evaluate();
    const Array weights = windowWeights(image, static_cast<Index>(length), sigma);
    const Array sums = convolveSeparably(slopeProducts(image), weights, weights, Extent::centred);
    const Index reach = weights.elements() / 2;
    const auto plane = [&](Index number) { return interior(slices(sums, 2, number, 1), reach); };
    const Array response = harrisResponse(plane(0), plane(1), plane(2), k);
    if (maxCorners == 0) return featuresAt(peaksOf(response, reach + 1, minResponse));
    return featuresAt(strongest(peaksOf(response, reach + 1), maxCorners));
}

}  // namespace kiln::ops
