#include "core/device.hpp"

#include "core/runtime.hpp"

namespace kiln::core {
namespace {

/// Idle blocks may take one part in this many of the device's memory.
constexpr std::size_t idleShare = 4;
constexpr std::size_t idlePinnedBytes = std::size_t{256} << 20U;

}  // namespace

Device::Device(BackendId id, Backend& backend, int ordinal)
    : Device(id, backend, ordinal, backend.describe(ordinal).memory) {}

Device::Device(BackendId id, Backend& backend, int ordinal, std::size_t memory)
    : id_(id),
      backend_(backend),
      ordinal_(ordinal),
      pool_({[this](std::size_t bytes) { return queue_->allocate(bytes); },
             [this](void* block) { queue_->free(block); }},
            memory / idleShare),
      pinnedPool_({[this](std::size_t bytes) { return queue_->allocatePinned(bytes); },
                   [this](void* block) { queue_->freePinned(block); }},
                  idlePinnedBytes),
      queue_(backend.openQueue(ordinal, *this)) {}

Workspace Device::workspace(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    return {pool_.allocate(bytes), [this](void* block) { pool_.release(block); }};
}

void Device::countCompilation() { ++counters().compilations; }

std::filesystem::path Device::kernelCacheDirectory() { return core::kernelCacheDirectory(); }

}  // namespace kiln::core
