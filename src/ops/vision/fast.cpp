#include "ops/vision/fast.hpp"

#include <cmath>

#include "core/sinks.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"
#include "ops/matrices.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"
#include "ops/scan.hpp"

namespace kiln::ops {
namespace {

constexpr Index radius = 3;
constexpr int ringLength = 16;

/// The offsets of the ring's pixels in their order, down in the first row and across in the second.
Array ringOffsets(core::Device& device) {
    std::array<std::array<scalar::s32, 2>, ringLength> ring{{{-3, 0}, {-3, 1}, {-2, 2}, {-1, 3}}};
    for (int k = 4; k < ringLength; ++k) ring[k] = {ring[k - 4][1], -ring[k - 4][0]};
    return Array::copyOf(device, Type::s32, Dims(2, ringLength), ring.data(), core::Transfer::toDevice);
}

/// An arc of over half the ring holds an end of each diameter. Two of those rule out most pixels cheaply.
Array mayBeCorner(const Array& image, Index margin, double threshold) {
    const auto ends = [&](Op op, Index down, Index across) {
        return binary(op, interior(image, margin, down, across), interior(image, margin, -down, -across));
    };
    const Array centre = interior(image, margin);
    const Array bright = binary(Op::min, ends(Op::max, radius, 0), ends(Op::max, 0, radius));
    const Array dark = binary(Op::max, ends(Op::min, radius, 0), ends(Op::min, 0, radius));
    return (bright - centre > threshold) | (centre - dark > threshold);
}

/// Whether `length` bits in a row are set among the 16 of a ring.
Array holdsArc(const Array& bits, Index length) {
    Array starts = bits * ((1 << ringLength) + 1);  // Twice round, so that an arc may pass the first pixel.
    for (const Index step : std::array<Index, 4>{1, 2, 4, length - 8})
        starts = starts & binary(Op::shiftRight, starts, filledLike(starts, step));
    return starts > 0;
}

/// 0 for those that fail the test.
Array scoresOf(const Array& image, const Corners& candidates, const SegmentTest& test) {
    const Array offsets = ringOffsets(*image.device());
    const Array contrast =
        pixelsAround(image, candidates, slices(offsets, 0, 0, 1), slices(offsets, 0, 1, 1)) -
        candidates.score;
    const Array place = coordinates(*image.device(), contrast.dims(), 1);
    const Array bit = binary(Op::shiftLeft, filledLike(place, 1), place);

    std::vector<Array> sums;
    for (const Array& excess : {contrast - test.threshold, -test.threshold - contrast}) {
        const Array counts = excess > 0;
        sums.push_back(reduce(Reduction::sum, select(counts, bit, filledLike(bit, 0)), 1));
        sums.push_back(reduce(Reduction::sum, select(counts, excess, filledLike(excess, 0)), 1));
    }
    core::evaluate(sums);
    const Array passes = holdsArc(sums[0], test.arcLength) | holdsArc(sums[2], test.arcLength);
    return replaced(binary(Op::max, sums[1], sums[3]), !passes, 0);
}

}  // namespace

Corners fastCorners(const Array& image, const SegmentTest& test) {
    const Index margin = std::max(test.edge, radius);
    if (!hasInterior(image, static_cast<double>(margin))) return {};
    image.evaluate();
    const Array positions = where(mayBeCorner(image, margin, test.threshold));
    if (positions.isEmpty()) return {};

    // A candidate's score is at first its own brightness.
    const Array centres = interior(image, margin);
    Array scores = filledLike(centres, 0);
    core::scatter(scores, {core::Layout{}, cast(positions, Type::s64), true},
                  scoresOf(image, cornersAt(positions, centres, margin), test));
    if (!test.keepsOnlyPeaks) return cornersAt(where(scores), scores, margin);
    // As in ArrayFire, peaks keep one pixel further from the top and the left than from the other edges.
    const Dims& dims = scores.dims();
    if (!hasInterior(scores, 1)) return {};
    return peaksOf(block(scores, 1, 1, dims[0] - 1, dims[1] - 1), margin + 1);
}

Features fast(const Array& in, const SegmentTest& test, double featureRatio) {
    checkPositive(test.threshold, "thr");
    if (test.arcLength <= ringLength / 2 || test.arcLength > ringLength)
        fail(Status::argument, "arc_length is ", test.arcLength, ", but must be 9 to 16");
    checkFeatureRatio(featureRatio);
    checkGreyImage(in, Status::size);
    const float most = std::ceil(static_cast<float>(static_cast<double>(in.elements()) * featureRatio));
    const Array image = copyIfLocked(inWorkingType(in));
    return featuresAt(strongest(fastCorners(image, test), static_cast<Index>(most)));
}

}  // namespace kiln::ops
