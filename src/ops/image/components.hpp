// Connected components of the pixels that are not zero, plane by plane. All wait for the device.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// Whether pixels touch only along their sides, or at their corners too.
enum class Connectivity { four, eight };

/// See af_regions.
Array regions(const Array& in, Connectivity connectivity, Type type);

/// The components of `mask` that hold a seed, as b8. Both are b8, of one shape, and not empty.
Array floodFill(const Array& mask, const Array& seeds, Connectivity connectivity);

}  // namespace kiln::ops
