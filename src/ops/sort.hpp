// Sorting.
#pragma once

#include "core/library.hpp"
#include "ops/common.hpp"

namespace kiln::ops {

using core::Order;

/// Any type but f16, c32 and c64. NaN comes last in either order.
Array sort(const Array& in, Index axis, Order order = Order::ascending);

}  // namespace kiln::ops
