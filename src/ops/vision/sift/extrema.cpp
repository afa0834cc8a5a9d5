#include "ops/vision/sift/extrema.hpp"

#include "core/graph.hpp"
#include "core/sinks.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops::sift {
namespace {

/// The places that beat their six nearest neighbours. This pass visits every pixel, so it reads few of them,
/// and reads an octave as one line, on which the ends of columns meet.
Array screenOctave(const ScaleSpace& space, const ScaleSpace::Octave& octave, double threshold) {
    const Index layer = space.layerSize();
    const Index first = octave.start + layer + margin * octave.rows;
    const Dims dims(octave.rows * (octave.columns - 2 * margin), space.intervals());
    const auto difference = [&](Index offset) {
        return core::graph::view(space.differences(), dims, {first + offset, {1, layer}});
    };
    const Array centre = difference(0);
    Array highest = filledLike(centre, threshold);
    Array lowest = filledLike(centre, -threshold);
    for (const Index offset : {Index{-1}, Index{1}, -octave.rows, octave.rows, -layer, layer}) {
        const Array other = difference(offset);
        highest = binary(Op::max, highest, other);
        lowest = binary(Op::min, lowest, other);
    }
    const auto along = [&](int axis) {
        return cast(coordinates(*centre.device(), dims, axis), space.placeType());
    };
    return core::compact((centre > highest) | (centre < lowest), along(0) + first + along(1) * layer);
}

}  // namespace

Array findExtrema(const ScaleSpace& space, double threshold) {
    std::vector<Array> screened;
    for (const ScaleSpace::Octave& octave : space.octaves())
        screened.push_back(screenOctave(space, octave, threshold));
    Array places = join(0, screened);
    if (places.isEmpty()) return places;

    const ScaleSpace::Sites sites = space.locate(places);
    const auto steps = [&](int axis) {
        return cast(coordinates(*places.device(), Dims(1, 3, 3, 3), axis), places.type()) - 1;
    };
    const Array centre = space.differenceAt(places).contiguous();
    const Array cube = space.differenceAt(sites.placesAt(steps(1), steps(2)) + steps(3) * space.layerSize());
    const Array isBeaten = select(centre > 0, cube < centre, centre < cube);
    const Array beaten = reduceOver(Reduction::count, isBeaten, AxisSet(0b1110));
    const Array still = filledLike(places, 0);
    return core::compact((beaten >= 26) & sites.hasRoom(still, still, margin), places);
}

}  // namespace kiln::ops::sift
