#include "core/sinks.hpp"

#include "core/graph.hpp"
#include "core/scheduler.hpp"
#include "core/write_through.hpp"

namespace kiln::core {
namespace {

/// A result far smaller than its worst case moves out, so that it does not pin the spare memory.
Array firstOf(const Array& column, Index count) {
    const Dims dims(count);
    if (count > column.elements() / 16) return graph::view(column, dims, Layout::dense(dims));
    return Array::copyOf(*column.device(), column.type(), dims, column.storage().data(), Transfer::onDevice);
}

/// Lowers arrays of one shape for a sink that takes all their elements in order.
Lowered prepareInOrder(const Array& first, const Array& second) {
    return prepare({Space::of(first.dims()), AxisSet().set(), true, {first.node(), second.node()}});
}

Slot addTarget(Lowered& lowered, const Array& out) {
    return lowered.addAccess(out.type(), {}, out.storage().data());
}

Index awaitCount(const Array& count) {
    Index value = 0;
    count.copyToHost(&value);
    return value;
}

}  // namespace

Array storeEndToEnd(int axis, std::span<const Array> parts) {
    const Array& first = parts.front();
    Request request{Space::of(first.dims())};
    for (const Array& part : parts) request.inputs.push_back(part.node());
    Lowered lowered = prepare(request);

    const Index length = first.dims()[axis];
    Array out =
        Array::allocate(*first.device(), first.type(), first.dims().with(axis, length * std::ssize(parts)));
    IndexMap region = IndexMap::of(Layout::dense(out.dims()));
    Store::Outputs& outputs = lowered.kernel.sink.emplace<Store>().outputs;
    for (const Value value : lowered.values) {
        outputs.push_back({value, lowered.addAccess(out.type(), region, out.storage().data())});
        region.offset += length * region.strides[axis];
    }
    launch(*out.device(), lowered);
    out.device()->counters().bytesStored += out.bytes();
    return out;
}

Array scan(Combiner combiner, const Array& in, int axis, const std::optional<Array>& startsRun) {
    const Space space = Space::of(in.dims());
    Request request{space, AxisSet().set(axis), false, {in.node()}};
    if (startsRun) request.inputs.push_back(graph::cast(*startsRun, Type::b8).node());
    Lowered lowered = prepare(request);
    Array out = Array::allocate(*in.device(), in.type(), in.dims());
    const Slot target = lowered.addAccess(in.type(), space.denseMap(), out.storage().data());
    lowered.kernel.sink = Scan{{combiner, lowered.values[0], target}, startsRun ? lowered.values[1] : none};
    launch(*in.device(), lowered);
    in.device()->counters().bytesStored += out.bytes();
    return out;
}

std::vector<Array> scanWith(const TracedOperator& combine, std::span<const Array> members, int axis,
                            ScanWith::Writes writes, Index length) {
    Device& device = *members[0].device();
    const LoweredOperator body(combine);
    Request request{Space::of(members[0].dims()), AxisSet().set(axis), false};
    for (const Array& member : members) request.inputs.push_back(member.node());
    request.sinkBytes = body.argumentBytes();
    Lowered lowered = prepare(request);

    ScanWith sink{body.placeIn(lowered.kernel), {}, writes};
    const Dims dims = members[0].dims().with(axis, length);
    std::vector<Array> results;
    for (std::size_t i = 0; i < members.size(); ++i) {
        sink.members.push_back({lowered.values[i], none});
        if (i == 0 && writes == ScanWith::Writes::tagged) continue;
        const Array& out = results.emplace_back(Array::allocate(device, members[i].type(), dims));
        sink.members[i].target =
            lowered.addAccess(out.type(), Space::of(dims).denseMap(), out.storage().data());
        device.counters().bytesStored += out.bytes();
    }
    lowered.kernel.sink = std::move(sink);
    launch(device, lowered);
    return results;
}

Array compact(const Array& keep, const Array& values) {
    Device& device = *values.device();
    Lowered lowered = prepareInOrder(keep, values);
    const Array kept = Array::allocate(device, values.type(), Dims(values.elements()));
    const Array count = Array::allocate(device, Type::u64, Dims(1));
    lowered.kernel.sink =
        Compact{lowered.values[0], lowered.values[1], addTarget(lowered, kept), addTarget(lowered, count)};
    launch(device, lowered);

    Array out = firstOf(kept, awaitCount(count));
    device.counters().bytesStored += out.bytes();
    return out;
}

void scatter(Array& target, const Destinations& destinations, const Array& values,
             std::optional<Combiner> combiner) {
    const Array source = apartFrom(target, values);
    void* const first = target.makeWritable({source, destinations.offsets}).data();
    Lowered lowered =
        prepare({.space = Space::of(source.dims()), .inputs = {source.node(), destinations.offsets.node()}});
    const Slot slot = lowered.addAccess(source.type(), IndexMap::of(destinations.region), first);
    lowered.kernel.sink =
        Scatter{lowered.values[0], lowered.values[1], slot, combiner, destinations.areDistinct, first,
                target.elements()};
    launch(*target.device(), lowered);
    target.device()->counters().bytesStored += source.bytes();
}

Runs reduceByKey(Combiner combiner, const Array& keys, const Array& values, Index maxRuns) {
    Device& device = *values.device();
    Lowered lowered = prepareInOrder(keys, values);
    const Array runKeys = Array::allocate(device, keys.type(), Dims(maxRuns));
    const Array runValues = Array::allocate(device, values.type(), Dims(maxRuns));
    const Array count = Array::allocate(device, Type::u64, Dims(1));
    lowered.kernel.sink = ReduceByKey{{combiner, lowered.values[1], addTarget(lowered, runValues)},
                                      lowered.values[0],
                                      addTarget(lowered, runKeys),
                                      addTarget(lowered, count)};
    launch(device, lowered);

    const Index runs = awaitCount(count);
    device.counters().bytesStored +=
        static_cast<std::size_t>(runs) * (sizeOf(keys.type()) + sizeOf(values.type()));
    return {firstOf(runKeys, runs), firstOf(runValues, runs)};
}

}  // namespace kiln::core
