// First derivatives of each plane, along axis 0 and along axis 1. All stay pending.
#pragma once

#include <utility>

#include "ops/common.hpp"

namespace kiln::ops {

/// Central differences, and one-sided ones at the edges.
std::pair<Array, Array> gradient(const Array& in);

/// The 3 x 3 operator, with the image mirrored at its edges. Integers give s32, or s64 if they have 64 bits.
std::pair<Array, Array> sobel(const Array& in);

/// The length of the vector, or the sum of its parts' magnitudes. Floating.
Array magnitude(const std::pair<Array, Array>& derivatives, bool addsMagnitudes);

}  // namespace kiln::ops
