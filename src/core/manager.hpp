// A user's memory manager. af/memory.h states what is promised to it.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "core/device.hpp"

namespace kiln::core {

class Manager : public std::enable_shared_from_this<Manager> {
public:
    /// Each returns 0, or the value of a Status.
    template <class... Parameters>
    using Callback = std::function<int(Parameters...)>;

    struct Callbacks {
        Callback<> initialize;
        Callback<> shutdown;
        Callback<void**, int, unsigned, long long*, unsigned> alloc;
        Callback<void*, int> unlock;
        Callback<std::size_t*, void*> allocated;
        Callback<> signalMemoryCleanup;
        Callback<char*, int> printInfo;
        Callback<void*> userLock;
        Callback<void*> userUnlock;
        Callback<float*> getMemoryPressure;
        Callback<int*, std::size_t> jitTreeExceedsMemoryPressure;
    };

    /// Aligned so that Clang 14 needs no libatomic for it.
    struct alignas(8) Role {
        BackendId backend;
        MemoryKind kind;

        bool operator==(const Role&) const = default;
    };

    template <class Function>
    void setCallback(Function Callbacks::*which, Function function) {
        const std::scoped_lock lock(mutex_);
        callbacks_.*which = std::move(function);
    }

    /// Initializes the manager, unless an earlier tenure still lasts.
    std::shared_ptr<Tenure> appoint(const Role& role);

    /// Null when memory has run out, even after a cleanup.
    std::shared_ptr<Loan> lend(Device& device, const Pool::Demand& demand);
    /// For a block that the user got from the manager directly and has passed to an array, else null.
    std::shared_ptr<Loan> recognize(Device& device, void* block);
    void cleanUp(Device& device);
    /// False if the manager has no way to.
    bool printInfo(Device& device, const char* message);
    bool isUnderPressure(Device& device);
    /// Whether a pending result should let go of inputs of that size.
    bool wantsBack(Device& device, std::size_t bytes);

    // What the manager's own code may ask. These take no lock, since that code may be holding one of its own.
    int activeOrdinal() const;
    void* allocateNative(std::size_t bytes) const;
    void freeNative(void* block) const;
    std::size_t capacity(int ordinal) const;
    std::atomic<float> pressureThreshold = 1;

private:
    friend class Loan;
    friend class Tenure;
    class Turn;

    Role role() const;
    Pool& activePool() const;
    void* ask(const Pool::Demand& demand);
    std::size_t sizeOf(void* block) const;
    void shutDown();

    /// Users' managers are seldom ready for Kiln's worker threads. Recursive, as a callback may call Kiln.
    std::recursive_mutex mutex_;
    Callbacks callbacks_;
    bool isRunning_ = false;
    std::weak_ptr<Tenure> tenure_;
    /// The latest.
    std::atomic<Role> role_ = Role{};
};

/// Shuts a manager down when it ends. Pools hold it while the manager is set, and loans while arrays use
/// them.
class Tenure {
public:
    explicit Tenure(std::shared_ptr<Manager> manager) : manager_(std::move(manager)) {}
    Tenure(const Tenure&) = delete;
    Tenure& operator=(const Tenure&) = delete;
    ~Tenure() { manager_->shutDown(); }

    Manager& manager() const { return *manager_; }

private:
    std::shared_ptr<Manager> manager_;
};

/// A block of a manager's, and what the manager has been told about it.
class Loan {
public:
    struct Use {
        bool byArrays;
        bool byUser;
    };

    /// Needs the manager's mutex.
    Loan(Manager& manager, Device& device, void* block, std::size_t alignment, Use use);

    /// The first aligned address in the block.
    void* data() const { return data_; }
    /// 0 if the manager does not say.
    std::size_t size() const;

    /// The user is locking it. Throws if the manager refuses.
    void lock();
    /// Tells the manager of the uses that have ended. It goes back with the last. `users` may still be at
    /// work.
    void report(Use use, const Stints& users) noexcept;

private:
    std::shared_ptr<Manager> manager_;
    std::shared_ptr<Tenure> tenure_;
    Device& device_;
    void* block_;
    void* data_;
    Use told_;
};

}  // namespace kiln::core
