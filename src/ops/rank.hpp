// The elements of a given rank: the most extreme ones, and the middle one.
#pragma once

#include "ops/sort.hpp"

namespace kiln::ops {

/// The first `k` of each line as `sortWithPositions` gives them. `axis` must be 0, or -1 where the first axis
/// longer than 1 is no other.
Sorted topK(const Array& in, Index k, Index axis, Order order);

/// Has the type of a mean. A line that holds a NaN gives NaN.
Array median(const Array& in, Index axis);
/// Unrounded: the middle element itself, or the f64 between the middle two.
Scalar medianOfAll(const Array& in);

}  // namespace kiln::ops
