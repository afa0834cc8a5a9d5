#include "core/node.hpp"

#include "core/compose.hpp"
#include "core/recorder.hpp"

namespace kiln::core {
namespace {

void* takeBlock(Device& device, std::size_t count, std::size_t elementSize) {
    Recorder* recorder = Recorder::activeFor(device);
    if (recorder == nullptr) return device.pool().allocate(count, elementSize);
    return recorder->takeBlock(static_cast<Index>(count), elementSize);
}

}  // namespace

Buffer::Buffer(Device& owningDevice, std::size_t count, std::size_t elementSize)
    : device(owningDevice), bytes(count * elementSize), data(takeBlock(device, count, elementSize)) {
    noteUse(Use::write);
}

Buffer::Buffer(Device& owningDevice, std::size_t size, void* block)
    : device(owningDevice), bytes(size), data(block), wasAdopted(true) {
    noteUse(Use::write);
    device.pool().adopt(block, size);
}

Buffer::Buffer(Device& owningDevice, std::size_t size, void* block, std::function<void()> itsGiveBack)
    : device(owningDevice), bytes(size), data(block), giveBack(std::move(itsGiveBack)) {}

Buffer::~Buffer() {
    if (isBorrowed()) {
        // Its owner may use it again at once, on any stream.
        graphMutex().whenReleased([users = uses.remaining(), done = std::move(giveBack)] {
            for (const StintPtr& user : users) quietly([&] { user->wait(); });
            const Streams::Midway midway;
            done();
        });
        return;
    }
    if (Recorder* recorder = Recorder::active()) recorder->giveBack(data);
    device.pool().release(data, uses.remaining());
}

// Freeing its pointer unlocks a block behind the array's back, so the pool has the last word.
bool Buffer::isLocked() const {
    return locker != nullptr && (isBorrowed() || isShared() || device.pool().isLocked(data));
}

bool hasOnlyUses(const BufferPtr& buffer, long count) {
    // Reading the count orders nothing. Dropping a copy does: it follows every earlier release.
    const long uses = buffer.use_count();
    BufferPtr(buffer).reset();
    return uses == count;
}

// The outermost destructor takes over the expressions of the nodes that die with it, so none recurses.
Node::~Node() {
    using Orphans = SmallVector<std::unique_ptr<Expression>, 16>;
    thread_local Orphans* collector = nullptr;
    if (!expression) return;
    if (collector != nullptr) {
        collector->push_back(std::move(expression));
        return;
    }
    Orphans orphans;
    collector = &orphans;
    expression.reset();
    while (!orphans.empty()) {
        const std::unique_ptr<Expression> orphan = std::move(orphans.back());
        orphans.pop_back();
    }
    collector = nullptr;
}

NodePtr newNode(Device& device, Type type, const Dims& dims) {
    auto node = std::make_shared<Node>(&device, type, dims);
    if (Recorder* recorder = Recorder::active()) recorder->noteNode(node);
    return node;
}

NodePtr newNode(Device& device, Type type, const Dims& dims, Form form) {
    auto node = newNode(device, type, dims);
    node->expression = std::make_unique<Expression>(form, dims);
    return node;
}

Nodes nodesIn(Buffer& buffer) {
    buffer.views.removeIf([&](const Node& view) { return view.buffer.get() != &buffer; });
    Nodes nodes;
    const auto add = [&](const std::weak_ptr<Node>& weak) {
        NodePtr node = weak.lock();
        if (node && node->buffer.get() == &buffer) nodes.push_back(std::move(node));
    };
    add(buffer.owner);
    std::ranges::for_each(buffer.views.items(), add);
    return nodes;
}

std::unique_ptr<Expression> publish(const NodePtr& node, const BufferPtr& buffer) {
    buffer->owner = node;
    node->buffer = buffer;
    node->layout = Layout::dense(node->dims);
    return std::move(node->expression);
}

bool share(const NodePtr& view, const Node& base, const IndexMap& map) {
    // The user may write to locked memory at any time, and a slice is a value.
    if (base.buffer->locker != nullptr) return false;
    Recorder::noteUse(base);
    const Composition composed =
        compose(Space::of(view->dims), map, Space::of(base.dims), IndexMap::of(base.layout));
    const auto* inBuffer = std::get_if<IndexMap>(&composed);
    if (inBuffer == nullptr) return false;

    view->layout.offset = inBuffer->offset;
    // An axis of one element is never stepped along. It reports the stride that it would have, or its base's.
    Index next = 1;
    const Strides dense = base.dims.denseStrides();
    for (int axis = 0; axis < maxDims; ++axis) {
        if (axis > 0 && map.strides[axis] == dense[axis]) next = std::max(next, base.layout.strides[axis]);
        view->layout.strides[axis] = view->dims[axis] == 1 ? next : inBuffer->strides[axis];
        next = std::abs(view->layout.strides[axis]) * view->dims[axis];
    }
    view->buffer = base.buffer;
    base.buffer->views.add(view);
    return true;
}

std::uint64_t beginWalk() {
    static std::uint64_t walks = 0;
    return ++walks;
}

}  // namespace kiln::core
