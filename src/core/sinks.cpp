#include "core/sinks.hpp"

#include "core/graph.hpp"
#include "core/runtime.hpp"
#include "core/scheduler.hpp"

namespace kiln::core {
namespace {

/// A result far smaller than its worst case moves out, so that it does not pin the spare memory.
Array firstOf(const Array& column, Index count) {
    const Dims dims(count);
    if (count > column.elements() / 16) return graph::view(column, dims, Layout::dense(dims));
    return Array::copyOf(*column.device(), column.type(), dims, column.storage().data(), Transfer::onDevice);
}

}  // namespace

Array scan(Combiner combiner, const Array& in, int axis, const std::optional<Array>& /*startsRun*/) {
    const Space space = Space::of(in.dims());
    Lowered lowered = prepare({space, AxisSet().set(axis), false, {in.node()}});
    Array out = Array::allocate(*in.device(), in.type(), in.dims());
    const Slot target = lowered.addAccess(in.type(), space.denseMap(), out.storage().data());
    lowered.kernel.sink = Scan{{combiner, lowered.values[0], target}};
    launch(*in.device(), lowered);
    counters().bytesStored += out.bytes();
    return out;
}

Runs reduceByKey(Combiner combiner, const Array& keys, const Array& values, Index maxRuns) {
    Device& device = *values.device();
    Lowered lowered =
        prepare({Space::of(values.dims()), AxisSet().set(), true, {keys.node(), values.node()}});
    const Array runKeys = Array::allocate(device, keys.type(), Dims(maxRuns));
    const Array runValues = Array::allocate(device, values.type(), Dims(maxRuns));
    const Array count = Array::allocate(device, Type::u64, Dims(1));
    const auto target = [&](const Array& out) {
        return lowered.addAccess(out.type(), {}, out.storage().data());
    };
    lowered.kernel.sink = ReduceByKey{
        {combiner, lowered.values[1], target(runValues)}, lowered.values[0], target(runKeys), target(count)};
    launch(device, lowered);

    Index runs = 0;
    count.copyToHost(&runs);
    counters().bytesStored += static_cast<std::size_t>(runs) * (sizeOf(keys.type()) + sizeOf(values.type()));
    return {firstOf(runKeys, runs), firstOf(runValues, runs)};
}

}  // namespace kiln::core
