// The sinks that are queued at the call, with their pending inputs fused in. As in graph.hpp, arguments are
// already checked.
#pragma once

#include "core/array.hpp"
#include "core/op.hpp"

namespace kiln::core {

Array scan(Combiner combiner, const Array& in, int axis);

struct Runs {
    Array keys;
    Array values;
};

/// Combines each run of equal keys (u32, s32 or u64), taking the elements in order, and gives two columns.
/// `maxRuns` must not be too low. Waits for the count.
Runs reduceByKey(Combiner combiner, const Array& keys, const Array& values, Index maxRuns);

}  // namespace kiln::core
