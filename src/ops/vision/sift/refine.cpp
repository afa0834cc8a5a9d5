#include "ops/vision/sift/refine.hpp"

#include "core/sinks.hpp"
#include "ops/operators.hpp"
#include "ops/rank.hpp"
#include "ops/rearrange.hpp"
#include "ops/sets.hpp"

namespace kiln::ops::sift {
namespace {

constexpr int mostMoves = 4;

/// A step that would leave the margins is not taken, so that place never settles.
ScaleSpace::Sites movedToPeaks(const ScaleSpace& space, ScaleSpace::Sites sites) {
    const Peaks peaks(space, sites);
    const auto stepOf = [&](const Array& offset, const Array& extent) {
        const Array reach = cast(extent, Type::f32);
        return cast(unary(Op::round, select(unary(Op::abs, offset) < reach, offset, reach)), extent.type());
    };
    const Array down = stepOf(peaks.down, sites.rows);
    const Array right = stepOf(peaks.right, sites.columns);
    const Array moves = sites.hasRoom(down, right, margin);
    sites.places = select(moves, sites.placesAt(down, right), sites.places);
    sites.row = select(moves, sites.row + down, sites.row);
    sites.column = select(moves, sites.column + right, sites.column);
    core::evaluate(std::array{sites.places, sites.row, sites.column});
    return sites;
}

Array isStable(const Peaks& peaks, double leastContrast, double edgeRatio) {
    const Array hasSettled = (unary(Op::abs, peaks.down) < 0.5) & (unary(Op::abs, peaks.right) < 0.5);
    // Lowe's trace^2 / determinant < (r + 1)^2 / r, with ArrayFire's allowance for rounding.
    const Array limit = peaks.determinant * (edgeRatio + 2 + 1 / edgeRatio) + 0x1p-23 / edgeRatio;
    const Array isBlob = (peaks.determinant > 0) & (peaks.trace * peaks.trace < limit);
    return hasSettled & isBlob & (peaks.contrast >= leastContrast);
}

}  // namespace

Peaks::Peaks(const ScaleSpace& space, const ScaleSpace::Sites& sites) {
    const auto steps = [&](int axis) {
        return cast(coordinates(*sites.places.device(), Dims(1, 3, 3), axis), space.placeType()) - 1;
    };
    const Array patch = space.differenceAt(sites.placesAt(steps(1), steps(2))).contiguous();
    const auto at = [&](Index y, Index x) { return slices(slices(patch, 1, 1 + y, 1), 2, 1 + x, 1); };
    const Array centre = at(0, 0);
    const Array dx = (at(0, 1) - at(0, -1)) * 0.5;
    const Array dy = (at(1, 0) - at(-1, 0)) * 0.5;
    const Array dxx = (at(0, 1) - centre) + (at(0, -1) - centre);
    const Array dyy = (at(1, 0) - centre) + (at(-1, 0) - centre);
    const Array dxy = ((at(1, 1) - at(1, -1)) - (at(-1, 1) - at(-1, -1))) * 0.25;
    trace = dxx + dyy;
    determinant = dxx * dyy - dxy * dxy;
    // Lowe solves for x, y and the scale together. ArrayFire's keypoints, which these must match, keep the
    // scale of their layer and take x from their own row.
    down = (dxy * dx - dxx * dy) / determinant;
    right = -dx / dxx;
    contrast = unary(Op::abs, centre + (dx * right + dy * down) * 0.5);
}

Array refine(const ScaleSpace& space, Array places, double leastContrast, double edgeRatio, Index most) {
    if (places.isEmpty()) return places;
    ScaleSpace::Sites sites = space.locate(places);
    for (int move = 0; move < mostMoves; ++move) sites = movedToPeaks(space, sites);
    places = core::compact(isStable(Peaks(space, sites), leastContrast, edgeRatio), sites.places);
    if (places.isEmpty()) return places;
    places = setUnique(places, false);
    if (places.elements() <= most) return places;
    const Array contrast = Peaks(space, space.locate(places)).contrast;
    return sort(takeAlong(places, 0, topK(contrast, most, 0, Order::descending).values), 0);
}

}  // namespace kiln::ops::sift
