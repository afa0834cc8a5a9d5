// Work in which each result depends on all the elements before it. It runs at the call.
#pragma once

#include "ops/recipe.hpp"

namespace kiln::ops {

/// Whether an element counts towards its own running result.
enum class Inclusive : bool { no, yes };

/// Each element's predecessor along `axis`. The first, which has none, stands for its own.
Array previous(const Array& in, int axis);
/// Running sums, products, minima or maxima, all in the type of a sum.
Array scan(Reduction reduction, const Array& in, Index axis, Inclusive inclusive = Inclusive::yes);
/// Starts afresh wherever `keys`, which has the shape of `in`, changes along `axis`.
Array scanByKey(Reduction reduction, Array keys, Array in, Index axis, Inclusive inclusive);
/// Where a new run of integers starts inside a line, as b8. Pending; `in` is not empty.
Array differsFromPrevious(const Array& in, int axis);

/// A u32 column of the dense positions of the elements that are not zero. Waits for their count.
Array where(const Array& in);

}  // namespace kiln::ops
