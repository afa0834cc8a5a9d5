#include "ops/image/canny.hpp"

#include <cmath>

#include "ops/convolve.hpp"
#include "ops/image/components.hpp"
#include "ops/image/derivatives.hpp"
#include "ops/image/filtering.hpp"
#include "ops/image/gaussian.hpp"
#include "ops/image/histogram.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"
#include "ops/reduce.hpp"
#include "ops/scan.hpp"

namespace kiln::ops {
namespace {

constexpr Index smoothingTaps = 5;
constexpr double smoothingSigma = 1.4;

Array isInterior(const Array& image) { return isBetweenEnds(image, 0) & isBetweenEnds(image, 1); }

/// The size of the gradient where it is finite, and greater than on both sides along the gradient; else 0.
Array ridgesOf(const Array& in, bool addsMagnitudes) {
    const Array pixels = inWorkingType(in);
    const Array weights = gaussianWeights(*in.device(), pixels.type(), smoothingTaps, smoothingSigma);
    const auto [down, across] = sobel(convolveSeparably(pixels, weights, weights, Extent::centred));
    const Array size = magnitude({down, across}, addsMagnitudes);
    core::evaluate(std::array{down, across, size});

    // The gradient leaves the ring of neighbours between one at a side and one at a corner.
    const Array vertical = unary(Op::abs, down);
    const Array horizontal = unary(Op::abs, across);
    const Array isVertical = vertical >= horizontal;
    const Array isFalling = binary(Op::equal, down < 0, across < 0);
    const Array blend = binary(Op::min, vertical, horizontal) / binary(Op::max, vertical, horizontal);
    const auto sizeAt = [&](Index step) {
        const auto at = [&](Index rows, Index columns) {
            return neighbour(size, {rows * step, columns * step}, Border::clamp);
        };
        const Array corner = select(isFalling, at(1, 1), select(isVertical, at(1, -1), at(-1, 1)));
        return (1 - blend) * select(isVertical, at(1, 0), at(0, 1)) + blend * corner;
    };
    // Of two equal pixels, as on the two sides of a sharp step, the first wins.
    const Array isRidge =
        (size > sizeAt(-1)) & (size >= sizeAt(1)) & !unary(Op::isInf, size) & isInterior(size);
    return replaced(size, !isRidge, 0).contiguous();
}

/// For each plane, the level that splits the ridges' histogram so that its two parts' means vary most.
Array otsuThreshold(const Array& ridges, const Array& highest) {
    // A bin is about one grey level wide, unless that gives too few or too many, as it does beyond 8 bits.
    constexpr Index fewestBins = 16;
    constexpr Index mostBins = 2048;
    const Array unit = replaced(highest / (mostBins / 2), (highest >= fewestBins) & (highest <= mostBins), 1);
    const Array bins = unary(Op::floor, highest / unit);
    const Array width = (highest / bins).contiguous();
    const Array counts =
        cast(histogram(binary(Op::min, ridges / width, bins - 1), mostBins, 0, mostBins), Type::s64);

    const Array level = coordinates(*ridges.device(), Dims(mostBins), 0);
    const Array below = cast(scan(Reduction::sum, counts, 0), Type::f64);
    const Array moment = cast(scan(Reduction::sum, counts * level, 0), Type::f64);
    const Array above = slices(below, 0, mostBins - 1, 1) - below;
    const Array gap = (slices(moment, 0, mostBins - 1, 1) - moment) / above - moment / below;
    const Array variance = replaced(below * above * squared(gap), !(below * above), 0);
    const Array split = findExtremum(Reduction::max, variance, 0).position;
    return (binary(Op::max, split, filledLike(split, 1)) * unit).contiguous();
}

void checkRatio(double ratio, const char* name) {
    if (std::isnan(ratio)) fail(Status::argument, name, " is NaN, but must be a number, usually 0 to 1");
}

}  // namespace

Array canny(const Array& in, double low, std::optional<double> high, bool addsMagnitudes) {
    checkReal(in, "in");
    checkRatio(low, "low_threshold_ratio");
    if (high) checkRatio(*high, "high_threshold_ratio");
    if (in.isEmpty()) return Array::empty(Type::b8, in.dims());
    if (in.dims()[0] < smoothingTaps || in.dims()[1] < smoothingTaps)
        fail(Status::size, "in is ", in.dims(), ", but must be at least 5x5");

    const Array ridges = ridgesOf(in, addsMagnitudes);
    const Array highest = reduceAll(Reduction::max, ridges).contiguous();
    const Array strength = ridges / (high ? highest : otsuThreshold(ridges, highest));
    const Array isStrong = strength >= high.value_or(1);
    return floodFill((ridges > 0) & (isStrong | (strength >= low)), isStrong, Connectivity::eight);
}

}  // namespace kiln::ops
