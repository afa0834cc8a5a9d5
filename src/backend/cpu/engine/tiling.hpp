#pragma once

#include "backend/cpu/engine/loops.hpp"

namespace kiln::cpu {

/// A box of points. Its values are held densely, fastest axis first.
struct Tile {
    core::PerAxis origin{};
    core::Space shape;
    int points = 1;
};

/// Whether a kernel reads each element about once, and more of them than the nearer caches hold.
inline bool streams(const core::Kernel& kernel) {
    return kernel.space.points() >= 1 << 18 && kernel.loops.size() == 0;
}

/// Cuts a kernel's space into equal boxes, short of those at the far edges. A box has the leading axes whole
/// and a part of the next; or, for a store that transposes, parts of the first two. A row kernel's boxes hold
/// whole rows.
class Tiling {
public:
    explicit Tiling(const core::Kernel& kernel);

    const core::Space& box() const { return box_; }
    /// How many tiles lie along each axis.
    const core::Space& grid() const { return grid_; }
    Index keptTiles() const { return grid_.points(kernel_.kept()); }
    Index combinedTiles() const { return grid_.points(kernel_.combined); }

    /// Whether the tiles are numbered across axis 0 first, a band of one place along it after another.
    bool hasBands() const { return hasBands_; }

    Tile tile(Index kept, Index combined = 0) const;
    /// A tile's values in rows along the leading group of axes.
    Rows rows(const Tile& tile, const void* values, const void* positions = nullptr) const;

    /// Whether every tile's points are neighbours in memory, in order.
    bool isDense(const core::IndexMap& map) const;
    /// Whether the map gives one position for all the points of a tile.
    bool isUniform(const core::IndexMap& map) const;
    /// Whether every tile sees what the first does, or the start of it; with bands, the first of its band.
    bool isInvariant(const core::IndexMap& map) const;

private:
    const core::Kernel& kernel_;
    core::Space box_;
    core::Space grid_;
    bool cutsTwoAxes_ = false;
    bool hasBands_ = false;
};

/// Calls `visit(at, done)` for each slab of the leading `slabAxes` axes, with the coordinates of its first
/// point in the box and the number of points before it.
template <class Visit>
void forEachSlab(const core::Space& shape, int slabAxes, Visit visit) {
    const int inner = std::min(slabAxes, shape.rank);
    const Index slabPoints = shape.points({0, inner});
    core::PerAxis at{};
    for (Index done = 0;; done += slabPoints) {
        visit(at, done);
        int axis = inner;
        while (axis < shape.rank && ++at[axis] == shape.extents[axis]) at[axis++] = 0;
        if (axis == shape.rank) return;
    }
}

/// Calls `visit(position, stride, count, done)` for each stretch of the tile along which the map is linear.
template <class Visit>
void forEachRow(const Tiling& tiling, const core::IndexMap& map, const Tile& tile, Visit visit) {
    const Index origin = map(tile.origin);
    if (tiling.isDense(map)) return visit(origin, 1, tile.points, 0);
    forEachSlab(tile.shape, 1, [&](const core::PerAxis& at, Index done) {
        visit(origin + map(at) - map.offset, map.strides[0], static_cast<int>(tile.shape.extents[0]), done);
    });
}

inline std::byte* addressOf(const core::Access& access, Index position) {
    return static_cast<std::byte*>(access.data) + position * static_cast<Index>(sizeOf(access.type));
}

/// Copies between a tile's dense values and the memory of an access.
void readTile(CopyLoop copy, void* values, const core::Access& access, const Tile& tile);
void writeTile(CopyLoop copy, const void* values, const core::Access& access, const Tile& tile);
/// Writes one value for each of a tile's kept points, unless the slot is none.
void writeResults(const void* values, const core::Kernel& kernel, core::Slot target, const Tile& tile);

}  // namespace kiln::cpu
