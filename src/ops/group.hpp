// Reductions by keys that stand in any order.
#pragma once

#include "ops/reduce_by_key.hpp"

namespace kiln::ops {

/// `count` is of a group's slices, whatever they hold.
enum class Aggregate { sum, min, max, count, mean };

/// Combines the slices of `values` along `axis` that have one key. The keys come out as `setUnique` gives
/// them.
Groups groupBy(Aggregate aggregate, Array keys, Array values, Index axis);

}  // namespace kiln::ops
