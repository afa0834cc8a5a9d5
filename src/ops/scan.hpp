// Work in which an element's result depends on those before it: running results, compaction and differences.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// A u32 column of the dense positions of the elements that are not zero. Waits for their count.
Array where(const Array& in);

}  // namespace kiln::ops
