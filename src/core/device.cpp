#include "core/device.hpp"

#include "core/bounds.hpp"
#include "core/environment.hpp"
#include "core/recorder.hpp"
#include "core/runtime.hpp"
#include "core/scheduler.hpp"

namespace kiln::core {
namespace {

/// Idle blocks may take one part in this many of the device's memory.
constexpr std::size_t idleShare = 4;
constexpr std::size_t idlePinnedBytes = std::size_t{256} << 20U;
constexpr std::size_t workspaceAlignment = 256;

}  // namespace

Device::Device(BackendId id, Backend& backend, int ordinal, Counters& counters)
    : id_(id),
      backend_(backend),
      ordinal_(ordinal),
      counters_(counters),
      pendingNodeLimit_(
          environmentCount(concat("AF_", backend.name(), "_MAX_JIT_LEN").c_str()).value_or(maxPendingNodes)),
      pool_(*this, MemoryKind::device, backend.describe(ordinal).memory / idleShare),
      pinnedPool_(*this, MemoryKind::pinned, idlePinnedBytes),
      streams_(backend.openQueue(ordinal, *this)) {}

Queue& Device::queue() const {
    Recorder* recorder = Recorder::activeFor(*this);
    return recorder != nullptr ? *recorder : streams_.current().queue();
}

Workspace Device::workspace(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    StintPtr stint = streams_.stint();
    return {pool_.allocate({.count = bytes, .alignment = workspaceAlignment}),
            [this, stint = std::move(stint)](void* block) {
                pool_.release(block, stint ? Stints{stint} : Stints{});
            }};
}

void Device::countCompilation() { ++counters_.compilations; }

std::vector<Kernel> Device::upcomingKernels() { return core::upcomingKernels(*this); }

std::filesystem::path Device::kernelCacheDirectory() { return core::kernelCacheDirectory(); }

}  // namespace kiln::core
