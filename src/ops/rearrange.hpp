// Operations that move elements without computing on them. All but `join` stay pending.
#pragma once

#include <array>
#include <span>

#include "ops/common.hpp"

namespace kiln::ops {

/// Shares the storage of a contiguous array.
Array reshape(const Array& in, const Dims& dims);
Array flat(const Array& in);
/// All elements, as a vector that lies along `axis`.
Array flatAlong(const Array& in, int axis);
/// `count` slices along `axis` from `first` on, which are in range.
Array slices(const Array& in, int axis, Index first, Index count);
/// Repeats `in` along its axes of extent 1.
Array stretch(const Array& in, const Dims& dims);
Array tile(const Array& in, const Dims& repeats);
/// Axis i of the result is axis `order[i]` of `in`.
Array reorder(const Array& in, const std::array<Index, maxDims>& order);
Array swapAxes(const Array& in, int first, int second);
Array transpose(const Array& in, bool conjugate = false);
Array flip(const Array& in, Index axis);
Array shift(const Array& in, const std::array<Index, maxDims>& distances);
/// The elements of `in` at `positions` along `axis`. Those are in range, and stretch along the other axes.
Array takeAlong(const Array& in, int axis, const Array& positions);
Array join(Index axis, std::span<const Array> parts);

/// What lies beyond an edge, in the order of af_border_type. `symmetric` repeats the element on the edge, and
/// `mirror` does not.
enum class Border : std::uint8_t { zero, symmetric, clamp, periodic, mirror };
/// How many elements to add on one side of each axis: 0 to core::maxElements.
using Margins = std::array<Index, maxDims>;

Array pad(const Array& in, const Margins& before, const Margins& after, Border border);
Array pad(const Array& in, const Margins& before, const Margins& after, const Scalar& fill);

}  // namespace kiln::ops
