// af/memory.h
#include <functional>

#include "api/c/call.hpp"
#include "core/manager.hpp"
#include "core/runtime.hpp"

using namespace kiln;
using namespace kiln::api;
using core::MemoryKind;

namespace {

/// What an af_memory_manager points to. Callbacks go on using it after its user has released it.
struct Handle : core::Manager {
    std::shared_ptr<Handle> untilReleased;
    std::atomic<void*> payload = nullptr;
};

Handle* createManager() {
    const auto handle = std::make_shared<Handle>();
    handle->untilReleased = handle;
    return handle.get();
}

Handle& managerOf(af_memory_manager handle) { return *static_cast<Handle*>(REQUIRED(handle)); }

void setManager(af_memory_manager handle, MemoryKind kind) {
    const core::BackendId backend = core::activeDevice().backendId();
    core::setTenure(backend, kind, managerOf(handle).appoint({backend, kind}));
}

void unsetManager(MemoryKind kind) { core::setTenure(core::activeBackend(), kind, nullptr); }

template <class Callback, class Function>
void setCallback(af_memory_manager handle, Callback core::Manager::Callbacks::*which, Function fn) {
    managerOf(handle).setCallback(which, fn ? Callback(std::bind_front(fn, handle)) : nullptr);
}

}  // namespace

af_err af_create_memory_manager(af_memory_manager* out) { return PRODUCE(out, createManager()); }

af_err af_release_memory_manager(af_memory_manager handle) {
    return GUARD(if (handle) managerOf(handle).untilReleased.reset());
}

af_err af_set_memory_manager(af_memory_manager handle) {
    return GUARD(setManager(handle, MemoryKind::device));
}
af_err af_set_memory_manager_pinned(af_memory_manager handle) {
    return GUARD(setManager(handle, MemoryKind::pinned));
}
af_err af_unset_memory_manager() { return GUARD(unsetManager(MemoryKind::device)); }
af_err af_unset_memory_manager_pinned() { return GUARD(unsetManager(MemoryKind::pinned)); }

af_err af_memory_manager_get_payload(af_memory_manager handle, void** payload) {
    return PRODUCE(payload, managerOf(handle).payload.load());
}
af_err af_memory_manager_set_payload(af_memory_manager handle, void* payload) {
    return GUARD(managerOf(handle).payload = payload);
}

#define SETTER(name, ...)                                                                         \
    af_err af_memory_manager_set_##name##_fn(af_memory_manager handle,                            \
                                             [[maybe_unused]] af_memory_manager_##name##_fn fn) { \
        return GUARD(__VA_ARGS__);                                                                \
    }
#define CALLED(name, member) SETTER(name, setCallback(handle, &core::Manager::Callbacks::member, fn))
#define NEVER_CALLED(name) SETTER(name, managerOf(handle))
CALLED(initialize, initialize)
CALLED(shutdown, shutdown)
CALLED(alloc, alloc)
CALLED(unlock, unlock)
CALLED(allocated, allocated)
CALLED(signal_memory_cleanup, signalMemoryCleanup)
CALLED(print_info, printInfo)
CALLED(user_lock, userLock)
CALLED(user_unlock, userUnlock)
CALLED(get_memory_pressure, getMemoryPressure)
CALLED(jit_tree_exceeds_memory_pressure, jitTreeExceedsMemoryPressure)
NEVER_CALLED(is_user_locked)
NEVER_CALLED(add_memory_management)
NEVER_CALLED(remove_memory_management)

af_err af_memory_manager_get_memory_pressure_threshold(af_memory_manager handle, float* value) {
    return PRODUCE(value, managerOf(handle).pressureThreshold.load());
}
af_err af_memory_manager_set_memory_pressure_threshold(af_memory_manager handle, float value) {
    return GUARD(managerOf(handle).pressureThreshold = value);
}

af_err af_memory_manager_get_active_device_id(af_memory_manager handle, int* id) {
    return PRODUCE(id, managerOf(handle).activeOrdinal());
}
af_err af_memory_manager_native_alloc(af_memory_manager handle, void** ptr, size_t size) {
    return PRODUCE(ptr, managerOf(handle).allocateNative(size));
}
af_err af_memory_manager_native_free(af_memory_manager handle, void* ptr) {
    return GUARD(managerOf(handle).freeNative(ptr));
}
af_err af_memory_manager_get_max_memory_size(af_memory_manager handle, size_t* size, int id) {
    return PRODUCE(size, managerOf(handle).capacity(id));
}
