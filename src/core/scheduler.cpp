#include "core/scheduler.hpp"

#include <functional>

#include "core/axes.hpp"
#include "core/program.hpp"
#include "core/recorder.hpp"
#include "core/rehearsal.hpp"
#include "core/write_through.hpp"

namespace kiln::core {
namespace {

/// More outputs than this cost a GPU thread more registers than sharing their work saves.
constexpr std::size_t maxStoresInKernel = 16;
constexpr std::size_t maxReductionsInKernel = 4;

bool isReduction(const Node& node) { return node.expression->form == Form::reduce; }

bool canShareKernel(const Node& a, const Node& b) {
    if (a.device != b.device || a.dims != b.dims || isReduction(a) != isReduction(b)) return false;
    if (Recorder::isGiven(a) != Recorder::isGiven(b)) return false;
    return !isReduction(a) ||
           (a.expression->space == b.expression->space && a.expression->axes == b.expression->axes);
}

/// A kernel that lacks only memory for its outputs.
struct Launch {
    struct Output {
        NodePtr node;
        Slot slot;
        BufferPtr buffer;
    };

    Launch(const Request& request, DenseCopies copies) : lowered(lower(request, copies)) {}

    Slot addOutput(const NodePtr& node, Slot slot) {
        node->expression->isDeferred = false;
        // If another thread is filling a draw's memory, this one must not write there once that is in use.
        const BufferPtr& reserved = node->expression->reserved;
        outputs.push_back({node, slot, hasOnlyUses(reserved, 1) ? reserved : nullptr});
        return slot;
    }

    Store::Output atPoints(const NodePtr& node, Value value) {
        return {value, addOutput(node, lowered.addDenseAccess(node->type))};
    }

    Store::Output atRows(const NodePtr& node, Value value) {
        return {value, addOutput(node, lowered.addDenseAccess(node->type, ~lowered.combined))};
    }

    void addSink(const Nodes& nodes) {
        const bool reduces = isReduction(*nodes.front());
        if (reduces && !lowered.hasRows) return addReductions(nodes);

        StoreRows stores;
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            if (reduces) {
                stores.atRows.push_back(atRows(nodes[i], foldRow(*nodes[i]->expression, lowered.values[i])));
            } else {
                stores.atPoints.push_back(atPoints(nodes[i], lowered.values[i]));
            }
        }
        for (const auto& [node, value] : lowered.extraOutputs)
            stores.atPoints.push_back(atPoints(node, value));
        for (const auto& [node, value] : lowered.extraRowOutputs) {
            if (std::ranges::count(nodes, node) == 0) stores.atRows.push_back(atRows(node, value));
        }
        if (lowered.hasRows) {
            lowered.kernel.sink = stores;
        } else {
            lowered.kernel.sink.emplace<Store>().outputs = stores.atPoints;
        }
    }

    Value foldRow(const Expression& reduction, Value value) {
        Kernel& kernel = lowered.kernel;
        ProgramBuilder program(kernel);
        const Value fold = program.fold(reduction.combiner, kernel.typeOf(value), none, value,
                                        kernel.space.denseMap(lowered.combined));
        return reduction.yieldsPosition ? program.positionFoundBy(fold) : fold;
    }

    void addReductions(const Nodes& nodes) {
        auto& accumulators = lowered.kernel.sink.emplace<Reduce>().accumulators;
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            const Expression& expression = *nodes[i]->expression;
            const auto target =
                expression.yieldsPosition ? &Accumulator::positionTarget : &Accumulator::target;
            auto accumulator = std::ranges::find_if(accumulators, [&](const Accumulator& other) {
                return other.combiner == expression.combiner && other.value == lowered.values[i] &&
                       other.*target == none;
            });
            if (accumulator == accumulators.end()) {
                accumulator = accumulators.insert(accumulator, {expression.combiner, lowered.values[i]});
                if (tracksPosition(expression.combiner)) accumulator->position = addPosition(expression);
            }
            (*accumulator).*target = addOutput(
                nodes[i], lowered.addAccess(nodes[i]->type, expression.space.denseMap(~expression.axes)));
        }
    }

    Value addPosition(const Expression& reduction) {
        const Slot slot = lowered.addAccess(Type::u32, reduction.space.denseMap(reduction.axes));
        return ProgramBuilder(lowered.kernel)
            .add({.action = Action::position, .type = Type::u32, .slot = slot});
    }

    void run() {
        Device& device = *outputs.front().node->device;
        for (Output& output : outputs) {
            const Node& node = *output.node;
            if (output.buffer) {
                output.buffer->noteUse(Use::write);
            } else {
                output.buffer = std::make_shared<Buffer>(device, node.type, node.dims.elements());
            }
            lowered.kernel.accesses[output.slot].data = output.buffer->data;
        }
        launch(device, lowered);

        SmallVector<std::unique_ptr<Expression>, 4> dropped;
        const std::scoped_lock lock(graphMutex());
        for (const Output& output : outputs) {
            device.counters().bytesStored += output.node->bytes();
            // Another thread may have been quicker, and its result may already be in use.
            if (output.node->isPending()) dropped.push_back(publish(output.node, output.buffer));
        }
    }

    Lowered lowered;
    SmallVector<Output, 2> outputs;
};

Request requestFor(const Nodes& nodes) {
    const Node& first = *nodes.front();
    if (!isReduction(first))
        return {
            .space = Space::of(first.dims), .inputs = nodes, .storesInputs = true, .nestsReductions = true};
    Request request{
        .space = first.expression->space, .combined = first.expression->axes, .nestsReductions = true};
    for (const NodePtr& node : nodes) request.inputs.push_back(node->expression->operands[0].node);
    return request;
}

/// The launch that this thread is queueing for a Scheduler, and the groups that wait under it.
class Underway {
public:
    /// Needs the graph's mutex.
    Underway(const Launch& launch, std::span<const Nodes> waiting) : launch_(launch), waiting_(waiting) {
        for (const BufferPtr& buffer : launch_.lowered.buffers) ++buffer->readersUnderway;
    }
    Underway(const Underway&) = delete;
    Underway& operator=(const Underway&) = delete;
    ~Underway() {
        for (const BufferPtr& buffer : launch_.lowered.buffers) --buffer->readersUnderway;
        current = outer_;
    }

    static std::vector<Kernel> upcomingKernels(const Device& device) {
        if (current == nullptr || current->waiting_.empty()) return {};
        Nodes outputs;
        for (const Launch::Output& output : current->launch_.outputs) outputs.push_back(output.node);
        return rehearse(device, std::vector(current->waiting_.rbegin(), current->waiting_.rend()), outputs);
    }

private:
    static inline thread_local const Underway* current = nullptr;

    const Launch& launch_;
    std::span<const Nodes> waiting_;
    const Underway* outer_ = std::exchange(current, this);
};

/// Works through a stack of groups of nodes, a kernel a group. A group that needs other nodes stored first
/// pushes them and is tried again.
class Scheduler {
public:
    void run(const Nodes& nodes) {
        {
            const std::scoped_lock lock(graphMutex());
            push(nodes);
        }
        drain();
    }

    Lowered prepare(const Request& request) {
        while (true) {
            std::unique_lock lock(graphMutex());
            Lowered lowered = lower(request, copies_);
            if (lowered.isReady()) return lowered;
            pushPrerequisites(lowered.needsFewerInputs ? Nodes{largestOf(request.inputs)}
                                                       : lowered.prerequisites);
            lock.unlock();
            drain();
        }
    }

private:
    void drain() {
        while (!groups_.empty()) advance();
    }

    /// The one whose evaluation shortens a program most.
    NodePtr largestOf(const Nodes& nodes) const {
        return std::ranges::max(nodes, {}, [&](const NodePtr& node) {
            if (node->isPending()) return node->expression->size + 1;
            return standIn(copies_, node)->layout.isContiguous(node->dims) ? 0 : 1;
        });
    }

    void push(const Nodes& nodes) {
        const std::size_t bottom = groups_.size();
        for (const NodePtr& node : nodes) {
            if (!node->isPending()) continue;
            place(node, bottom);
            const NodePtr sibling = node->expression->sibling.lock();
            if (sibling && sibling->isPending()) place(sibling, bottom);
        }
        std::reverse(groups_.begin() + static_cast<Index>(bottom), groups_.end());
    }

    /// Looks only at the latest groups, so that evaluating n arrays takes time in proportion to n.
    void place(const NodePtr& node, std::size_t bottom) {
        constexpr std::size_t lookBack = 8;
        const std::size_t limit = isReduction(*node) ? maxReductionsInKernel : maxStoresInKernel;
        for (std::size_t i = groups_.size(); i > bottom && i + lookBack > groups_.size(); --i) {
            Nodes& group = groups_[i - 1];
            if (std::ranges::count(group, node) > 0) return;
            if (group.size() < limit && canShareKernel(*group.front(), *node)) return group.push_back(node);
        }
        groups_.push_back({node});
    }

    void pushPrerequisites(Nodes nodes) {
        for (NodePtr& node : nodes) {
            if (!node->isPending() && !node->layout.isContiguous(node->dims)) node = denseCopyOf(node);
        }
        push(nodes);
    }

    NodePtr denseCopyOf(const NodePtr& node) {
        if (const auto known = std::ranges::find(copies_, node, &DenseCopy::original); known != copies_.end())
            return known->copy;
        const NodePtr copy = newNode(*node->device, node->type, node->dims, Form::copy);
        copy->expression->operands.push_back({node, copy->expression->space.denseMap()});
        rememberPending(copy);
        return copies_.emplace_back(DenseCopy{node, copy}).copy;
    }

    /// Otherwise only the part in view is computed: nothing else can read the rest, or it is a constant or a
    /// broadcast that may be far too large to store.
    static bool isWorthStoringFor(const Node& base, const Node& view) {
        return base.isHeld() && base.bytes() <= std::max(base.expression->inputBytes, 2 * view.bytes());
    }

    /// Lets views share their bases' memory. Returns the bases that have to be stored for that.
    static Nodes resolveViews(const Nodes& nodes) {
        Nodes bases;
        for (const NodePtr& node : nodes) {
            if (!node->isPending() || node->expression->form != Form::view) continue;
            const Operand& base = node->expression->operands[0];
            if (base.node->isPending()) {
                if (isWorthStoringFor(*base.node, *node)) bases.push_back(base.node);
            } else if (share(node, *base.node, *base.map)) {
                node->expression.reset();
            }
        }
        return bases;
    }

    void advance() {
        std::unique_lock lock(graphMutex());
        Nodes& nodes = groups_.back();
        if (const Nodes bases = resolveViews(nodes); !bases.empty()) return push(bases);
        nodes.erase(std::remove_if(nodes.begin(), nodes.end(), std::not_fn(&Node::isPending)), nodes.end());
        if (nodes.empty()) return groups_.pop_back();

        const Recorder::Pause pause(Recorder::isGiven(*nodes.front()));
        Launch next(requestFor(nodes), copies_);
        if (next.lowered.needsFewerInputs) return halveTopGroup();
        if (!next.lowered.isReady()) return pushPrerequisites(next.lowered.prerequisites);
        next.addSink(nodes);
        const Underway underway(next, {groups_.data(), groups_.size() - 1});
        lock.unlock();
        next.run();
        groups_.pop_back();
    }

    /// The older half runs first, since the newer may read it.
    void halveTopGroup() {
        Nodes& nodes = groups_.back();
        std::ranges::sort(nodes, {}, [](const NodePtr& node) { return node->expression->serial; });
        const auto middle = nodes.begin() + static_cast<Index>(nodes.size() / 2);
        Nodes older(nodes.begin(), middle);
        nodes.erase(nodes.begin(), middle);
        groups_.push_back(std::move(older));
    }

    SmallVector<Nodes, 4> groups_;
    std::vector<DenseCopy> copies_;
};

void storeInto(void* data, const IndexMap& map, const Node& value, Lowered& lowered) {
    const Slot target = lowered.addAccess(value.type, map, data);
    lowered.kernel.sink.emplace<Store>().outputs.push_back({lowered.values[0], target});
    launch(*value.device, lowered);
    value.device->counters().bytesStored += value.bytes();
}

}  // namespace

void evaluate(const Nodes& nodes) { Scheduler().run(nodes); }

std::vector<Kernel> upcomingKernels(const Device& device) { return Underway::upcomingKernels(device); }

void detach(const NodePtr& node) {
    std::unique_lock lock(graphMutex());
    const Recorder::Pause pause(Recorder::isGiven(*node));
    lock.unlock();
    const auto buffer = std::make_shared<Buffer>(*node->device, node->type, node->dims.elements());
    const Space space = Space::of(node->dims);
    lock.lock();
    // A stored node can always be read over its own axes.
    Lowered lowered = lower({.space = space, .inputs = {node}});
    const BufferPtr source = node->buffer;
    lock.unlock();
    storeInto(buffer->data, space.denseMap(), *node, lowered);
    lock.lock();
    if (node->buffer == source) std::ignore = publish(node, buffer);
}

Lowered prepare(const Request& request) { return Scheduler().prepare(request); }

void launch(Device& device, Lowered& lowered) {
    arrangeAxes(lowered.kernel, lowered.combined);
    if (Recorder* recorder = Recorder::active()) {
        for (const BufferPtr& buffer : lowered.buffers) recorder->retain(buffer);
    }
    for (const BufferPtr& buffer : lowered.buffers) buffer->noteUse(Use::read);
    device.queue().run(lowered.kernel);
    ++device.counters().launches;
}

void storeInto(void* data, const IndexMap& map, const NodePtr& value) {
    Lowered lowered = prepare({.space = Space::of(value->dims), .inputs = {value}});
    storeInto(data, map, *value, lowered);
}

}  // namespace kiln::core
