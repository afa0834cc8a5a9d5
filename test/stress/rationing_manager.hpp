// A memory manager that can be told to run out.
#pragma once

#include <optional>
#include <set>

#include "support/support.hpp"

namespace kiln::test {

/// Serves the backend that is active when it is made, for as long as it exists.
class RationingManager {
public:
    RationingManager() {
        check(af_create_memory_manager(&handle_));
        af_memory_manager_set_payload(handle_, this);
        af_memory_manager_set_alloc_fn(handle_, allocate);
        af_memory_manager_set_unlock_fn(handle_, release);
        check(af_set_memory_manager(handle_));
    }
    RationingManager(const RationingManager&) = delete;
    RationingManager& operator=(const RationingManager&) = delete;

    ~RationingManager() {
        const BackendScope scope(backend_);
        af_unset_memory_manager();
        af_release_memory_manager(handle_);
    }

    /// Grants this many blocks, refuses one, and then grants all again, so that a swallowed failure shows.
    void refuseAfter(int grants) {
        requests_ = 0;
        refused_ = grants;
    }

    /// Has all pending work run at the call, as a manager that is nearly full would.
    void applyPressure() {
        af_memory_manager_set_get_memory_pressure_fn(
            handle_, [](af_memory_manager, float* pressure) { return *pressure = 1, AF_SUCCESS; });
        af_memory_manager_set_jit_tree_exceeds_memory_pressure_fn(
            handle_, [](af_memory_manager, int* exceeds, std::size_t) { return *exceeds = 1, AF_SUCCESS; });
    }

    void relent() { refused_.reset(); }
    bool hasRefused() const { return refused_ && requests_ > *refused_; }
    std::size_t blocksInUse() const { return blocks_.size(); }

private:
    static RationingManager& of(af_memory_manager handle) {
        void* payload = nullptr;
        af_memory_manager_get_payload(handle, &payload);
        return *static_cast<RationingManager*>(payload);
    }

    static af_err allocate(af_memory_manager handle, void** block, int, unsigned, dim_t* count,
                           unsigned size) {
        RationingManager& self = of(handle);
        const int request = self.requests_++;
        // Kiln asks a second time before it gives up.
        if (self.refused_ == request || self.refused_ == request - 1) return AF_ERR_NO_MEM;
        const af_err error = af_memory_manager_native_alloc(handle, block, *count * size);
        if (error == AF_SUCCESS) self.blocks_.insert(*block);
        return error;
    }

    static af_err release(af_memory_manager handle, void* block, int) {
        EXPECT_EQ(of(handle).blocks_.erase(block), 1U);
        return af_memory_manager_native_free(handle, block);
    }

    af::Backend backend_ = af::getActiveBackend();
    af_memory_manager handle_ = nullptr;
    std::set<void*> blocks_;
    int requests_ = 0;
    std::optional<int> refused_;
};

}  // namespace kiln::test
