#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// An array whose elements lie in `data` as `layout` says. Host memory is copied; device memory is taken
/// over.
Array fromStrided(Type type, const Dims& dims, const core::Layout& layout, const void* data,
                  core::Transfer transfer);

}  // namespace kiln::ops
