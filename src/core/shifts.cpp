#include "core/shifts.hpp"

namespace kiln::core {

std::variant<Shifts, Split, NotAffine> alignShifts(const Expression& neighbour, const IndexMap& map,
                                                   const Space& kernel, const Space& axes) {
    const Space& source = neighbour.space;
    Shifts shifts{};
    for (int axis = 0; axis < maxDims; ++axis) {
        if (neighbour.shifts[axis] == 0) continue;
        const Composition composed = compose(axes, map, source, source.denseMap(AxisSet().set(axis)));
        if (const auto* split = std::get_if<Split>(&composed)) return *split;
        const auto* coordinate = std::get_if<IndexMap>(&composed);
        if (coordinate == nullptr) return NotAffine{};
        const auto own =
            static_cast<int>(std::ranges::find(coordinate->strides, 1) - coordinate->strides.begin());
        if (own >= kernel.rank || *coordinate != kernel.denseMap(AxisSet().set(own)) ||
            kernel.extents[own] != source.extents[axis] ||
            map.strides[own] != source.denseMap().strides[axis])
            return NotAffine{};
        shifts[own] = neighbour.shifts[axis];
    }
    return shifts;
}

}  // namespace kiln::core
