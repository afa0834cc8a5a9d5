#include "core/runtime.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <cstdio>
#include <map>
#include <utility>

#include "core/environment.hpp"
#include "core/loader.hpp"
#include "core/trace.hpp"

namespace kiln::core {
namespace {

constexpr std::size_t backendCount = std::size(allBackends);
constexpr std::array<const char*, backendCount> pluginNames{"cpu", "cuda", "opencl", "oneapi"};
constexpr std::array<const char*, backendCount> defaultDeviceVariables{
    "AF_CPU_DEFAULT_DEVICE", "AF_CUDA_DEFAULT_DEVICE", "AF_OPENCL_DEFAULT_DEVICE",
    "AF_ONEAPI_DEFAULT_DEVICE"};

std::size_t indexOf(BackendId id) {
    const auto bit = static_cast<unsigned>(id);
    const std::size_t index = std::countr_zero(bit);
    if (!std::has_single_bit(bit) || index >= backendCount) fail(Status::argument, bit, " is not a backend");
    return index;
}

/// A backend, loaded on first use, or the reason why it cannot be.
class BackendSlot {
public:
    Backend* tryLoad(const char* name) {
        const std::scoped_lock lock(mutex_);
        if (backend_ || failure_) return backend_.get();
        try {
            backend_ = loadBackend(name);
            devices_.resize(backend_->deviceCount());
        } catch (const Error& error) {
            failure_ = concat("the ", name, " backend is unavailable: ", error.what());
            trace(Topic::unified, *failure_);
        }
        return backend_.get();
    }

    const std::string& failure() const { return *failure_; }

    Device& open(BackendId id, int ordinal) {
        const std::scoped_lock lock(mutex_);
        std::unique_ptr<Device>& device = devices_[ordinal];
        if (!device) {
            device = std::make_unique<Device>(id, *backend_, ordinal, counters());
            for (const auto& [kind, tenure] : tenures_) device->pool(kind).setTenure(tenure);
            const DeviceInfo info = backend_->describe(ordinal);
            trace(Topic::platform, "opened ", backend_->name(), " device ", ordinal, ": ", info.name, ", ",
                  info.details);
        }
        return *device;
    }

    void listOpen(std::vector<Device*>& list) {
        const std::scoped_lock lock(mutex_);
        for (const auto& device : devices_) {
            if (device) list.push_back(device.get());
        }
    }

    /// Returns the one before, which must not end under the lock.
    std::shared_ptr<Tenure> exchangeTenure(MemoryKind kind, std::shared_ptr<Tenure> tenure) {
        const std::scoped_lock lock(mutex_);
        for (const auto& device : devices_) {
            if (device) device->pool(kind).setTenure(tenure);
        }
        return std::exchange(tenures_[kind], std::move(tenure));
    }

private:
    std::mutex mutex_;
    std::unique_ptr<Backend> backend_;
    std::optional<std::string> failure_;
    std::vector<std::unique_ptr<Device>> devices_;
    std::map<MemoryKind, std::shared_ptr<Tenure>> tenures_;
};

struct Runtime {
    std::array<BackendSlot, backendCount> slots;
    Counters counters;
    std::mutex cacheMutex;
    std::filesystem::path cacheDirectory;
    bool cacheOverridesEnvironment = false;
};

Runtime& runtime() {
    static auto* const instance = new Runtime;  // outlives arrays in statics
    return *instance;
}

Backend* tryLoad(BackendId id) { return runtime().slots[indexOf(id)].tryLoad(pluginNames[indexOf(id)]); }

struct ThreadChoice {
    std::optional<BackendId> preferred;
    std::optional<BackendId> backend;
    std::array<std::optional<int>, backendCount> ordinals{};
    Device* device = nullptr;
    int scopes = 0;
};
thread_local ThreadChoice active;

void reportFallback(BackendId wanted) {
    static std::atomic_flag reported;
    if (reported.test_and_set()) return;
    std::fprintf(stderr, "Kiln: using the CPU, because %s\n",
                 runtime().slots[indexOf(wanted)].failure().c_str());
}

}  // namespace

Backend& backend(BackendId id) {
    Backend* loaded = tryLoad(id);
    if (loaded == nullptr) fail(Status::loadLibrary, runtime().slots[indexOf(id)].failure());
    return *loaded;
}

bool isAvailable(BackendId id) { return tryLoad(id) != nullptr; }

BackendId defaultBackend() {
    const BackendId wanted = active.preferred.value_or(BackendId::cuda);
    if (wanted == BackendId::cpu || isAvailable(wanted)) return wanted;
    if (active.preferred) reportFallback(wanted);
    return BackendId::cpu;
}

void preferBackend(std::optional<BackendId> id) {
    if (active.preferred == id || active.scopes > 0) return;
    active.preferred = id;
    active.backend.reset();
    active.device = nullptr;
}

int checkOrdinal(BackendId id, int ordinal, const char* argument) {
    const Backend& loaded = backend(id);
    if (ordinal < 0 || ordinal >= loaded.deviceCount()) {
        fail(Status::device, argument, " is ", ordinal, ", but the ", loaded.name(),
             " backend has devices 0 to ", loaded.deviceCount() - 1);
    }
    return ordinal;
}

int ordinalOfNative(BackendId id, int nativeId, const char* argument) {
    const Backend& loaded = backend(id);
    for (int ordinal = 0; ordinal < loaded.deviceCount(); ++ordinal) {
        if (loaded.nativeId(ordinal) == nativeId) return ordinal;
    }
    fail(Status::device, argument, " is ", nativeId, ", which is no GPU that Kiln can use");
}

Device& device(BackendId id, int ordinal) {
    return runtime().slots[indexOf(id)].open(id, checkOrdinal(id, ordinal));
}

std::vector<Device*> openDevices() {
    std::vector<Device*> devices;
    for (BackendSlot& slot : runtime().slots) slot.listOpen(devices);
    return devices;
}

void setTenure(BackendId id, MemoryKind kind, std::shared_ptr<Tenure> tenure) {
    runtime().slots[indexOf(id)].exchangeTenure(kind, std::move(tenure));
}

BackendId activeBackend() {
    if (!active.backend) active.backend = defaultBackend();
    return *active.backend;
}

void setActiveBackend(BackendId id) {
    backend(id);
    active.backend = id;
    active.device = nullptr;
}

int activeOrdinal(BackendId id) {
    std::optional<int>& ordinal = active.ordinals[indexOf(id)];
    if (ordinal) return *ordinal;
    const char* variable = defaultDeviceVariables[indexOf(id)];
    const std::optional<int> named = environmentCount(variable, 0);
    return ordinal.emplace(named ? checkOrdinal(id, *named, variable) : 0);
}

void setActiveOrdinal(BackendId id, int ordinal) {
    device(id, ordinal).ownQueue().makeCurrent();
    active.ordinals[indexOf(id)] = ordinal;
    active.device = nullptr;
}

Device& activeDevice() {
    if (active.device == nullptr) active.device = &device(activeBackend(), activeOrdinal(activeBackend()));
    return *active.device;
}

ActiveScope::ActiveScope(BackendId id, int ordinal)
    : previousBackend_(std::exchange(active.backend, id)),
      id_(id),
      previousOrdinal_(std::exchange(active.ordinals[indexOf(id)], ordinal)) {
    active.device = nullptr;
    ++active.scopes;
}

ActiveScope::~ActiveScope() {
    active.backend = previousBackend_;
    active.ordinals[indexOf(id_)] = previousOrdinal_;
    active.device = nullptr;
    --active.scopes;
}

std::filesystem::path kernelCacheDirectory() {
    const std::scoped_lock lock(runtime().cacheMutex);
    std::filesystem::path named = environmentText("KILN_KERNEL_CACHE");
    if (named.empty()) named = environmentText("AF_JIT_KERNEL_CACHE_DIRECTORY");
    if (!named.empty() && !runtime().cacheOverridesEnvironment) return named;
    if (!runtime().cacheDirectory.empty()) return runtime().cacheDirectory;
    if (const std::filesystem::path cache = environmentText("XDG_CACHE_HOME"); cache.is_absolute())
        return cache / "kiln";
    if (const std::filesystem::path home = environmentText("HOME"); home.is_absolute())
        return home / ".cache" / "kiln";
    return {};
}

void setKernelCacheDirectory(const std::filesystem::path& path, bool overridesEnvironment) {
    const std::scoped_lock lock(runtime().cacheMutex);
    runtime().cacheDirectory = path;
    runtime().cacheOverridesEnvironment = overridesEnvironment;
}

Counters& counters() { return runtime().counters; }

}  // namespace kiln::core
