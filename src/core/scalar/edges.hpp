// Where a read of a neighbour lands.
#pragma once

#include "core/scalar/numbers.hpp"

namespace kiln::scalar {

/// What stands beyond the ends of an axis: a given number, the end's own element, or the elements inside it.
enum class Edge : u8 { fill, clamp, mirror };

template <class Index>
KILN_INLINE bool staysInside(Index coordinate, int shift, Index extent) {
    return shift < 0 ? coordinate + shift >= 0 : coordinate + shift < extent;
}

/// How far from `coordinate` to read, for a shift that is shorter than the axis. In place of a fill, that is
/// at the end.
template <class Index>
KILN_INLINE Index displacement(Edge edge, Index coordinate, int shift, Index extent) {
    const Index toEnd = (shift < 0 ? 0 : extent - 1) - coordinate;
    if (staysInside(coordinate, shift, extent)) return shift;
    return edge == Edge::mirror ? 2 * toEnd - shift : toEnd;
}

}  // namespace kiln::scalar
