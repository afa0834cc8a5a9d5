// Indexing and assignment by sequences.
#pragma once

#include <span>

#include "ops/common.hpp"

namespace kiln::ops {

/// As af_seq: both ends are inclusive, negative ones count from the end, and the default is the whole axis.
struct Sequence {
    double begin = 1;
    double end = 1;
    double step = 0;
};

/// One sequence for each leading axis; the other axes are taken whole. Shares the storage.
Array slice(const Array& in, std::span<const Sequence> sequences);
/// One sequence over all elements in order. A vector keeps its orientation; anything else gives a column.
Array sliceLinear(const Array& in, const Sequence& sequence);

/// Runs at the call, in place unless `target` is shared. On an error `target` is unchanged.
void assign(Array& target, std::span<const Sequence> sequences, const Array& value);
void assignLinear(Array& target, const Sequence& sequence, const Array& value);

}  // namespace kiln::ops
