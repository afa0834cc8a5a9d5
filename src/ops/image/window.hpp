// Reading the pixels around each pixel. All stay pending.
#pragma once

#include <utility>

#include "ops/rearrange.hpp"

namespace kiln::ops {

using Offsets = std::array<Index, maxDims>;

/// So many pixels along axis 0 or 1, and along the other of those.
inline Offsets stepsAlong(int axis, Index along, Index across = 0) {
    return axis == 0 ? Offsets{along, across} : Offsets{across, along};
}

/// What a stencil should read. Work on locked memory runs at once, so each of its taps would be stored.
inline Array copyIfLocked(const Array& in) { return in.isLocked() ? in.copy() : in; }

/// Element x is that of `in` at x + offsets. A formula of up to some 30 neighbours is one kernel.
Array neighbour(const Array& in, const Offsets& offsets, Border border);
/// The same, with `fill` beyond the edges.
Array neighbour(const Array& in, const Offsets& offsets, const Scalar& fill);

/// `in` with the margins that a window needs whose centre is at half its extents, rounded down.
Array extended(const Array& in, const Dims& window, Border border);
Array extended(const Array& in, const Dims& window, const Scalar& fill);

/// For windows of any size: every window that lies inside `in`, to be reduced along axis 3. Axes 0 and 1 give
/// the window's first element, axis 2 its plane among those of axes 2 and 3, and axis 3 the place in the
/// window, rows fastest. Stores `in`, and takes no memory itself.
Array windows(const Array& in, Index rows, Index columns, Index planes = 1);
/// The row and the column of each place in a square window, in the same order, along `axis`. `type` is an
/// integer.
std::pair<Array, Array> placesInSquare(core::Device& device, Index side, int axis, Type type);

/// Along one axis of `in`, whether an element has a neighbour on both sides. That axis has at least 2.
Array isBetweenEnds(const Array& in, int axis);

}  // namespace kiln::ops
