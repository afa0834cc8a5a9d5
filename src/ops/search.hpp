// Binary search.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// Where a value goes among its equals.
enum class Side : bool { left, right };

/// The u32 insertion points of `values` in an ascending vector. NaN is the largest value. Any two real types
/// are compared exactly. The last steps stay pending.
Array searchSorted(Array sorted, Array values, Side side = Side::left);

}  // namespace kiln::ops
