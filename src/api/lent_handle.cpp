#include "api/lent_handle.hpp"

#include <atomic>
#include <mutex>
#include <unordered_set>

namespace kiln::api {
namespace {

/// So many stay spare, so that a late use of one is an error and not a read of other features.
constexpr std::size_t resting = 16384;

struct Slots {
    /// Spares the mutex in programs that borrow nothing.
    std::atomic<bool> inUse;
    std::mutex mutex;
    std::unordered_set<const Handle*> all;
    std::list<Handle> spare;
};

/// Never destroyed: users keep arrays in statics.
Slots& slots() {
    static auto* const instance = new Slots;
    return *instance;
}

bool isLent(const Handle* handle) {
    if (!slots().inUse) return false;
    const std::scoped_lock lock(slots().mutex);
    return slots().all.contains(handle);
}

}  // namespace

LentHandle::LentHandle(Handle contents) {
    auto& [inUse, mutex, all, spare] = slots();
    const std::scoped_lock lock(mutex);
    inUse = true;
    if (spare.size() <= resting) spare.emplace_front();
    all.insert(&spare.front());
    slot_.splice(slot_.end(), spare, spare.begin());
    *get() = std::move(contents);
}

LentHandle::~LentHandle() {
    *get() = Handle::withdrawn();
    const std::scoped_lock lock(slots().mutex);
    slots().spare.splice(slots().spare.end(), slot_);
}

void releaseUnlessLent(const Handle* handle) {
    if (!isLent(handle)) delete handle;
}

}  // namespace kiln::api
