#include "core/array.hpp"

#include <cstdint>

#include "core/compose.hpp"
#include "core/graph.hpp"
#include "core/recorder.hpp"
#include "core/scheduler.hpp"
#include "core/write_through.hpp"

namespace kiln::core {
namespace {

Array stored(Type type, const Dims& dims, const BufferPtr& buffer) {
    auto node = newNode(buffer->device, type, dims);
    std::ignore = publish(node, buffer);  // No other thread can see either yet.
    return Array(std::move(node));
}

BufferPtr bufferOf(const Node& node) {
    const std::scoped_lock lock(graphMutex());
    return node.isPending() ? node.expression->reserved : node.buffer;
}

bool isPendingView(const Node& node) { return node.isPending() && node.expression->form == Form::view; }

/// A pending slice counts as lying in its array's memory.
BufferPtr bufferUnder(const Node& node) {
    const std::scoped_lock lock(graphMutex());
    const Node* base = &node;
    while (isPendingView(*base)) base = base->expression->operands[0].node.get();
    return base->isPending() ? base->expression->reserved : base->buffer;
}

/// A new node that takes over a stored node's buffer and its lock, and leaves that node a mere sharer.
NodePtr succeed(const NodePtr& node, const Dims& dims, const Layout& layout) {
    auto successor = newNode(*node->device, node->type, dims);
    const std::scoped_lock lock(graphMutex());
    Buffer& buffer = *node->buffer;
    if (const NodePtr owner = buffer.owner.lock()) buffer.views.add(owner);
    std::ignore = publish(successor, node->buffer);
    successor->layout = layout;
    if (buffer.locker != nullptr) buffer.locker = successor.get();
    return successor;
}

/// The other nodes that lie in a stored node's buffer. Needs the graph's mutex.
Nodes sharersOf(const NodePtr& node) {
    Nodes sharers = nodesIn(*node->buffer);
    sharers.erase(std::remove(sharers.begin(), sharers.end(), node), sharers.end());
    return sharers;
}

/// Makes a stored node the only user of its buffer, unless copying it would be cheaper. Small slices move
/// out instead: the temporary `a(i)` of `a(i) = a(i) + 1` is still alive when the assignment runs.
bool takeBuffer(const NodePtr& node) {
    std::unique_lock lock(graphMutex());
    const Node* locker = node->buffer->locker;
    if (node.use_count() > 1 || node->buffer->isReadOnly ||
        (node->buffer->isShared() && locker != node.get()))
        return false;
    const Nodes sharers = sharersOf(node);
    lock.unlock();

    std::size_t sharedBytes = 0;
    for (const NodePtr& sharer : sharers) sharedBytes += sharer->bytes();
    // A locked array keeps its address, whichever of the two is written.
    const bool sharerIsLocked = std::ranges::count(sharers, locker, &NodePtr::get) > 0;
    if (sharerIsLocked || (sharedBytes >= node->bytes() && locker != node.get())) return false;
    std::ranges::for_each(sharers, detach);
    lock.lock();
    // More means a kernel or a library call of another thread.
    return hasOnlyUses(node->buffer, 1 + node->buffer->borrowers);
}

/// Whether other libraries see its memory as this array. Needs the graph's mutex.
bool isWhatOthersShare(const Node& node) {
    return node.buffer && node.buffer->isShared() && node.buffer->locker == &node;
}

/// Whether a stored node can be written as a dense array where it is.
bool isDenseInPlace(const Node& node) {
    const std::scoped_lock lock(graphMutex());
    return node.layout.isContiguous(node.dims) && (node.layout.offset == 0 || isWhatOthersShare(node));
}

bool reads(const NodePtr& value, const NodePtr& target) {
    const std::scoped_lock lock(graphMutex());
    bool found = false;
    walk(value, [&](const NodePtr& node) { found = found || node->buffer == target->buffer; });
    return found;
}

}  // namespace

Array::Array() : Array(empty(Type::f32)) {}

Array::Array(std::shared_ptr<Node> node) : node_(std::move(node)) {
    node_->handles.fetch_add(1, std::memory_order_relaxed);
}

Array::Array(const Array& other) : Array(other.node_) {}

Array& Array::operator=(Array other) noexcept {
    tookLock_ = other.tookLock_ || (tookLock_ && node_ == other.node_);
    node_.swap(other.node_);
    return *this;
}

Array::~Array() {
    if (node_) node_->handles.fetch_sub(1, std::memory_order_relaxed);
}

Array Array::empty(Type type, const Dims& dims) {
    auto node = std::make_shared<Node>(nullptr, type, dims);
    node->layout = Layout::dense(dims);
    return Array(std::move(node));
}

Array Array::allocate(Device& device, Type type, const Dims& dims) {
    if (dims.elements() == 0) return empty(type, dims);
    return stored(type, dims, std::make_shared<Buffer>(device, type, dims.elements()));
}

Array Array::copyOf(Device& device, Type type, const Dims& dims, const void* elements, Transfer transfer) {
    Array array = allocate(device, type, dims);
    if (!array.isEmpty()) device.queue().copy(array.storage().data(), elements, array.bytes(), transfer);
    return array;
}

Array Array::adopt(Device& device, Type type, const Dims& dims, void* elements) {
    if (dims.elements() == 0) return empty(type, dims);
    checkAligned(elements, type, "data");
    const auto buffer = std::make_shared<Buffer>(device, dims.elements() * sizeOf(type), elements);
    Array adopted = stored(type, dims, buffer);
    if (device.pool().isLocked(elements)) buffer->locker = adopted.node_.get();
    return adopted;
}

Array Array::laidOut(const Array& memory, const Dims& dims, const Layout& layout) {
    return Array(succeed(memory.node_, dims, layout));
}

Type Array::type() const { return node_->type; }
const Dims& Array::dims() const {
    if (node_->device == nullptr) node_->wasMeasured.store(true, std::memory_order_relaxed);
    return node_->dims;
}
Device* Array::device() const { return node_->device; }

std::optional<Scalar> Array::constant() const {
    const std::scoped_lock lock(graphMutex());
    if (!node_->isPending() || node_->expression->form != Form::scalar) return std::nullopt;
    Recorder::noteUse(*node_);
    return node_->expression->scalars[0];
}

void Array::evaluate() const { core::evaluate(Nodes{node_}); }

Storage Array::storage(Use use) const {
    if (isEmpty()) return {nullptr, node_->layout};
    evaluate();
    std::unique_lock lock(graphMutex());
    Recorder::noteUse(*node_);
    if (Recorder* recorder = Recorder::active()) recorder->retain(node_->buffer);
    Storage storage{{node_->buffer, node_->first()}, node_->layout};
    Buffer& buffer = *node_->buffer;
    lock.unlock();
    buffer.noteUse(use);
    return storage;
}

Array::Placement Array::placement() const {
    std::unique_lock lock(graphMutex());
    if (isPendingView(*node_)) {
        lock.unlock();
        evaluate();
        lock.lock();
    }
    if (!node_->buffer) return {Layout::dense(dims()), true};
    return {node_->layout, node_->buffer->owner.lock() == node_};
}

Array Array::contiguous() const { return storage().layout.isContiguous(dims()) ? *this : copy(); }

Array Array::copy() const {
    if (isEmpty()) return *this;
    const Space space = Space::of(dims());
    Array copied = graph::rearrange(*this, dims(), space, space.denseMap());
    copied.evaluate();
    return copied;
}

void Array::copyToHost(void* elements) const {
    if (isEmpty()) return;
    device()->queue().copy(elements, contiguous().storage().data(), bytes(), Transfer::toHost);
}

bool Array::takeMemory() {
    if (tookLock_ && node_.use_count() > 1 && isLocked()) {
        const Layout layout = storage().layout;
        *this = Array(succeed(node_, dims(), layout));
        tookLock_ = true;
    }
    return takeBuffer(node_);
}

Storage Array::makeWritable() {
    evaluate();
    if (!isEmpty() && !(isDenseInPlace(*node_) && takeMemory())) *this = copy();
    return storage(Use::write);
}

Storage Array::makeWritable(std::initializer_list<Array> sources) {
    evaluate();
    for (const Array& source : sources) {
        if (reads(source.node_, node_)) source.evaluate();
    }
    return makeWritable();
}

void Array::assign(const Layout& region, const Array& value) {
    if (value.type() != type())
        fail(Status::internal, "cannot store ", value.type(), " in an array of ", type());
    const Array source = apartFrom(*this, value);
    if (isSharedWithStrides() && takeMemory()) {
        const Storage memory = storage(Use::write);
        const Composition inMemory = compose(Space::of(source.dims()), IndexMap::of(region),
                                             Space::of(dims()), IndexMap::of({0, memory.layout.strides}));
        if (const auto* map = std::get_if<IndexMap>(&inMemory))
            return storeInto(memory.data(), *map, source.node_);
    }
    update([&](Array& dense) {
        storeInto(dense.makeWritable({source}).data(), IndexMap::of(region), source.node_);
    });
}

bool Array::isSharedWithStrides() const {
    const std::scoped_lock lock(graphMutex());
    return isWhatOthersShare(*node_) && !node_->layout.isContiguous(node_->dims) &&
           !mayRepeatElements(node_->dims, node_->layout.strides);
}

void Array::update(const std::function<void(Array&)>& change) {
    if (!isSharedWithStrides() || !takeMemory()) return change(*this);
    Array dense = copy();
    change(dense);
    const Storage memory = storage(Use::write);
    storeInto(memory.data(), IndexMap::of({0, memory.layout.strides}), dense.node_);
}

void Array::lock() const {
    Recorder::forbid("locks an array, or takes its address; launch kernels through kiln::CudaKernel");
    evaluate();
    if (const BufferPtr buffer = bufferOf(*node_)) {
        buffer->noteUse(Use::write);
        if (!buffer->isBorrowed()) buffer->device.pool().lock(buffer->data);
        buffer->locker = node_.get();
        tookLock_ = true;
    }
}

void Array::unlock() const {
    if (const BufferPtr buffer = bufferOf(*node_)) {
        // The user's own work on it has been queued by now.
        if (buffer->locker != nullptr) buffer->noteUse(Use::write);
        if (!buffer->isBorrowed()) buffer->device.pool().unlock(buffer->data);
        if (!buffer->isShared()) buffer->locker = nullptr;
    }
}

bool Array::isLocked() const {
    const BufferPtr buffer = bufferOf(*node_);
    return buffer && buffer->isLocked();
}

bool Array::hasKnownAddress() const {
    const BufferPtr buffer = bufferOf(*node_);
    return (buffer && buffer->wasAdopted) || isLocked();
}

bool Array::isReadOnly() const {
    const BufferPtr buffer = bufferOf(*node_);
    return buffer && buffer->isReadOnly;
}

void* Array::expose() {
    if (node_->handles > 1) tookLock_ = false;
    void* elements = makeWritable().data();
    lock();
    return elements;
}

std::size_t Array::allocatedBytes() const {
    const BufferPtr buffer = bufferUnder(*node_);
    if (!buffer) return 0;
    return buffer->isBorrowed() ? buffer->bytes : buffer->device.pool().sizeOf(buffer->data);
}

int Array::bufferUses() const {
    const std::scoped_lock lock(graphMutex());
    if (node_->isPending()) return node_->expression->reserved ? static_cast<int>(node_.use_count()) : 0;
    if (!node_->buffer) return 0;
    auto uses = node_.use_count();
    for (const NodePtr& sharer : sharersOf(node_)) uses += sharer.use_count() - 1;
    return static_cast<int>(uses);
}

void checkAligned(const void* elements, Type type, const char* argument) {
    if (reinterpret_cast<std::uintptr_t>(elements) % sizeOf(type) != 0)
        fail(Status::argument, argument, " is not aligned to the ", sizeOf(type), " bytes that ", type,
             " needs");
}

void evaluate(std::span<const Array> arrays) {
    Nodes nodes;
    for (const Array& array : arrays) nodes.push_back(array.node());
    evaluate(nodes);
}

void evaluateForUser(std::span<const Array> arrays) {
    evaluate(arrays);
    for (const Array& array : arrays) {
        if (Device* device = array.device()) device->streams().checkpoint();
    }
}

}  // namespace kiln::core
