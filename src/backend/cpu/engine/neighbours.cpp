// Shifted loads. Away from the edges they are plain loads.
#include "backend/cpu/engine/evaluator.hpp"

namespace kiln::cpu {

const std::byte* Evaluator::neighboursInPlace(const Plan::Step& step, const Tile& tile) const {
    const core::Access& access = plan_.kernel.accesses[step.instruction.slot];
    if (tile.points < blockLength || !plan_.tiling.isDense(access.map)) return nullptr;
    core::PerAxis origin = tile.origin;
    for (int axis = 0; axis < tile.shape.rank; ++axis) {
        origin[axis] += step.instruction.shifts[axis];
        if (origin[axis] < 0 || origin[axis] + tile.shape.extents[axis] > plan_.kernel.space.extents[axis])
            return nullptr;
    }
    return addressOf(access, access.map(origin));
}

void Evaluator::readNeighbours(const Plan::Step& step, const Tile& tile, std::byte* out) const {
    const core::Instruction& load = step.instruction;
    const core::Access& access = plan_.kernel.accesses[load.slot];
    const core::PerAxis& extents = plan_.kernel.space.extents;
    const auto size = static_cast<Index>(sizeOf(access.type));
    const void* fill = load.edge == core::Edge::fill ? values(load.operands[0]) : nullptr;

    // The points of a row from `begin` up to `end` have their neighbours inside it.
    const Index first = tile.origin[0];
    const Index width = tile.shape.extents[0];
    const Index begin = std::clamp<Index>(-load.shifts[0] - first, 0, width);
    const Index end = std::clamp<Index>(extents[0] - load.shifts[0] - first, begin, width);

    forEachSlab(tile.shape, 1, [&](const core::PerAxis& inTile, Index done) {
        const auto copy = [&](Index point, const void* from, Index stride, Index count) {
            step.copy(out + (done + point) * size, {1, 0}, from, {stride, 0}, count, 1);
        };
        core::PerAxis row = tile.origin;
        for (int axis = 1; axis < tile.shape.rank; ++axis) {
            row[axis] += inTile[axis];
            if (fill != nullptr && !scalar::staysInside(row[axis], load.shifts[axis], extents[axis]))
                return copy(0, fill, 0, width);
            row[axis] += scalar::displacement(load.edge, row[axis], load.shifts[axis], extents[axis]);
        }
        const Index start = access.map(row);
        const Index stride = access.map.strides[0];
        const auto neighbourOf = [&](Index point) {
            const Index further = scalar::displacement(load.edge, first + point, load.shifts[0], extents[0]);
            return addressOf(access, start + (point + further) * stride);
        };
        const auto copyBeyond = [&](Index from, Index to) {
            if (from == to) return;
            copy(from, fill != nullptr ? fill : neighbourOf(from),
                 load.edge == core::Edge::mirror ? -stride : 0, to - from);
        };
        copyBeyond(0, begin);
        if (begin < end) copy(begin, neighbourOf(begin), stride, end - begin);
        copyBeyond(end, width);
    });
}

}  // namespace kiln::cpu
