#include "core/compose.hpp"

#include <cstdlib>

namespace kiln::core {
namespace {

struct MappedSpace {
    Space space;
    IndexMap map;
};

/// Joins the axes that the map runs through without a jump: crossing from one to the next is then affine.
MappedSpace simplify(const Space& space, const IndexMap& map) {
    MappedSpace simple{{}, {map.offset}};
    for (int axis = 0; axis < space.rank; ++axis) {
        if (space.extents[axis] == 1) continue;
        const int last = simple.space.rank - 1;
        if (last >= 0 && map.strides[axis] == simple.map.strides[last] * simple.space.extents[last]) {
            simple.space.extents[last] *= space.extents[axis];
        } else {
            simple.map.strides[last + 1] = map.strides[axis];
            simple.space.append(space.extents[axis]);
        }
    }
    return simple;
}

/// A walk of `extent` steps of `step` has left an axis of length `length`. If it laps that axis a whole
/// number of times, each lap is affine.
Composition splitIntoLaps(int axis, Index extent, Index step, Index length) {
    const Index lap = length / std::abs(step);
    if (length % step == 0 && lap > 1 && lap < extent && extent % lap == 0) return Split{axis, lap};
    return NotAffine{};
}

}  // namespace

// One step along an outer axis moves the inner coordinates by some amounts. Every step moves them by the
// same amounts exactly if no coordinate ever leaves its axis, which would carry into the next.
Composition compose(const Space& outer, const IndexMap& into, const Space& inner, const IndexMap& onward) {
    const auto [space, map] = simplify(inner, onward);
    const PerAxis origin = space.coordinates(into.offset);
    PerAxis roomBelow = origin;
    PerAxis roomAbove{};
    for (int axis = 0; axis < space.rank; ++axis) roomAbove[axis] = space.extents[axis] - 1 - origin[axis];

    IndexMap composed{map(origin)};
    for (int outerAxis = 0; outerAxis < outer.rank; ++outerAxis) {
        const Index steps = outer.extents[outerAxis] - 1;
        if (steps == 0 || into.strides[outerAxis] == 0) continue;
        const PerAxis next = space.coordinates(into.offset + into.strides[outerAxis]);
        for (int axis = 0; axis < space.rank; ++axis) {
            const Index step = next[axis] - origin[axis];
            Index& room = step < 0 ? roomBelow[axis] : roomAbove[axis];
            Index reach = 0;
            if (__builtin_mul_overflow(std::abs(step), steps, &reach) || reach > room) {
                return splitIntoLaps(outerAxis, steps + 1, step, space.extents[axis]);
            }
            room -= reach;
        }
        composed.strides[outerAxis] = map(next) - composed.offset;
    }
    return composed;
}

}  // namespace kiln::core
