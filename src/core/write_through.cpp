#include "core/write_through.hpp"

#include <algorithm>
#include <functional>
#include <thread>
#include <unordered_map>

#include "core/recorder.hpp"
#include "core/scheduler.hpp"

namespace kiln::core {
namespace {

/// One list for all: a list in each node would cost every operation an allocation.
WeakList<Node>& pendingNodes() {
    static auto* const nodes = new WeakList<Node>;  // outlives arrays in statics
    return *nodes;
}

bool isPendingView(const Node& node) { return node.isPending() && node.expression->form == Form::view; }

bool overlap(const BufferPtr& a, const BufferPtr& b) {
    const auto start = [](const BufferPtr& buffer) { return reinterpret_cast<std::uintptr_t>(buffer->data); };
    return a && b && start(a) < start(b) + b->bytes && start(b) < start(a) + a->bytes;
}

/// The outermost array that `node` is a pending slice of and that a handle can still show, else `node`.
NodePtr parentOf(const NodePtr& node) {
    const std::scoped_lock lock(graphMutex());
    NodePtr parent = node;
    for (NodePtr base = node; isPendingView(*base);) {
        base = base->expression->operands[0].node;
        if (base->isHeld()) parent = base;
    }
    return parent;
}

}  // namespace

// Copies take no more memory than is read, whereas a reader itself may be a broadcast too large to store.
void releaseFromReaders(const Node& stored) {
    std::unordered_map<NodePtr, NodePtr> copies;
    std::unique_lock lock(graphMutex());
    pendingNodes().removeIf(std::not_fn(&Node::isPending));
    // Oldest first, so a slice is stored by the time that its own readers come.
    for (const std::weak_ptr<Node>& weak : pendingNodes().items()) {
        const NodePtr reader = weak.lock();
        if (!reader) continue;
        for (Operand& operand : reader->expression->operands) {
            const Node& read = *operand.node;
            if (read.buffer != stored.buffer) continue;
            if (isPendingView(*reader) && share(reader, read, *operand.map)) {
                reader->expression.reset();
                break;
            }
            NodePtr& copy = copies[operand.node];
            if (!copy) {
                const Recorder::Pause pause(Recorder::isGiven(read));
                copy = newNode(*read.device, read.type, read.dims);
                copy->buffer = read.buffer;
                copy->layout = read.layout;
            }
            operand.node = copy;
        }
    }
    const BufferPtr buffer = stored.buffer;
    lock.unlock();
    for (const auto& [original, copy] : copies) detach(copy);
    // Another thread's `sync` may already have begun on one of those readers.
    while (buffer->readersUnderway > 0) std::this_thread::yield();
}

bool mayRepeatElements(const Dims& dims, const Strides& strides) {
    std::array<std::pair<Index, Index>, maxDims> axes;
    for (int axis = 0; axis < maxDims; ++axis) axes[axis] = {std::abs(strides[axis]), dims[axis] - 1};
    std::ranges::sort(axes);
    Index reach = 0;
    for (const auto& [stride, steps] : axes) {
        if (steps > 0 && stride <= reach) return true;
        reach += stride * steps;
    }
    return false;
}

Storage openForWriting(const Array& target) {
    // Left to itself, the scheduler would compute only the part in view of a large constant.
    const NodePtr parent = parentOf(target.node());
    evaluate(Nodes{parent});
    if (Array(parent).isReadOnly()) detach(parent);
    releaseFromReaders(*parent);

    if (mayRepeatElements(target.dims(), target.storage().layout.strides) || target.isReadOnly())
        detach(target.node());
    if (!shareMemory(target, Array(parent))) releaseFromReaders(*target.node());
    return target.storage(Use::write);
}

void writeThrough(const Array& target, const Array& value) {
    const Storage storage = openForWriting(target);
    const Array source = shareMemory(target, value) ? value.copy() : value;
    storeInto(storage.data(), IndexMap::of({0, storage.layout.strides}), source.node());
}

bool shareMemory(const Array& a, const Array& b) {
    const std::scoped_lock lock(graphMutex());
    return overlap(a.node()->buffer, b.node()->buffer);
}

Array apartFrom(const Array& target, const Array& source) {
    std::unique_lock lock(graphMutex());
    const BufferPtr& written = target.node()->buffer;
    const bool isAlias = written != source.node()->buffer && overlap(written, source.node()->buffer);
    lock.unlock();
    return isAlias ? source.copy() : source;
}

void rememberPending(const NodePtr& node) { pendingNodes().add(node); }

}  // namespace kiln::core
