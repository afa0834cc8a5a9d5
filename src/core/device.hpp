#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "core/backend.hpp"
#include "core/pool.hpp"
#include "core/stream.hpp"

namespace kiln::core {

/// The values are those of af_backend. Kiln ships the first two; a plug-in may fill the others.
enum class BackendId { cpu = 1, cuda = 2, opencl = 4, oneapi = 8 };

struct Counters {
    /// Fused kernels handed to a backend. Library calls and plain copies are not counted.
    std::atomic<std::uint64_t> launches;
    /// Kernels compiled from source: found neither in memory nor on disk.
    std::atomic<std::uint64_t> compilations;
    /// Bytes of array memory that those launches wrote.
    std::atomic<std::uint64_t> bytesStored;
    /// Blocks that the pools have asked of a backend.
    std::atomic<std::uint64_t> allocations;
};

/// One device of one backend, with its queues and memory. A real one is never destroyed: users keep arrays
/// in statics.
class Device final : public Services {
public:
    Device(BackendId id, Backend& backend, int ordinal, Counters& counters);

    BackendId backendId() const { return id_; }
    Backend& backend() const { return backend_; }
    int ordinal() const { return ordinal_; }
    Counters& counters() const { return counters_; }
    /// From AF_CPU_MAX_JIT_LEN and the like.
    int pendingNodeLimit() const { return pendingNodeLimit_; }
    /// Where this thread's work goes: to its current stream, or by way of its recorder to the device's own.
    Queue& queue() const;
    Queue& ownQueue() const { return streams_.own()->queue(); }
    Streams& streams() { return streams_; }
    Pool& pool(MemoryKind kind = MemoryKind::device) {
        return kind == MemoryKind::pinned ? pinnedPool_ : pool_;
    }

    Workspace workspace(std::size_t bytes) override;
    void releaseIdleMemory() override { pool_.releaseIdle(); }
    void countCompilation() override;
    std::vector<Kernel> upcomingKernels() override;
    std::filesystem::path kernelCacheDirectory() override;

private:
    BackendId id_;
    Backend& backend_;
    int ordinal_;
    Counters& counters_;
    int pendingNodeLimit_;
    Pool pool_;
    Pool pinnedPool_;
    Streams streams_;
};

}  // namespace kiln::core
