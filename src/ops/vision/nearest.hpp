// Matching descriptors by exhaustive search: see af_nearest_neighbour.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

enum class Distance { absolute, squared, hamming };

/// A column for each query, nearest first.
struct Neighbours {
    Array positions;  // u32
    Array distances;
};

/// A descriptor lies along `axis`, 0 or 1. Of equal distances the first comes first, and NaN counts as
/// infinite.
Neighbours nearestNeighbours(Array queries, Array train, Index axis, Index count, Distance distance);

}  // namespace kiln::ops
