#include "backend/cpu/engine/tiling.hpp"

namespace kiln::cpu {
namespace {

/// A short program's values share this much of L1. A long one's reuse each other's room, and each gets the
/// least.
constexpr std::size_t cacheBytes = 32768;
constexpr std::size_t leastValueBytes = 4096;
constexpr std::size_t mostValueBytes = 16384;
/// Both sides of a transpose then use several whole cache lines.
constexpr Index transposedSide = 64;
/// What a loop keeps of its loads should stay in L2.
constexpr Index loopBytes = 262144;
/// Fewer neighbours than this do not pay for the call of a loop, or for the jump to the next ones.
constexpr Index leastPoints = 256;
constexpr Index operatorPoints = 4096;
constexpr Index resampledPoints = 8192;
constexpr Index fewestTilesInBand = 8;

Index pointsInTile(const core::Kernel& kernel) {
    std::size_t widest = sizeof(float);
    std::size_t values = 0;
    Index keptBytes = 1;
    for (const core::Instruction& instruction : kernel.program) {
        widest = std::max(widest, sizeOf(instruction.type));
        if (instruction.action != core::Action::scalar) ++values;
        if (instruction.action != core::Action::load) continue;
        const int loop = kernel.loopOf(kernel.accesses[instruction.slot].map);
        if (loop != core::none)
            keptBytes = std::max(keptBytes,
                                 kernel.space.extents[loop] * static_cast<Index>(sizeOf(instruction.type)));
    }
    const std::size_t share = std::bit_floor(cacheBytes / std::max<std::size_t>(values, 1));
    // Worked in strips, a tile need not fit in L1, and a larger one spreads the cost of setting up its steps.
    const std::size_t least = streams(kernel) ? 2 * leastValueBytes : leastValueBytes;
    const auto points = static_cast<Index>(std::clamp(share, least, mostValueBytes) / widest);
    return std::min(points, std::max(leastPoints, loopBytes / keptBytes));
}

/// Whether a store finds what to gather from the coordinate along axis 0 alone, as a resize does. A band of
/// tiles then shares that work.
bool computesAlongFirstAxis(const core::Kernel& kernel) {
    const auto gathers = [](const core::Instruction& each) { return each.action == core::Action::gather; };
    const auto isCoordinate = [&](const core::Instruction& each) {
        return each.action == core::Action::position &&
               kernel.accesses[each.slot].map.strides == core::PerAxis{1};
    };
    return std::holds_alternative<core::Store>(kernel.sink) && std::ranges::any_of(kernel.program, gathers) &&
           std::ranges::any_of(kernel.program, isCoordinate);
}

template <class Copy>
void forEachRectangle(const core::Access& access, const Tile& tile, Copy copy) {
    const Index width = tile.shape.extents[0];
    const Index height = tile.shape.rank > 1 ? tile.shape.extents[1] : 1;
    const Index origin = access.map(tile.origin);
    forEachSlab(tile.shape, 2, [&](const core::PerAxis& at, Index done) {
        copy(done * static_cast<Index>(sizeOf(access.type)), addressOf(access, origin + access.map(at)),
             Pitch{access.map.strides[0], access.map.strides[1]}, width, height);
    });
}

}  // namespace

Tiling::Tiling(const core::Kernel& kernel) : kernel_(kernel) {
    const core::Space& space = kernel.space;
    const bool transposes = std::holds_alternative<core::Store>(kernel.sink) && kernel.transposes();
    Index room = transposes ? transposedSide * transposedSide : pointsInTile(kernel);
    // Within one row, what depends on the other axes is one value. Finding it takes many steps, however.
    const bool resamples = !transposes && space.extents[0] >= leastPoints && computesAlongFirstAxis(kernel);
    if (resamples) room = std::min(space.extents[0], resampledPoints);
    // The steps of an operator are many and short.
    if (std::holds_alternative<core::ScanWith>(kernel.sink)) room = std::max(room, operatorPoints);
    const int row = std::holds_alternative<core::StoreRows>(kernel.sink) ? kernel.combined.begin : core::none;
    if (row != core::none) room = std::max(room / space.extents[row], row == 0 ? 1 : leastPoints);
    for (int axis = 0; axis < space.rank; ++axis) {
        const Index most = axis == row               ? space.extents[axis]
                           : transposes && axis == 0 ? transposedSide
                                                     : room;
        const Index side = std::min(space.extents[axis], most);
        box_.append(side);
        grid_.append(core::ceilDiv(space.extents[axis], side));
        if (axis != row) room /= side;
    }
    cutsTwoAxes_ = (transposes && grid_.extents[0] > 1) || (row > 0 && keptTiles() > 1);
    hasBands_ = resamples && grid_.extents[0] > 1 && keptTiles() >= fewestTilesInBand * grid_.extents[0];
}

Tile Tiling::tile(Index kept, Index combined) const {
    if (hasBands_) {
        const Index inBand = keptTiles() / grid_.extents[0];
        kept = kept % inBand * grid_.extents[0] + kept / inBand;
    }
    const core::PerAxis keptAt = grid_.coordinates(kept, kernel_.kept());
    const core::PerAxis combinedAt = grid_.coordinates(combined, kernel_.combined);
    Tile tile;
    for (int axis = 0; axis < box_.rank; ++axis) {
        tile.origin[axis] = (keptAt[axis] + combinedAt[axis]) * box_.extents[axis];
        tile.shape.append(std::min(box_.extents[axis], kernel_.space.extents[axis] - tile.origin[axis]));
        tile.points *= static_cast<int>(tile.shape.extents[axis]);
    }
    return tile;
}

Rows Tiling::rows(const Tile& tile, const void* values, const void* positions) const {
    const auto width =
        static_cast<int>(tile.shape.points(kernel_.combinesInnerAxes() ? kernel_.combined : kernel_.kept()));
    return {values, static_cast<const std::uint32_t*>(positions), width, tile.points / width};
}

bool Tiling::isDense(const core::IndexMap& map) const {
    Index stride = 1;
    for (int axis = 0; axis < box_.rank; stride *= box_.extents[axis++]) {
        if (box_.extents[axis] > 1 && map.strides[axis] != stride) return false;
    }
    return !cutsTwoAxes_;
}

bool Tiling::isUniform(const core::IndexMap& map) const {
    for (int axis = 0; axis < box_.rank; ++axis) {
        if (box_.extents[axis] > 1 && map.strides[axis] != 0) return false;
    }
    return true;
}

bool Tiling::isInvariant(const core::IndexMap& map) const {
    for (int axis = hasBands_ ? 1 : 0; axis < box_.rank; ++axis) {
        if (grid_.extents[axis] > 1 && map.strides[axis] != 0) return false;
    }
    return !cutsTwoAxes_ || isUniform(map);
}

void readTile(CopyLoop copy, void* values, const core::Access& access, const Tile& tile) {
    forEachRectangle(
        access, tile, [&](Index offset, const void* memory, Pitch pitch, Index width, Index height) {
            copy(static_cast<std::byte*>(values) + offset, {1, width}, memory, pitch, width, height);
        });
}

void writeTile(CopyLoop copy, const void* values, const core::Access& access, const Tile& tile) {
    forEachRectangle(access, tile, [&](Index offset, void* memory, Pitch pitch, Index width, Index height) {
        copy(memory, pitch, static_cast<const std::byte*>(values) + offset, {1, width}, width, height);
    });
}

void writeResults(const void* values, const core::Kernel& kernel, core::Slot target, const Tile& tile) {
    if (target == core::none) return;
    const core::Access& access = kernel.accesses[target];
    core::Access keptOnly{addressOf(access, access.map(tile.origin)), access.type, {}};
    Tile results;
    for (int axis = kernel.kept().begin; axis < kernel.kept().end; ++axis) {
        keptOnly.map.strides[results.shape.rank] = access.map.strides[axis];
        results.shape.append(tile.shape.extents[axis]);
    }
    writeTile(copyLoop(access.type), values, keptOnly, results);
}

}  // namespace kiln::cpu
