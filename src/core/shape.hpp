#pragma once

#include <array>
#include <cstdint>
#include <ostream>

namespace kiln::core {

using Index = std::int64_t;

inline constexpr int maxDims = 4;
/// Any array's size in bytes, and any product of its extents, stays far inside 64 bits.
inline constexpr Index maxElements = Index{1} << 56;

/// Distances in elements, one for each axis of an array.
using Strides = std::array<Index, maxDims>;

/// The extents of an array, fastest axis first.
struct Dims {
    std::array<Index, maxDims> extents;

    constexpr explicit Dims(Index d0 = 1, Index d1 = 1, Index d2 = 1, Index d3 = 1)
        : extents{d0, d1, d2, d3} {}

    constexpr Index& operator[](int axis) { return extents[axis]; }
    constexpr Index operator[](int axis) const { return extents[axis]; }
    bool operator==(const Dims&) const = default;

    constexpr Index elements() const { return extents[0] * extents[1] * extents[2] * extents[3]; }

    /// Axes up to the last that is longer than 1: 1 for one element, 0 for none.
    constexpr int rank() const {
        if (elements() == 0) return 0;
        int rank = maxDims;
        while (rank > 1 && extents[rank - 1] == 1) --rank;
        return rank;
    }

    constexpr Dims with(int axis, Index extent) const {
        Dims dims = *this;
        dims[axis] = extent;
        return dims;
    }

    constexpr Strides denseStrides() const {
        return {1, extents[0], extents[0] * extents[1], extents[0] * extents[1] * extents[2]};
    }
};

/// Prints 3x4: at least two extents, and no trailing ones beyond them.
inline std::ostream& operator<<(std::ostream& out, const Dims& dims) {
    const int shown = dims[3] != 1 ? 4 : dims[2] != 1 ? 3 : 2;
    for (int axis = 0; axis < shown; ++axis) out << (axis > 0 ? "x" : "") << dims[axis];
    return out;
}

/// Where an array's elements lie in a longer sequence of them.
struct Layout {
    Index offset = 0;
    Strides strides{};

    static constexpr Layout dense(const Dims& dims) { return {0, dims.denseStrides()}; }

    /// Whether the elements follow each other without gaps, from the offset on.
    constexpr bool isContiguous(const Dims& dims) const {
        const Strides dense = dims.denseStrides();
        for (int axis = 0; axis < maxDims; ++axis) {
            if (dims[axis] > 1 && strides[axis] != dense[axis]) return false;
        }
        return true;
    }
};

constexpr Index ceilDiv(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index roundUp(Index a, Index step) { return ceilDiv(a, step) * step; }

}  // namespace kiln::core
