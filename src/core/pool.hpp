#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <mutex>

namespace kiln::core {

/// Keeps freed blocks for reuse by one queue, so that steady state never asks the system for memory.
class Pool {
public:
    struct Source {
        std::function<void*(std::size_t)> allocate;  // null on failure
        std::function<void(void*)> free;
    };

    struct Usage {
        std::size_t allocatedBytes = 0;  // in use or idle
        std::size_t allocatedBlocks = 0;
        std::size_t usedBytes = 0;
        std::size_t usedBlocks = 0;
    };

    Pool(Source source, std::size_t idleLimit) : source_(std::move(source)), idleLimit_(idleLimit) {}

    /// Null for no bytes. Throws Status::noMemory once freeing the idle blocks has not helped.
    void* allocate(std::size_t bytes);
    /// Takes over a block that its user got from the same source, or from `allocate`. Refuses a part of a
    /// block, and more than a block.
    void adopt(void* block, std::size_t bytes);
    void release(void* block);

    /// A block that the user has locked stays in use, whether released or not, until it is unlocked.
    void lock(void* block);
    /// Memory for the user alone: locked, and already released.
    void* allocateLocked(std::size_t bytes);
    /// False if the pool does not know the block.
    bool unlock(void* block);
    bool isLocked(void* block) const;
    /// The rounded size of a block in use.
    std::size_t sizeOf(void* block) const;

    void releaseIdle();
    Usage usage() const;
    std::size_t step() const;
    void setStep(std::size_t bytes);

private:
    struct Block {
        std::size_t bytes;
        int holders = 1;
        bool locked = false;
        bool adopted = false;
    };
    struct Idle {
        void* block;
        std::size_t bytes;
        std::multimap<std::size_t, std::list<Idle>::iterator>::iterator bySize;
    };
    using Blocks = std::map<void*, Block>;

    void checkAdoptable(void* block, std::size_t bytes) const;
    void* reuse(std::size_t bytes);
    void retireIfFree(Blocks::iterator block);
    void trimIdle(std::size_t limit);

    Source source_;
    std::size_t idleLimit_;
    mutable std::mutex mutex_;
    std::size_t step_ = 1024;
    Blocks used_;
    std::size_t usedBytes_ = 0;
    std::size_t peakBytes_ = 0;
    std::list<Idle> idleByAge_;
    std::multimap<std::size_t, std::list<Idle>::iterator> idleBySize_;
    std::size_t idleBytes_ = 0;
};

}  // namespace kiln::core
