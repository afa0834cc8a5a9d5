#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>

#include "core/device.hpp"
#include "core/shape.hpp"
#include "core/type.hpp"

namespace kiln::core {

struct Node;

/// An evaluated array's memory. Holding this keeps the memory from being reused or written in place.
struct Storage {
    std::shared_ptr<void> first;  // the element at coordinates 0; null when the array is empty
    Layout layout;                // the offset is that of `first` in its buffer

    void* data() const { return first.get(); }
};

/// A handle on a value, pending or stored. Copies share the value, and no write to one shows in another,
/// short of a user's write through the pointer of a locked array.
class Array {
public:
    /// f32, 0x1x1x1.
    Array();
    explicit Array(std::shared_ptr<Node> node);
    Array(const Array& other);
    Array(Array&& other) noexcept = default;
    Array& operator=(Array other) noexcept;
    ~Array();

    /// Belongs to no device, and starts none.
    static Array empty(Type type, const Dims& dims = Dims(0));
    /// Dense and uninitialised; empty if `dims` is. Fill it through `storage()` before anything reads it.
    static Array allocate(Device& device, Type type, const Dims& dims);
    /// Copies dense elements from the host or from the device's own memory.
    static Array copyOf(Device& device, Type type, const Dims& dims, const void* elements, Transfer transfer);
    /// Takes over dense device memory, which Kiln then frees.
    static Array adopt(Device& device, Type type, const Dims& dims, void* elements);
    /// Takes over the buffer of a stored array, and reads it through any layout that stays inside it.
    static Array laidOut(const Array& memory, const Dims& dims, const Layout& layout);

    Type type() const;
    const Dims& dims() const;
    Index elements() const { return dims().elements(); }
    std::size_t bytes() const { return static_cast<std::size_t>(elements()) * sizeOf(type()); }
    bool isEmpty() const { return elements() == 0; }
    /// Null when the array is empty.
    Device* device() const;
    const std::shared_ptr<Node>& node() const { return node_; }
    /// The value of all its elements, if it is a constant that has not been stored.
    std::optional<Scalar> constant() const;

    void evaluate() const;
    /// Evaluates. The strides may be anything, negative included.
    Storage storage(Use use = Use::read) const;
    struct Placement {
        Layout layout;
        /// The memory was allocated for this array.
        bool isOwner;
    };
    /// How it lies in memory, or will. Evaluates only a slice or a reshape.
    Placement placement() const;
    /// This array if it is stored without gaps, else a copy that is. Evaluated.
    Array contiguous() const;
    /// An evaluated, dense array in memory that nothing else reads, so it may be overwritten.
    Array copy() const;
    /// Waits for the elements, and writes them densely.
    void copyToHost(void* elements) const;

    /// Evaluates, and moves this handle to a dense copy if anything else could see a write. A handle that
    /// locked dense memory stays there, and the others move.
    Storage makeWritable();
    /// The same, after storing those of `sources` that read this array, so that they keep its old values.
    Storage makeWritable(std::initializer_list<Array> sources);
    /// Overwrites the elements that `region` picks, in dense positions, with `value`, of the same type.
    void assign(const Layout& region, const Array& value);
    /// It lies in memory that another library shares, and which `makeWritable` would leave for its strides.
    bool isSharedWithStrides() const;
    /// Calls `change` on this array, or on a dense copy that then goes back into such memory.
    void update(const std::function<void(Array&)>& change);

    /// While locked, the buffer keeps its address and outlives its handles, and work that reads it runs at
    /// once.
    void lock() const;
    void unlock() const;
    /// Memory that another library shares counts as locked.
    bool isLocked() const;
    /// It is locked, or lies in memory that its user has handed over.
    bool hasKnownAddress() const;
    /// It lies in another library's memory, which Kiln must not write.
    bool isReadOnly() const;
    /// Gives dense memory that nothing else reads, and locks it. Of two handles on one value, this one moves.
    void* expose();

    /// The size of the buffer that this array lies in or has reserved, else 0. Does not evaluate.
    std::size_t allocatedBytes() const;
    /// How many handles and pending results use that buffer. Does not evaluate.
    int bufferUses() const;

    /// Makes this the handle that stays in its shared memory when it is written.
    void claimAddress() const { tookLock_ = true; }

private:
    /// Tries to leave this handle, which is stored, alone in its memory.
    bool takeMemory();

    std::shared_ptr<Node> node_;
    /// Its user may hold the address. Copies of the handle share the memory, but not this claim on it.
    mutable bool tookLock_ = false;
};

/// Throws Status::argument for a user's pointer on which a GPU would fault, and stay unusable.
void checkAligned(const void* elements, Type type, const char* argument);

/// Evaluates arrays together, so that those of one shape share a kernel and their common work.
void evaluate(std::span<const Array> arrays);
/// The same, between operations: another stream that needs them will wait for no later work.
void evaluateForUser(std::span<const Array> arrays);

/// Evaluates the reductions and draws that live arrays have pending on a device.
void queueDeferred(Device& device);
/// The same, and waits for all of the device's streams.
void finish(Device& device);

/// While one exists, this thread's reductions and draws are queued at the call, so that timing them is true.
class EagerScope {
public:
    EagerScope();
    EagerScope(const EagerScope&) = delete;
    EagerScope& operator=(const EagerScope&) = delete;
    ~EagerScope();

    static bool isActive();
};

}  // namespace kiln::core
