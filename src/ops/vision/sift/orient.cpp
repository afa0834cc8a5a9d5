#include "ops/vision/sift/orient.hpp"

#include <cmath>

#include "core/graph.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"
#include "ops/scan.hpp"
#include "ops/vision/batches.hpp"
#include "ops/vision/sift/gradients.hpp"

namespace kiln::ops::sift {
namespace {

constexpr Index bins = 36;
/// Of the window's Gaussian, in units of the keypoint's.
constexpr double windowSigma = 1.5;
/// A peak this high, beside the highest, gives a keypoint of its own.
constexpr double peakRatio = 0.8;

/// A column for each keypoint.
Array histogramsOf(const ScaleSpace& space, const Array& places, double sigma) {
    const Window window(space, std::lround(3 * sigma));
    const Array falloff = unary(Op::exp, window.squaredDistances() * (-0.5 / (sigma * sigma))).contiguous();
    const Array eachBin = cast(coordinates(*places.device(), Dims(1, bins), 1), Type::f32);
    std::vector<Array> parts;
    forEachRun(places.elements(), 4 * window.pixels(), [&](Index first, Index count) {
        const Gradients gradients(space, slices(places, 0, first, count), window);
        const Array nearest = unary(Op::round, (gradients.direction + 0.5) * bins);
        const Array bin = replaced(nearest, nearest >= bins, 0);
        const Array weight = gradients.magnitude * falloff;
        core::evaluate(std::array{bin, weight});
        const Array votes = replaced(weight, binary(Op::notEqual, bin, eachBin), 0);
        parts.push_back(reshape(reduce(Reduction::sum, votes, 0).contiguous(), Dims(bins, count)));
    });
    return join(1, parts);
}

Array before(const Array& histograms) { return shift(histograms, {1}); }
Array after(const Array& histograms) { return shift(histograms, {-1}); }

Array smoothed(const Array& histograms) {
    return ((before(histograms) + after(histograms)) * 0.25 + histograms * 0.5).contiguous();
}

}  // namespace

Oriented orient(const ScaleSpace& space, const Array& places, double sigma) {
    if (places.isEmpty()) return {};
    const Array height = smoothed(smoothed(histogramsOf(space, places, windowSigma * sigma)));
    const Array left = before(height);
    const Array right = after(height);
    const Array peaks =
        where((height > left) & (height > right) & (height >= peakRatio * reduce(Reduction::max, height, 0)));
    if (peaks.isEmpty()) return {};

    const Array bin = cast(coordinates(*places.device(), Dims(bins), 0), Type::f32);
    const Array vertex = (bin + 0.5 * (left - right) / ((left - height) + (right - height))) / bins;
    const Array angles = takeAlong(flat(vertex - unary(Op::floor, vertex)), 0, peaks);
    return {takeAlong(places, 0, peaks / bins).contiguous(), angles.contiguous()};
}

}  // namespace kiln::ops::sift
