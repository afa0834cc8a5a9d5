#include "core/manager.hpp"

#include <unistd.h>

#include <cstdint>
#include <utility>

#include "core/runtime.hpp"

namespace kiln::core {
namespace {

void checkCallback(int status, const char* name) {
    if (status != 0)
        fail(static_cast<Status>(status), "the memory manager's ", name, " failed with ", status);
}

/// A callback that was never set does nothing.
template <class Callback, class... Arguments>
void call(const char* name, const Callback& callback, Arguments... arguments) {
    if (callback) checkCallback(callback(arguments...), name);
}

template <class Callback, class... Arguments>
void callQuietly(const Callback& callback, Arguments... arguments) noexcept {
    if (callback) quietly([&] { callback(arguments...); });
}

std::size_t bytesToAlign(const void* block, std::size_t alignment) {
    return -reinterpret_cast<std::uintptr_t>(block) % alignment;
}

}  // namespace

/// While it exists, this thread may run callbacks about a device.
class Manager::Turn {
public:
    Turn(Manager& manager, const Device& device)
        : lock_(manager.mutex_), scope_(device.backendId(), device.ordinal()) {}

private:
    std::scoped_lock<std::recursive_mutex> lock_;
    ActiveScope scope_;
    Streams::Midway midway_;
};

std::shared_ptr<Tenure> Manager::appoint(const Role& role) {
    const std::scoped_lock lock(mutex_);
    if (!callbacks_.alloc) fail(Status::argument, "the manager has no alloc_fn");
    if (!callbacks_.unlock) fail(Status::argument, "the manager has no unlock_fn");
    if (isRunning_ && role_.load() != role)
        fail(Status::argument, "the manager still serves another backend or another kind of memory");
    if (std::shared_ptr<Tenure> lasting = tenure_.lock()) return lasting;

    role_ = role;
    if (!isRunning_) call("initialize_fn", callbacks_.initialize);
    isRunning_ = true;
    auto tenure = std::make_shared<Tenure>(shared_from_this());
    tenure_ = tenure;
    return tenure;
}

void Manager::shutDown() {
    const std::scoped_lock lock(mutex_);
    // Another thread may have set it again since the tenure ended.
    if (!tenure_.expired() || !std::exchange(isRunning_, false)) return;
    const auto [id, kind] = role();
    const int count = kind == MemoryKind::pinned ? 1 : backend(id).deviceCount();
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        const ActiveScope scope(id, kind == MemoryKind::pinned ? core::activeOrdinal(id) : ordinal);
        callQuietly(callbacks_.shutdown);
    }
}

std::shared_ptr<Loan> Manager::lend(Device& device, const Pool::Demand& demand) {
    const Turn turn(*this, device);
    device.ownQueue().makeCurrent();  // for a manager that allocates by itself
    void* block = nullptr;
    // Nearly every allocator aligns to an element, and a user who knows the block expects the array there.
    if (demand.alignment <= demand.elementSize) {
        block = ask(demand);
        if (block == nullptr) return nullptr;
        if (bytesToAlign(block, demand.alignment) != 0)
            callQuietly(callbacks_.unlock, std::exchange(block, nullptr), demand.isForUser);
    }
    if (block == nullptr) {
        Pool::Demand padded = demand;
        padded.count += demand.alignment / demand.elementSize;
        block = ask(padded);
    }
    if (block == nullptr) return nullptr;
    // A manager knows of one queue, so its blocks change hands on the device's own.
    Stint(device.streams().own()).holdUp(device.streams().current());
    return std::make_shared<Loan>(*this, device, block, demand.alignment,
                                  Loan::Use{!demand.isForUser, demand.isForUser});
}

void* Manager::ask(const Pool::Demand& demand) {
    const auto once = [&]() -> void* {
        void* block = nullptr;
        auto count = static_cast<long long>(demand.count);
        if (!callbacks_.alloc) fail(Status::argument, "the memory manager has no alloc_fn");
        const int status = callbacks_.alloc(&block, demand.isForUser, 1, &count, demand.elementSize);
        if (static_cast<Status>(status) == Status::noMemory) return nullptr;
        checkCallback(status, "alloc_fn");
        return block;
    };
    if (void* block = once()) return block;
    call("signal_memory_cleanup_fn", callbacks_.signalMemoryCleanup);
    return once();
}

std::shared_ptr<Loan> Manager::recognize(Device& device, void* block) {
    const Turn turn(*this, device);
    if (sizeOf(block) == 0) return nullptr;
    return std::make_shared<Loan>(*this, device, block, 1, Loan::Use{true, false});
}

std::size_t Manager::sizeOf(void* block) const {
    std::size_t bytes = 0;
    call("allocated_fn", callbacks_.allocated, &bytes, block);
    return bytes;
}

void Manager::cleanUp(Device& device) {
    const Turn turn(*this, device);
    call("signal_memory_cleanup_fn", callbacks_.signalMemoryCleanup);
}

bool Manager::printInfo(Device& device, const char* message) {
    const Turn turn(*this, device);
    call("print_info_fn", callbacks_.printInfo, const_cast<char*>(message), device.ordinal());
    return callbacks_.printInfo != nullptr;
}

bool Manager::isUnderPressure(Device& device) {
    const Turn turn(*this, device);
    float pressure = 0;
    call("get_memory_pressure_fn", callbacks_.getMemoryPressure, &pressure);
    return pressure >= pressureThreshold;
}

bool Manager::wantsBack(Device& device, std::size_t bytes) {
    const Turn turn(*this, device);
    int exceeds = 0;
    call("jit_tree_exceeds_memory_pressure_fn", callbacks_.jitTreeExceedsMemoryPressure, &exceeds, bytes);
    return exceeds != 0;
}

Manager::Role Manager::role() const {
    const Role latest = role_;
    if (latest == Role{}) fail(Status::argument, "the manager has never been set, so it has no backend");
    return latest;
}

int Manager::activeOrdinal() const {
    return role().kind == MemoryKind::pinned ? 0 : core::activeOrdinal(role().backend);
}

Pool& Manager::activePool() const {
    const auto [id, kind] = role();
    return device(id, core::activeOrdinal(id)).pool(kind);
}

void* Manager::allocateNative(std::size_t bytes) const {
    if (bytes == 0) return nullptr;
    void* block = activePool().allocateNative(bytes);
    if (block == nullptr) fail(Status::noMemory, "out of memory: cannot allocate ", bytes, " bytes");
    return block;
}

void Manager::freeNative(void* block) const {
    if (block != nullptr) activePool().freeNative(block);
}

std::size_t Manager::capacity(int ordinal) const {
    const auto [id, kind] = role();
    if (kind == MemoryKind::pinned) return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return backend(id).describe(checkOrdinal(id, ordinal)).memory;
}

Loan::Loan(Manager& manager, Device& device, void* block, std::size_t alignment, Use use)
    : manager_(manager.shared_from_this()),
      tenure_(use.byArrays ? manager.tenure_.lock() : nullptr),
      device_(device),
      block_(block),
      data_(static_cast<std::byte*>(block) + bytesToAlign(block, alignment)),
      told_(use) {}

std::size_t Loan::size() const {
    const Manager::Turn turn(*manager_, device_);
    return manager_->sizeOf(block_);
}

void Loan::lock() {
    const Manager::Turn turn(*manager_, device_);
    const Manager::Callbacks& callbacks = manager_->callbacks_;
    if (told_.byUser || !callbacks.userLock || !callbacks.userUnlock) return;
    call("user_lock_fn", callbacks.userLock, block_);
    told_.byUser = true;
}

// One of the manager's two claims has to cover the block for as long as either use lasts: the user's stands
// in for an array that took over the user's allocation, and the arrays' for a lock that the manager knows
// nothing of.
void Loan::report(Use use, const Stints& users) noexcept {
    const Manager::Turn turn(*manager_, device_);
    for (const StintPtr& user : users) quietly([&] { user->holdUp(*device_.streams().own()); });
    if (!told_.byArrays && !told_.byUser) return;  // A later report of another thread came first.
    const Manager::Callbacks& callbacks = manager_->callbacks_;
    const auto untilTold = std::exchange(tenure_, use.byArrays ? manager_->tenure_.lock() : nullptr);

    if (told_.byUser && !use.byUser && (told_.byArrays || !use.byArrays)) {
        told_.byUser = false;
        told_.byArrays ? callQuietly(callbacks.userUnlock, block_) : callQuietly(callbacks.unlock, block_, 1);
    }
    if (told_.byArrays && !use.byArrays && (told_.byUser || !use.byUser)) {
        told_.byArrays = false;
        callQuietly(callbacks.unlock, block_, 0);
    }
}

}  // namespace kiln::core
