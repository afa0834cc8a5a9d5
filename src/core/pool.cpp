#include "core/pool.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "core/graph_mutex.hpp"
#include "core/manager.hpp"
#include "core/trace.hpp"

namespace kiln::core {
namespace {

void addUser(Stints& users, const StintPtr& user) {
    if (std::ranges::count(users, user) > 0) return;
    users.erase(std::remove_if(users.begin(), users.end(), std::mem_fn(&Stint::isDone)), users.end());
    users.push_back(user);
}

}  // namespace

Pool::Pool(Device& device, MemoryKind kind, std::size_t idleLimit)
    : device_(device),
      kind_(kind),
      idleLimit_(environmentFlag("AF_MEM_DEBUG") ? 0 : idleLimit),
      mostIdleBlocks_(environmentCount("AF_MAX_BUFFERS").value_or(std::numeric_limits<int>::max())) {}

void* Pool::allocate(const Demand& demand) {
    const std::size_t bytes = demand.bytes();
    if (bytes == 0) return nullptr;
    const std::shared_ptr<Tenure> managed = tenure();
    const bool canRound = bytes <= std::numeric_limits<std::size_t>::max() / 4;
    Block block{.bytes = bytes, .holders = demand.isForUser ? 0 : 1, .locked = demand.isForUser};
    if (demand.isForUser) noteUser(block);
    if (managed && canRound) block.loan = managed->manager().lend(device_, demand);

    const std::scoped_lock lock(mutex_);
    if (void* lent = block.loan ? block.loan->data() : nullptr) return record(lent, std::move(block));
    if (managed || !canRound) failToAllocate(bytes);

    block.bytes = (bytes + step_ - 1) / step_ * step_;
    void* address = reuse(block.bytes);
    if (address == nullptr) address = allocateNative(block.bytes);
    if (address == nullptr) {
        trimIdle(0);
        address = allocateNative(block.bytes);
    }
    if (address == nullptr) failToAllocate(bytes);
    return record(address, std::move(block));
}

void Pool::adopt(void* block, std::size_t bytes) {
    Lock lock(mutex_);
    checkAdoptable(block, bytes);
    if (const auto entry = used_.find(block); entry != used_.end()) {
        // The user's own allocation passes to the array.
        if (entry->second.holders++ == 0 && !entry->second.adopted) entry->second.locked = false;
        return settle(entry, lock);
    }
    lock.unlock();
    const std::shared_ptr<Tenure> managed = tenure();
    const std::shared_ptr<Loan> loan = managed ? managed->manager().recognize(device_, block) : nullptr;
    const std::scoped_lock again(mutex_);
    record(block, {.bytes = bytes, .adopted = true, .loan = loan});
}

void Pool::release(void* block, const Stints& users) {
    Lock lock(mutex_);
    const auto entry = used_.find(block);
    if (entry == used_.end()) return;
    --entry->second.holders;
    for (const StintPtr& user : users) addUser(entry->second.users, user);
    settle(entry, lock);
}

void Pool::lock(void* block) {
    Lock lock(mutex_);
    if (const std::shared_ptr<Loan> loan = used_.at(block).loan) {
        // First, since it may refuse.
        lock.unlock();
        loan->lock();
        lock.lock();
    }
    used_.at(block).locked = true;
}

bool Pool::unlock(void* block) {
    Lock lock(mutex_);
    const auto entry = used_.find(block);
    if (entry == used_.end()) return false;
    entry->second.locked = false;
    noteUser(entry->second);
    settle(entry, lock);
    return true;
}

bool Pool::isLocked(void* block) const {
    const std::scoped_lock lock(mutex_);
    const auto entry = used_.find(block);
    return entry != used_.end() && entry->second.locked;
}

std::size_t Pool::sizeOf(void* block) const {
    Lock lock(mutex_);
    const Block state = used_.at(block);
    lock.unlock();
    return state.loan ? std::max(state.bytes, state.loan->size()) : state.bytes;
}

void Pool::releaseIdle() {
    if (const std::shared_ptr<Tenure> managed = tenure()) managed->manager().cleanUp(device_);
    const std::scoped_lock lock(mutex_);
    trimIdle(0);
    peakBytes_ = usedBytes_;
}

Pool::Usage Pool::usage() const {
    const std::scoped_lock lock(mutex_);
    return {usedBytes_ + idleBytes_, used_.size() + idleByAge_.size(), usedBytes_, used_.size()};
}

std::size_t Pool::step() const {
    checkHasStep();
    const std::scoped_lock lock(mutex_);
    return step_;
}

void Pool::setStep(std::size_t bytes) {
    checkHasStep();
    constexpr std::size_t largest = std::size_t{1} << 40U;
    if (bytes == 0 || bytes > largest)
        fail(Status::argument, "the step is ", bytes, " bytes, not 1 to ", largest);
    const std::scoped_lock lock(mutex_);
    step_ = bytes;
}

std::shared_ptr<Tenure> Pool::tenure() const {
    if (!isManaged_) return nullptr;  // Every operation asks.
    const std::scoped_lock lock(mutex_);
    return tenure_;
}

void Pool::setTenure(std::shared_ptr<Tenure> tenure) {
    const std::scoped_lock lock(mutex_);
    tenure_.swap(tenure);  // The old one ends after the lock.
    isManaged_ = tenure_ != nullptr;
    if (isManaged_) trimIdle(0);
}

void* Pool::allocateNative(std::size_t bytes) const {
    ++device_.counters().allocations;
    Queue& queue = device_.ownQueue();
    void* block = kind_ == MemoryKind::pinned ? queue.allocatePinned(bytes) : queue.allocate(bytes);
    trace(Topic::mem, "allocated ", bytes, " bytes at ", block);
    return block;
}

void Pool::freeNative(void* block) const {
    Queue& queue = device_.ownQueue();
    kind_ == MemoryKind::pinned ? queue.freePinned(block) : queue.free(block);
    trace(Topic::mem, "freed ", block);
}

void Pool::failToAllocate(std::size_t bytes) const {
    fail(Status::noMemory, "out of memory: cannot allocate ", bytes, " bytes, with ", usedBytes_, " in use");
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

void Pool::checkHasStep() const {
    if (isManaged_) fail(Status::notSupported, "there is no step size while a memory manager is set");
}

/// Users queue their own work on the stream that is current when they take a block, or when they let it go.
void Pool::noteUser(Block& block) const {
    if (const StintPtr stint = device_.streams().stint()) addUser(block.users, stint);
}

// The newest block of the size is the likeliest to be in a cache.
void* Pool::reuse(std::size_t bytes) {
    const Stream& stream = device_.streams().current();
    const auto isOutOfTheWay = [&](const StintPtr& user) { return user->isOn(stream) || user->isDone(); };
    auto entry = idleBySize_.upper_bound(bytes);
    do {
        if (entry == idleBySize_.begin() || (--entry)->first != bytes) return nullptr;
    } while (!std::ranges::all_of(entry->second->users, isOutOfTheWay));
    void* block = entry->second->block;
    idleByAge_.erase(entry->second);
    idleBySize_.erase(entry);
    idleBytes_ -= bytes;
    return block;
}

void* Pool::record(void* address, Block block) {
    Block& entry = used_.try_emplace(address, Block{.bytes = 0, .holders = 0}).first->second;
    if (entry.loan && entry.holders > 0)
        fail(Status::runtime, "the memory manager has freed or reused a block that an array still holds");
    // A locked block that its user freed behind the pool's back has left its address here, and its array may
    // yet release it.
    block.holders += entry.holders;
    usedBytes_ += block.bytes - entry.bytes;
    peakBytes_ = std::max(peakBytes_, usedBytes_);
    entry = std::move(block);
    return address;
}

/// Follows up a change in a block's holders or lock.
void Pool::settle(Blocks::iterator block, Lock& lock) {
    const std::shared_ptr<Loan> loan = block->second.loan;
    const Loan::Use use{block->second.holders > 0, block->second.locked};
    const Stints users = loan ? std::exchange(block->second.users, {}) : Stints{};
    if (!use.byArrays && !use.byUser) retire(block);
    lock.unlock();
    if (loan) graphMutex().whenReleased([loan, use, users] { loan->report(use, users); });
}

void Pool::retire(Blocks::iterator block) {
    void* const address = block->first;
    Block state = std::move(block->second);
    used_.erase(block);
    usedBytes_ -= state.bytes;
    if (state.loan) return;
    // An adopted block may be less aligned than the pool promises, and a manager has no use for idle ones.
    if (state.adopted || tenure_) return freeNative(address);

    const auto idle = idleByAge_.insert(idleByAge_.end(), {address, state.bytes, std::move(state.users), {}});
    idle->bySize = idleBySize_.emplace(state.bytes, idle);
    idleBytes_ += state.bytes;
    // An array that keeps growing never asks for the same size twice, and would fill any fixed limit.
    constexpr std::size_t alwaysAllowed = std::size_t{256} << 20U;
    trimIdle(std::min(idleLimit_, std::max(alwaysAllowed, 2 * peakBytes_)));
}

void Pool::trimIdle(std::size_t limit) {
    while (idleBytes_ > limit || idleByAge_.size() > mostIdleBlocks_) {
        const Idle& oldest = idleByAge_.front();
        freeNative(oldest.block);
        idleBytes_ -= oldest.bytes;
        idleBySize_.erase(oldest.bySize);
        idleByAge_.pop_front();
    }
}

}  // namespace kiln::core
