// The process's backends and devices, and each thread's choice among them.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/device.hpp"

namespace kiln::core {

inline constexpr BackendId allBackends[] = {BackendId::cpu, BackendId::cuda, BackendId::opencl,
                                            BackendId::oneapi};

/// Loads the plug-in on first use. If it is unavailable, every call throws the reason.
Backend& backend(BackendId id);
bool isAvailable(BackendId id);
/// The one that this thread prefers, or CUDA if it prefers none. The CPU where that is unavailable.
BackendId defaultBackend();
/// A change also returns this thread to its default backend. It loads nothing, and does nothing inside an
/// ActiveScope.
void preferBackend(std::optional<BackendId> id);

/// Throws Status::device for an ordinal that does not exist.
int checkOrdinal(BackendId id, int ordinal, const char* argument = "device");
/// From the number that the device's own runtime has for it.
int ordinalOfNative(BackendId id, int nativeId, const char* argument);
/// Opens the device on first use.
Device& device(BackendId id, int ordinal);
/// Of all backends.
std::vector<Device*> openDevices();

/// Lets a user's manager serve all of a backend's devices, or with null their own pools.
void setTenure(BackendId id, MemoryKind kind, std::shared_ptr<Tenure> tenure);

BackendId activeBackend();
void setActiveBackend(BackendId id);
/// Each thread has an active device on each backend: at first 0, or what AF_CUDA_DEFAULT_DEVICE says.
int activeOrdinal(BackendId id);
void setActiveOrdinal(BackendId id, int ordinal);
Device& activeDevice();

/// Makes a device active on this thread while it exists, without opening it.
class ActiveScope {
public:
    ActiveScope(BackendId id, int ordinal);
    ActiveScope(const ActiveScope&) = delete;
    ActiveScope& operator=(const ActiveScope&) = delete;
    ~ActiveScope();

private:
    std::optional<BackendId> previousBackend_;
    BackendId id_;
    std::optional<int> previousOrdinal_;
};

/// The one that the environment names, else what was set here, else the user's cache directory.
std::filesystem::path kernelCacheDirectory();
void setKernelCacheDirectory(const std::filesystem::path& path, bool overridesEnvironment);

/// Totals over all devices and threads since the process began.
Counters& counters();

}  // namespace kiln::core
