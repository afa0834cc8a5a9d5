// Notes what one thread queues on a device, so that it can be queued again. The work also runs, so every
// array keeps a true value whatever becomes of the recording.
#pragma once

#include <map>
#include <unordered_map>

#include "core/library.hpp"
#include "core/node.hpp"

namespace kiln::core {

/// Where a recorded call finds its memory. It names each address through here.
class Addresses {
public:
    virtual ~Addresses() = default;

    virtual void* find(const void* address, bool isWritten) = 0;

    template <class T>
    T* read(T* address) {
        return address ? static_cast<T*>(find(address, false)) : nullptr;
    }
    template <class T>
    T* written(T* address) {
        return address ? static_cast<T*>(find(address, true)) : nullptr;
    }
    Matrices read(Matrices matrices) { return matrices.data = read(matrices.data), matrices; }
    Matrices written(Matrices matrices) { return matrices.data = written(matrices.data), matrices; }
};

struct RecordedCall {
    std::function<void(Executor&, Addresses&)> run;
    /// As in Command.
    std::vector<std::size_t> after;
};

struct Recording {
    std::vector<RecordedCall> calls;
    std::uint64_t launches = 0;
    /// All that the calls read or write, by address.
    std::map<const void*, BufferPtr> memory;
};

/// While one exists, it is its thread's queue for the device.
class Recorder final : public Queue {
public:
    explicit Recorder(Device& device);
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    ~Recorder() override;

    static Recorder* active() { return current; }
    /// The same, for work on `device`, which it refuses unless that is its own.
    static Recorder* activeFor(const Device& device) {
        if (current != nullptr && &current->device_ != &device) current->refuse("uses another device");
        return current;
    }

    /// Lets work go unrecorded while it exists.
    class Pause {
    public:
        explicit Pause(bool applies = true) : paused_(applies ? std::exchange(current, nullptr) : nullptr) {}
        Pause(const Pause&) = delete;
        Pause& operator=(const Pause&) = delete;
        ~Pause() { current = paused_ ? paused_ : current; }

    private:
        Recorder* paused_;
    };

    // These two need the graph's mutex.

    /// Whether this thread is recording, and the node is from elsewhere. A step takes its value as given.
    static bool isGiven(const Node& node) { return current != nullptr && node.recorder != current; }
    /// The node's value is about to be computed or read.
    static void noteUse(const Node& node) {
        if (node.recorder != nullptr && node.recorder != current) node.recorder->wasBypassed_ = true;
    }

    /// Throws Status::notSupported if this thread is recording. `what` follows "it".
    static void forbid(const char* what);

    Device& device() const { return device_; }
    void noteNode(const NodePtr& node);
    /// Work that is queued from now on may use it.
    void retain(const BufferPtr& buffer);

    /// Memory for an array of the step. The recording keeps it.
    void* takeBlock(Index count, std::size_t elementSize);
    void giveBack(void* block);
    /// The same, but for that array alone.
    BufferPtr reserveBlock(Index count, std::size_t elementSize);
    /// From now on no block is larger than was asked for.
    void takeOnlyExactBlocks() { isExact_ = true; }
    /// Null unless it is one of these blocks.
    BufferPtr ownBlockAt(void* address) const;
    bool hasWritten(void* block) const { return blocks_.at(block).writer.has_value(); }

    /// Runs the call, and keeps it. Those that share a library's state stay in order.
    void record(std::function<void(Executor&, Addresses&)> call, bool usesLibraryState = false);
    /// Throws if something was refused, even if the step caught that, or if a handle still holds one of its
    /// results.
    Recording finish();

    void* allocate(std::size_t bytes) override { return device_.ownQueue().allocate(bytes); }
    void free(void* block) override { device_.ownQueue().free(block); }
    void* allocatePinned(std::size_t bytes) override { return device_.ownQueue().allocatePinned(bytes); }
    void freePinned(void* block) override { device_.ownQueue().freePinned(block); }
    void copy(void* to, const void* from, std::size_t bytes, Transfer transfer) override;
    void run(const Kernel& kernel) override;
    Library& library() override { return *library_; }
    void wait() override { device_.ownQueue().wait(); }
    std::unique_ptr<Marker> mark() override;
    void waitFor(const Marker& marker) override;
    void* nativeHandle() override;
    void makeCurrent() override { device_.ownQueue().makeCurrent(); }

    [[noreturn]] void refuse(const std::string& what);

private:
    class Witness;

    /// Of the step's own memory: the call that last wrote it, and those that have read it since.
    struct Block {
        bool isReserved = false;
        std::optional<std::size_t> writer{};
        std::vector<std::size_t> readers{};
    };

    static inline thread_local Recorder* current = nullptr;

    Device& device_;
    std::unique_ptr<Library> library_;
    Recording recording_;
    WeakList<Node> nodes_;
    std::atomic<bool> wasBypassed_ = false;
    std::unordered_map<void*, Block> blocks_;
    Block libraryState_;
    std::size_t ownBytes_ = 0;
    /// By size, oldest first.
    std::multimap<std::size_t, void*> spare_;
    bool isExact_ = false;
    std::exception_ptr refusal_;
};

}  // namespace kiln::core
