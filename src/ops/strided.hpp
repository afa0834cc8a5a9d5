#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// The positions of an array's furthest elements each way, from that of its first.
struct Reach {
    Index lowest = 0;
    Index highest = 0;
};
/// Throws Status::size for a stride that goes beyond any memory.
Reach reachOf(const Dims& dims, const core::Strides& strides);

/// An array whose elements lie in `data` as `layout` says. Host memory is copied; device memory is taken
/// over.
Array fromStrided(Type type, const Dims& dims, const core::Layout& layout, const void* data,
                  core::Transfer transfer);

}  // namespace kiln::ops
