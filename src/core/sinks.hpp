// The sinks that are queued at the call, with their pending inputs fused in. As in graph.hpp, arguments are
// already checked.
#pragma once

#include <optional>

#include "core/array.hpp"
#include "core/operator.hpp"

namespace kiln::core {

/// Lays arrays of one shape and type end to end along an axis. One kernel computes all, and so shares their
/// common work.
Array storeEndToEnd(int axis, std::span<const Array> parts);

/// The running result, this element included. It starts afresh wherever `startsRun`, a b8 array of the same
/// shape, is not zero.
Array scan(Combiner combiner, const Array& in, int axis, const std::optional<Array>& startsRun = {});

/// Scans a tuple of arrays of one shape, and gives an array for each member that has a target. Those have
/// `length` results along the axis.
std::vector<Array> scanWith(const TracedOperator& combine, std::span<const Array> members, int axis,
                            ScanWith::Writes writes, Index length);

/// A column of the elements of `values` at which `keep`, a b8 array of the same shape, is not zero, in order.
/// It may be empty. Waits for the count.
Array compact(const Array& keep, const Array& values);

/// Where a scatter writes: the element at some coordinates goes to the dense position that `region` gives for
/// them, plus its offset.
struct Destinations {
    Layout region;
    /// s32 or s64, with the shape of the values; every position is in range.
    Array offsets;
    /// No two elements go to one position, so their order does not matter.
    bool areDistinct = false;
};

/// Writes `values`, of the target's type, as `Array::assign` does: in place unless `target` is shared, and
/// reading old values. With a combiner that `scatters`, each is combined with what is there. Without one, a
/// position that is named twice gets the last value on the host, and either of them on a GPU.
void scatter(Array& target, const Destinations& destinations, const Array& values,
             std::optional<Combiner> combiner = {});

struct Runs {
    Array keys;
    Array values;
};

/// Combines each run of equal keys (u32, s32 or u64), taking the elements in order, and gives two columns.
/// `maxRuns` must not be too low. Waits for the count.
Runs reduceByKey(Combiner combiner, const Array& keys, const Array& values, Index maxRuns);

}  // namespace kiln::core
