#include "core/step.hpp"

#include <boost/container/flat_map.hpp>
#include <set>
#include <thread>

#include "core/graph.hpp"
#include "core/scheduler.hpp"

namespace kiln::core {
namespace {

thread_local Step* recordedStep = nullptr;

/// Puts other blocks of the same sizes in the places of some.
class Relocation final : public Addresses {
public:
    void move(const Buffer& from, const Buffer& to) { moves_[from.data] = {to.data, from.bytes}; }

    void* find(const void* address, bool /*isWritten*/) override {
        auto move = moves_.upper_bound(address);
        if (move == moves_.begin()) return const_cast<void*>(address);
        const auto& [from, to] = *--move;
        const auto offset =
            reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(from);
        return offset < to.second ? static_cast<std::byte*>(to.first) + offset : const_cast<void*>(address);
    }

private:
    boost::container::flat_map<const void*, std::pair<void*, std::size_t>> moves_;
};

/// The calls must outlive the result.
std::vector<Command> commandsOf(const std::vector<RecordedCall>& calls, const Relocation& relocation) {
    const auto addresses = std::make_shared<Relocation>(relocation);
    std::vector<Command> commands;
    commands.reserve(calls.size());
    for (const RecordedCall& call : calls)
        commands.push_back(
            {[&call, addresses](Executor& queue) { call.run(queue, *addresses); }, call.after});
    return commands;
}

/// Whether the array is all of the block, in order.
bool fills(const Array& array, const BufferPtr& block) {
    const std::scoped_lock lock(graphMutex());
    const Node& node = *array.node();
    return block && node.buffer && node.first() == block->data && node.bytes() == block->bytes &&
           node.layout.isContiguous(node.dims);
}

/// Moves every value out of a block that is about to be overwritten, unless only `variable` can read it.
void vacate(const BufferPtr& block, const Array& variable, long stepsUses) {
    while (true) {
        std::unique_lock lock(graphMutex());
        const bool stays = variable.node()->buffer == block && variable.node().use_count() == 1;
        if (hasOnlyUses(block, stepsUses + (stays ? 1 : 0))) return;
        const Nodes tenants = nodesIn(*block);
        lock.unlock();
        for (const NodePtr& tenant : tenants) {
            if (!stays || tenant != variable.node()) detach(tenant);
        }
        std::this_thread::yield();  // Another thread may still be reading.
    }
}

Array arrayIn(const BufferPtr& block, Type type, const Dims& dims) {
    const NodePtr node = newNode(block->device, type, dims);
    const std::scoped_lock lock(graphMutex());
    std::ignore = publish(node, block);
    return Array(node);
}

}  // namespace

Step::Step(Device& device, const std::vector<Variable>& variables, const std::function<void()>& body)
    : device_(device) {
    // The graph's libraries belong to the queue that prepares it, and no other is sure to last.
    const StreamScope onOwnQueue(device.streams(), device.streams().own());
    const Streams::Midway midway;
    std::vector<Array> originals;
    originals.reserve(variables.size());
    for (const Variable& variable : variables) originals.push_back(variable.get());
    const auto restore = [&] {
        recordedStep = nullptr;
        for (std::size_t i = 0; i < variables.size(); ++i) variables[i].set(originals[i]);
        for (Follower& follower : followers_) follower.seed = follower.counter = Array();
    };
    {
        Recorder recorder(device);
        try {
            recordedStep = this;
            for (const Variable& variable : variables) addSlot(variable);
            body();
            keepResults();
        } catch (...) {
            restore();
            throw;
        }
        restore();
        recording_ = recorder.finish();
    }
    prepareReplays();
}

Step* Step::active() { return Recorder::active() != nullptr ? recordedStep : nullptr; }

void Step::addSlot(const Variable& variable) {
    Array& value = variable.get();
    Slot& slot = slots_.emplace_back(Slot{variable, value.type(), value.dims()});
    if (value.isEmpty()) {
        slot.placeholder = value = Array::empty(slot.type, slot.dims);
        return;
    }
    slot.before = Recorder::active()->reserveBlock(value.elements(), sizeOf(slot.type));
    {
        const Recorder::Pause pause;
        storeInto(slot.before->data, Space::of(slot.dims).denseMap(), value.node());
    }
    value = Array::adopt(device_, slot.type, slot.dims, slot.before->data);
}

Step::Place Step::takeBlocks(const std::shared_ptr<RandomStream>& stream, std::uint64_t count) {
    const auto known = std::ranges::find(followers_, stream, &Follower::stream);
    const bool isNew = known == followers_.end();
    Follower& follower = isNew ? followers_.emplace_back(Follower{stream}) : *known;
    if (isNew) {
        {
            const Recorder::Pause pause;
            follow(follower);
        }
        follower.held.reset();
        for (Array* array : {&follower.seed, &follower.counter})
            addSlot({[array]() -> Array& { return *array; }, {}});
    }
    return {follower.seed, follower.counter, std::exchange(follower.blocks, follower.blocks + count)};
}

void Step::keepResults() {
    Recorder& recorder = *Recorder::active();
    for (Follower& follower : followers_) {
        const Array blocks = graph::constant(device_, Scalar(scalar::u64{follower.blocks}), Dims());
        follower.counter = graph::apply(Op::add, follower.counter, blocks, Dims());
    }

    std::vector<Array> results;
    std::set<BufferPtr> taken{nullptr};
    for (const Slot& slot : slots_) {
        const Array& result = slot.variable.get();
        if (slot.before && (result.dims() != slot.dims || result.type() != slot.type)) {
            recorder.refuse(concat("turns array ", results.size(), " of its list from ", slot.dims, ' ',
                                   slot.type, " into ", result.dims(), ' ', result.type()));
        }
        if (!result.isEmpty() && result.device() != &device_) recorder.refuse("uses another device");
        results.push_back(result);
        taken.insert(slot.before);
    }
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        if (slots_[i].placeholder && !results[i].isEmpty() && slots_[i].placeholder->node()->wasMeasured)
            recorder.refuse(concat("uses array ", i, " of its list while that is empty, and then fills it"));
    }
    recorder.takeOnlyExactBlocks();
    evaluate(results);

    for (std::size_t i = 0; i < slots_.size(); ++i) {
        Slot& slot = slots_[i];
        slot.type = results[i].type();
        slot.dims = results[i].dims();
        if (results[i].isEmpty()) continue;
        const auto blockOf = [&] { return recorder.ownBlockAt(results[i].storage().data()); };
        const BufferPtr block = blockOf();
        if (!fills(results[i], block) || (block != slot.before && !taken.insert(block).second)) {
            results[i] = results[i].copy();
            taken.insert(blockOf());
        }
        slot.after = blockOf();
        slot.overwritesBefore = slot.before && recorder.hasWritten(slot.before->data);
    }
}

void Step::prepareReplays() {
    // The values that another step keeps changing are given as they are now.
    Relocation relocation;
    for (auto& [address, buffer] : recording_.memory) {
        if (!buffer->belongsToStep) continue;
        const auto copy = std::make_shared<Buffer>(device_, buffer->bytes, std::size_t{1});
        buffer->noteUse(Use::read);
        device_.queue().copy(copy->data, buffer->data, buffer->bytes, Transfer::onDevice);
        relocation.move(*buffer, *copy);
        buffer = copy;
    }
    replays_[0] = replays_[1] = device_.queue().prepareReplay(commandsOf(recording_.calls, relocation));

    bool trades = false;
    for (const Slot& slot : slots_) {
        for (const BufferPtr& block : {slot.before, slot.after}) {
            if (!block) continue;
            block->belongsToStep = true;
            recording_.memory.erase(block->data);
        }
        if (!slot.before || slot.before == slot.after) continue;
        trades = true;
        relocation.move(*slot.before, *slot.after);
        relocation.move(*slot.after, *slot.before);
    }
    if (trades) replays_[1] = device_.queue().prepareReplay(commandsOf(recording_.calls, relocation));
}

/// Takes the blocks of one replay from the stream. The arrays are set only if something else has moved it.
void Step::follow(Follower& follower) const {
    RandomStream& stream = *follower.stream;
    const std::scoped_lock lock(stream.mutex);
    if (follower.held != std::pair(stream.seed, stream.counter)) {
        follower.seed = graph::constant(device_, Scalar(scalar::u64{stream.seed}), Dims());
        follower.counter = graph::constant(device_, Scalar(scalar::u64{stream.counter}), Dims());
    }
    stream.counter += follower.blocks;
    follower.held = {stream.seed, stream.counter};
}

/// Gives the blocks of a replay that failed back to the stream, unless something else has drawn since.
void Step::retreat(Follower& follower) {
    RandomStream& stream = *follower.stream;
    const std::scoped_lock lock(stream.mutex);
    if (follower.held == std::pair(stream.seed, stream.counter)) stream.counter -= follower.blocks;
    follower.held.reset();
}

void Step::check(const Slot& slot, std::size_t number) const {
    const Array& value = slot.variable.get();
    if (slot.changes() && value.isLocked())
        fail(Status::argument, "array ", number,
             " of the list is locked, but the step changes it; unlock it first");
    if (!slot.before) return;
    if (value.dims() != slot.dims || value.type() != slot.type) {
        fail(value.type() != slot.type ? Status::type : Status::size, "array ", number, " of the list is ",
             value.dims(), ' ', value.type(), ", but the step was captured with ", slot.dims, ' ', slot.type);
    }
    if (value.device() != &device_) {
        fail(value.device()->backendId() != device_.backendId() ? Status::backendMismatch : Status::device,
             "array ", number, " of the list is not on the device that the step was captured on");
    }
}

void Step::fill(const Slot& slot) const {
    Array& value = slot.variable.get();
    if (!slot.before || fills(value, slot.before)) return;
    const Array source = value;  // So that it too moves out, if it lies there in another order.
    vacate(slot.before, value, slot.references());
    slot.before->noteUse(Use::write);
    storeInto(slot.before->data, Space::of(slot.dims).denseMap(), source.node());
    // The user of a locked array may fill it again.
    if (!source.isLocked()) value = arrayIn(slot.before, slot.type, slot.dims);
}

void Step::makeReady() const {
    for (const Slot& slot : slots_) fill(slot);
    for (const Slot& slot : slots_) {
        if (slot.changes()) vacate(slot.after, slot.variable.get(), slot.references());
        if (slot.overwritesBefore && slot.before != slot.after)
            vacate(slot.before, slot.variable.get(), slot.references());
    }
}

void Step::noteUses() {
    for (const Slot& slot : slots_) {
        if (slot.before) slot.before->noteUse(slot.overwritesBefore ? Use::write : Use::read);
        if (slot.changes()) slot.after->noteUse(Use::write);
    }
    // Only replays write to the rest, so it is enough that they follow each other.
    const StintPtr now = device_.streams().stint();
    if (now == lastReplay_) return;
    if (lastReplay_) lastReplay_->holdUp(device_.streams().current());
    for (const auto& [address, buffer] : recording_.memory) buffer->noteUse(Use::read);
    lastReplay_ = now;
}

void Step::replay() {
    Recorder::forbid("replays another");
    const std::size_t listed = slots_.size() - 2 * followers_.size();
    for (std::size_t i = 0; i < listed; ++i) check(slots_[i], i);
    for (Follower& follower : followers_) follow(follower);
    try {
        makeReady();
        noteUses();
        replays_[0](device_.queue());
    } catch (...) {
        std::ranges::for_each(followers_, retreat);
        throw;
    }
    replays_[0].swap(replays_[1]);
    device_.counters().launches += recording_.launches;
    for (Slot& slot : slots_) {
        if (!slot.changes()) continue;
        slot.variable.get() = arrayIn(slot.after, slot.type, slot.dims);
        if (slot.before) slot.before.swap(slot.after);
    }
}

}  // namespace kiln::core
