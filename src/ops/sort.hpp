// Sorting, in any type but c32 and c64. NaN comes last in either order.
#pragma once

#include "core/library.hpp"
#include "ops/common.hpp"

namespace kiln::ops {

using core::Order;

/// Throws Status::type for a complex array.
void checkOrdered(const Array& in, const char* argument);

/// -0 counts as less than +0.
Array sort(const Array& in, Index axis, Order order = Order::ascending);

struct Sorted {
    Array keys;
    /// What has moved with them.
    Array values;
};

/// The values are the keys' former positions along `axis`, as u32. Stable in either order: keys that are
/// equal, as -0 and +0 are, keep their order, and so do NaNs.
Sorted sortWithPositions(const Array& in, Index axis, Order order = Order::ascending);
/// As stable. The values, of any type, stay pending.
Sorted sortByKey(Array keys, Array values, Index axis, Order order);

}  // namespace kiln::ops
