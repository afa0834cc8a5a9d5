// The process's backends and devices, and each thread's choice among them.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>

#include "core/device.hpp"

namespace kiln::core {

inline constexpr BackendId allBackends[] = {BackendId::cpu, BackendId::cuda, BackendId::opencl,
                                            BackendId::oneapi};

/// Loads the plug-in on first use. If it is unavailable, every call throws the reason.
Backend& backend(BackendId id);
bool isAvailable(BackendId id);
/// CUDA where it is available, else the CPU.
BackendId defaultBackend();

/// Opens the device on first use. Throws Status::device for an ordinal that does not exist.
Device& device(BackendId id, int ordinal);

BackendId activeBackend();
void setActiveBackend(BackendId id);
/// Each thread has an active device on each backend.
int activeOrdinal(BackendId id);
void setActiveOrdinal(int ordinal);
Device& activeDevice();

/// KILN_KERNEL_CACHE, else what was set here, else the user's cache directory.
std::filesystem::path kernelCacheDirectory();
void setKernelCacheDirectory(const std::filesystem::path& path, bool overridesEnvironment);

/// Totals over all devices and threads since the process began.
struct Counters {
    /// Fused kernels handed to a backend. Library calls and plain copies are not counted.
    std::atomic<std::uint64_t> launches;
    /// Kernels compiled from source: found neither in memory nor on disk.
    std::atomic<std::uint64_t> compilations;
    /// Bytes of array memory that those launches wrote.
    std::atomic<std::uint64_t> bytesStored;
};
Counters& counters();

}  // namespace kiln::core
