// Combining values into the places that an index array names.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// The inverse of `lookup`: `in`, with each slice of `values` combined into the slice that its index names.
/// The combiner is Sum, Min or Max.
Array scatter(const Array& in, const Array& indices, const Array& values, core::Combiner combiner,
              Index axis);

}  // namespace kiln::ops
