#include "core/pool.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/error.hpp"

namespace kiln::core {

void* Pool::allocate(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    const std::scoped_lock lock(mutex_);
    const bool canRound = bytes <= std::numeric_limits<std::size_t>::max() / 2;
    const std::size_t rounded = canRound ? (bytes + step_ - 1) / step_ * step_ : bytes;
    void* block = reuse(rounded);
    if (block == nullptr && canRound) block = source_.allocate(rounded);
    if (block == nullptr && canRound) {
        trimIdle(0);
        block = source_.allocate(rounded);
    }
    if (block == nullptr) {
        fail(Status::noMemory, "out of memory: cannot allocate ", bytes, " bytes, with ", usedBytes_,
             " in use");
    }
    // A user who locked an adopted block and then freed it has left its address here.
    if (const auto stale = used_.find(block); stale != used_.end()) usedBytes_ -= stale->second.bytes;
    used_.insert_or_assign(block, Block{rounded});
    usedBytes_ += rounded;
    peakBytes_ = std::max(peakBytes_, usedBytes_);
    return block;
}

void Pool::adopt(void* block, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    checkAdoptable(block, bytes);
    const auto [entry, isNew] = used_.try_emplace(block, Block{.bytes = bytes, .adopted = true});
    if (isNew) {
        usedBytes_ += bytes;
    } else if (entry->second.holders++ == 0 && !entry->second.adopted) {
        entry->second.locked = false;  // The user's own allocation passes to the array.
    }
}

void Pool::release(void* block) {
    const std::scoped_lock lock(mutex_);
    const auto entry = used_.find(block);
    if (entry == used_.end()) return;
    --entry->second.holders;
    retireIfFree(entry);
}

void Pool::lock(void* block) {
    const std::scoped_lock lock(mutex_);
    used_.at(block).locked = true;
}

void* Pool::allocateLocked(std::size_t bytes) {
    void* block = allocate(bytes);
    if (block == nullptr) return nullptr;
    lock(block);
    release(block);
    return block;
}

bool Pool::unlock(void* block) {
    const std::scoped_lock lock(mutex_);
    const auto entry = used_.find(block);
    if (entry == used_.end()) return false;
    entry->second.locked = false;
    retireIfFree(entry);
    return true;
}

bool Pool::isLocked(void* block) const {
    const std::scoped_lock lock(mutex_);
    const auto entry = used_.find(block);
    return entry != used_.end() && entry->second.locked;
}

std::size_t Pool::sizeOf(void* block) const {
    const std::scoped_lock lock(mutex_);
    return used_.at(block).bytes;
}

void Pool::releaseIdle() {
    const std::scoped_lock lock(mutex_);
    trimIdle(0);
}

Pool::Usage Pool::usage() const {
    const std::scoped_lock lock(mutex_);
    return {usedBytes_ + idleBytes_, used_.size() + idleByAge_.size(), usedBytes_, used_.size()};
}

std::size_t Pool::step() const {
    const std::scoped_lock lock(mutex_);
    return step_;
}

void Pool::setStep(std::size_t bytes) {
    constexpr std::size_t largest = std::size_t{1} << 40U;
    if (bytes == 0 || bytes > largest)
        fail(Status::argument, "the step is ", bytes, " bytes, not 1 to ", largest);
    const std::scoped_lock lock(mutex_);
    step_ = bytes;
}

// What the user adopted and kept locked may have been freed since, so only the pool's own blocks count.
void Pool::checkAdoptable(void* block, std::size_t bytes) const {
    auto below = used_.upper_bound(block);
    if (below == used_.begin() || (--below)->second.adopted) return;
    const std::size_t size = below->second.bytes;
    const auto offset =
        reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(below->first);
    if (offset == 0 && bytes > size) {
        fail(Status::size, "the array needs ", bytes, " bytes, but data is a block of ", size);
    }
    if (offset > 0 && offset < size) {
        fail(Status::argument, "data points ", offset,
             " bytes into a block, but an array can only take over a whole one");
    }
}

// The newest block of the size is the likeliest to be in a cache.
void* Pool::reuse(std::size_t bytes) {
    auto entry = idleBySize_.upper_bound(bytes);
    if (entry == idleBySize_.begin() || (--entry)->first != bytes) return nullptr;
    void* block = entry->second->block;
    idleByAge_.erase(entry->second);
    idleBySize_.erase(entry);
    idleBytes_ -= bytes;
    return block;
}

void Pool::retireIfFree(Blocks::iterator block) {
    const auto [address, state] = *block;
    if (state.holders > 0 || state.locked) return;
    used_.erase(block);
    usedBytes_ -= state.bytes;
    if (state.adopted) return source_.free(address);  // It may be less aligned than the pool promises.

    const auto idle = idleByAge_.insert(idleByAge_.end(), {address, state.bytes, {}});
    idle->bySize = idleBySize_.emplace(state.bytes, idle);
    idleBytes_ += state.bytes;
    // An array that keeps growing never asks for the same size twice, and would fill any fixed limit.
    constexpr std::size_t alwaysAllowed = std::size_t{256} << 20U;
    trimIdle(std::min(idleLimit_, std::max(alwaysAllowed, 2 * peakBytes_)));
}

void Pool::trimIdle(std::size_t limit) {
    while (idleBytes_ > limit) {
        const Idle& oldest = idleByAge_.front();
        source_.free(oldest.block);
        idleBytes_ -= oldest.bytes;
        idleBySize_.erase(oldest.bySize);
        idleByAge_.pop_front();
    }
}

}  // namespace kiln::core
