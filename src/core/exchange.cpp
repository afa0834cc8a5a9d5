#include "core/exchange.hpp"

#include "core/recorder.hpp"
#include "core/write_through.hpp"

namespace kiln::core {
namespace {

/// PyTorch, for one, takes no negative stride, and a borrower may write to each element.
bool suitsBorrowers(const Array& array) {
    const Strides strides = array.storage().layout.strides;
    const std::scoped_lock lock(graphMutex());
    const Buffer& buffer = *array.node()->buffer;
    if (buffer.isBorrowed() && buffer.owner.lock() == array.node()) return true;
    for (int axis = 0; axis < maxDims; ++axis) {
        if (strides[axis] < 0 && array.dims()[axis] > 1) return false;
    }
    return !buffer.belongsToStep && (!buffer.isFrozen || buffer.isReadOnly) &&
           !mayRepeatElements(array.dims(), strides);
}

}  // namespace

Array borrow(Device& device, Type type, const Dims& dims, const Layout& layout, Offer offer) {
    Recorder::forbid("takes another library's memory; do that before the step");
    Queue& queue = device.queue();
    queue.orderNative(offer.stream, queue.nativeHandle());

    const NodePtr node = newNode(device, type, dims);
    const auto buffer = std::make_shared<Buffer>(device, offer.bytes, offer.block, std::move(offer.giveBack));
    buffer->lenderMayWrite = offer.lenderMayWrite;
    buffer->isReadOnly = offer.isReadOnly;
    if (offer.lenderMayWrite) buffer->locker = node.get();
    buffer->noteUse(Use::write);
    std::ignore = publish(node, buffer);  // No other thread can see either yet.
    node->layout = layout;

    Array borrowed(node);
    borrowed.claimAddress();
    return borrowed;
}

Array frozen(Array array) {
    array.evaluate();
    const std::scoped_lock lock(graphMutex());
    if (const BufferPtr& buffer = array.node()->buffer) buffer->isFrozen = true;
    return array;
}

Lease::Lease(const Array& array, void* stream) : stream_(stream) {
    Recorder::forbid("hands an array's memory to another library");
    isCopy_ = !suitsBorrowers(array);
    const Array lent = isCopy_ ? array.copy() : array;
    const bool mayBeWritten = !lent.isReadOnly();
    if (mayBeWritten) releaseFromReaders(*lent.node());

    const Storage storage = lent.storage(mayBeWritten ? Use::write : Use::read);
    data_ = storage.data();
    strides_ = storage.layout.strides;
    Queue& queue = lent.device()->queue();
    queue.orderNative(queue.nativeHandle(), stream);

    const std::scoped_lock lock(graphMutex());
    buffer_ = lent.node()->buffer;
    ++buffer_->borrowers;
    if (mayBeWritten && buffer_->locker == nullptr) buffer_->locker = lent.node().get();
    if (buffer_->locker == array.node().get()) array.claimAddress();
}

Lease::~Lease() {
    // The borrower's work may still be queued.
    quietly([&] {
        Queue& queue = buffer_->device.streams().current().queue();
        queue.orderNative(stream_, queue.nativeHandle());
        buffer_->noteUse(buffer_->isReadOnly ? Use::read : Use::write);
    });
    const bool isLockedByUser = !buffer_->isBorrowed() && buffer_->device.pool().isLocked(buffer_->data);
    const std::scoped_lock lock(graphMutex());
    --buffer_->borrowers;
    if (!buffer_->isShared() && !isLockedByUser) buffer_->locker = nullptr;
    buffer_.reset();
}

bool Lease::isReadOnly() const { return buffer_->isReadOnly; }

}  // namespace kiln::core
