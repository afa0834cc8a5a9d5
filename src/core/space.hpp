// Iteration spaces, and the affine maps from them to positions in an array.
#pragma once

#include <algorithm>
#include <bitset>

#include "core/shape.hpp"

namespace kiln::core {

/// Twice an array's: tiling splits each axis into the position in a tile and the tile.
inline constexpr int maxAxes = 2 * maxDims;

using PerAxis = std::array<Index, maxAxes>;
using AxisSet = std::bitset<maxAxes>;

/// Neighbouring axes, from `begin` up to but not including `end`.
struct AxisRange {
    int begin = 0;
    int end = 0;

    int size() const { return end - begin; }
    bool contains(int axis) const { return axis >= begin && axis < end; }
};

/// position = offset + the sum of coordinate * stride. Strides are 0 on axes that a space lacks.
struct IndexMap {
    Index offset = 0;
    PerAxis strides{};

    static IndexMap of(const Layout& layout) {
        IndexMap map{layout.offset};
        std::ranges::copy(layout.strides, map.strides.begin());
        return map;
    }

    Index operator()(const PerAxis& coordinates) const {
        Index position = offset;
        for (int axis = 0; axis < maxAxes; ++axis) position += coordinates[axis] * strides[axis];
        return position;
    }

    bool operator==(const IndexMap&) const = default;
};

/// The points that a kernel or a pending node visits, fastest axis first.
struct Space {
    int rank = 0;
    PerAxis extents{};

    static Space of(const Dims& dims) { return {maxDims, {dims[0], dims[1], dims[2], dims[3]}}; }

    void append(Index extent) { extents[rank++] = extent; }

    Index points(AxisRange axes) const {
        Index count = 1;
        for (int axis = axes.begin; axis < axes.end; ++axis) count *= extents[axis];
        return count;
    }
    Index points() const { return points({0, rank}); }

    /// Numbers the points of `axes` in order, and ignores the other axes.
    IndexMap denseMap(AxisSet axes = AxisSet().set()) const {
        IndexMap map;
        Index stride = 1;
        for (int axis = 0; axis < rank; ++axis) {
            if (!axes[axis] || extents[axis] == 1) continue;
            map.strides[axis] = stride;
            stride *= extents[axis];
        }
        return map;
    }

    /// The coordinates of the point that has this number among those of `axes`; 0 on the other axes.
    PerAxis coordinates(Index point, AxisRange axes) const {
        PerAxis at{};
        for (int axis = axes.begin; axis + 1 < axes.end; ++axis) {
            at[axis] = point % extents[axis];
            point /= extents[axis];
        }
        if (axes.size() > 0) at[axes.end - 1] = point;
        return at;
    }
    PerAxis coordinates(Index point) const { return coordinates(point, {0, rank}); }

    bool operator==(const Space&) const = default;
};

}  // namespace kiln::core
