// Sums over the pixels of each plane: see af_moments and af_sat.
#pragma once

#include <bitset>

#include "ops/common.hpp"

namespace kiln::ops {

/// Which moments are wanted. Number k weighs a pixel by its row if bit 0 of k is set, and by its column if
/// bit 1 is.
using MomentSet = std::bitset<4>;

/// A column for each plane, in the working type. `wanted` has at least one.
Array moments(const Array& in, MomentSet wanted);

Array summedAreaTable(const Array& in);

}  // namespace kiln::ops
