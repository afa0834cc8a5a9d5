#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <memory_resource>
#include <mutex>

#include "core/uses.hpp"

namespace kiln::core {

class Device;
class Loan;
class Tenure;

enum class MemoryKind { device, pinned };

/// All the memory of one kind that a device has given out. It comes from the user's manager while one is set.
/// Otherwise freed blocks are kept for reuse, so that steady state never asks the system for memory. A stream
/// can reuse its own at once, and another's when that has finished with them.
class Pool {
public:
    struct Usage {
        std::size_t allocatedBytes = 0;  // in use or idle
        std::size_t allocatedBlocks = 0;
        std::size_t usedBytes = 0;
        std::size_t usedBlocks = 0;
    };

    /// What a block is wanted for.
    struct Demand {
        std::size_t count;
        std::size_t elementSize = 1;
        std::size_t alignment = elementSize;
        /// Memory for the user alone: locked, and already released.
        bool isForUser = false;

        std::size_t bytes() const { return count * elementSize; }
    };

    Pool(Device& device, MemoryKind kind, std::size_t idleLimit);

    /// Null for no bytes. Throws Status::noMemory once freeing the idle blocks has not helped.
    void* allocate(const Demand& demand);
    void* allocate(std::size_t count, std::size_t elementSize = 1) {
        return allocate(Demand{count, elementSize});
    }
    /// Takes over a block that its user got from the device, the manager or `allocate`. Refuses a part of a
    /// block, and more than a block.
    void adopt(void* block, std::size_t bytes);
    /// `users` may still be at work on it.
    void release(void* block, const Stints& users);

    /// A block that the user has locked stays in use, whether released or not, until it is unlocked.
    void lock(void* block);
    /// False if the pool does not know the block.
    bool unlock(void* block);
    bool isLocked(void* block) const;
    /// The rounded size of a block in use.
    std::size_t sizeOf(void* block) const;

    void releaseIdle();
    Usage usage() const;
    std::size_t step() const;
    void setStep(std::size_t bytes);

    /// Null unless a manager is set.
    std::shared_ptr<Tenure> tenure() const;
    void setTenure(std::shared_ptr<Tenure> tenure);

    /// Straight from the device, with no record kept. Null on failure.
    void* allocateNative(std::size_t bytes) const;
    void freeNative(void* block) const;

private:
    struct Block {
        std::size_t bytes;
        int holders = 1;
        bool locked = false;
        bool adopted = false;
        /// Set if it is a manager's.
        std::shared_ptr<Loan> loan{};
        Stints users{};
    };
    struct Idle {
        void* block;
        std::size_t bytes;
        Stints users;
        std::pmr::multimap<std::size_t, std::pmr::list<Idle>::iterator>::iterator bySize;
    };
    using Blocks = std::pmr::map<void*, Block>;
    using Lock = std::unique_lock<std::mutex>;

    [[noreturn]] void failToAllocate(std::size_t bytes) const;
    void checkAdoptable(void* block, std::size_t bytes) const;
    void checkHasStep() const;
    void noteUser(Block& block) const;
    void* reuse(std::size_t bytes);
    void* record(void* address, Block block);
    void settle(Blocks::iterator block, Lock& lock);
    void retire(Blocks::iterator block);
    void trimIdle(std::size_t limit);

    Device& device_;
    MemoryKind kind_;
    std::size_t idleLimit_;
    std::size_t mostIdleBlocks_;
    /// Never held while a manager is called.
    mutable std::mutex mutex_;
    std::shared_ptr<Tenure> tenure_;
    std::atomic<bool> isManaged_ = false;
    std::size_t step_ = 1024;
    /// So that reusing a block asks the system for no memory either.
    std::pmr::unsynchronized_pool_resource records_;
    Blocks used_{&records_};
    std::size_t usedBytes_ = 0;
    std::size_t peakBytes_ = 0;
    std::pmr::list<Idle> idleByAge_{&records_};
    std::pmr::multimap<std::size_t, std::pmr::list<Idle>::iterator> idleBySize_{&records_};
    std::size_t idleBytes_ = 0;
};

}  // namespace kiln::core
