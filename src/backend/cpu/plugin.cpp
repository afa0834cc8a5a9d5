#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "backend/cpu/engine/engine.hpp"
#include "backend/cpu/engine/loops.hpp"
#include "backend/cpu/library/library.hpp"
#include "backend/cpu/parallel.hpp"
#include "core/backend.hpp"
#include "core/library.hpp"

namespace kiln::cpu {
namespace {

constexpr std::size_t hugePageBytes = std::size_t{2} << 20U;

std::string processorName() {
    std::ifstream cpuinfo("/proc/cpuinfo");
    for (std::string line; std::getline(cpuinfo, line);) {
        const std::size_t separator = line.find(": ");
        if (line.starts_with("model name") && separator != std::string::npos)
            return line.substr(separator + 2);
    }
    return "CPU";
}

/// Main memory and swap.
std::size_t systemMemory() {
    struct sysinfo system {};
    sysinfo(&system);
    return (system.totalram + system.totalswap) * system.mem_unit;
}

class CpuQueue final : public core::Queue {
public:
    explicit CpuQueue(core::Services& services) : library_(makeLibrary(services)) {}

    void* allocate(std::size_t bytes) override {
        // Huge pages spare a large array most of its page faults and TLB misses.
        const bool isLarge = bytes >= 2 * hugePageBytes;
        // A kernel that overcommits would grant it, and kill the process once it is written.
        if (isLarge && bytes > systemMemory()) return nullptr;
        void* block = nullptr;
        if (posix_memalign(&block, isLarge ? hugePageBytes : 256, bytes) != 0) return nullptr;
        if (isLarge) madvise(block, bytes, MADV_HUGEPAGE);
        return block;
    }
    void free(void* block) override { std::free(block); }
    void* allocatePinned(std::size_t bytes) override { return allocate(bytes); }
    void freePinned(void* block) override { free(block); }

    void copy(void* to, const void* from, std::size_t bytes, core::Transfer /*transfer*/) override {
        if (to == from) return;
        parallelFor(static_cast<Index>(bytes), hugePageBytes, [&](Index begin, Index end) {
            std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, end - begin);
        });
    }
    void run(const core::Kernel& kernel) override {
        std::visit([&](const auto& sink) { cpu::run(kernel, sink); }, kernel.sink);
    }
    core::Library& library() override { return *library_; }
    void wait() override {}

private:
    std::unique_ptr<core::Library> library_;
};

class CpuBackend final : public core::Backend {
public:
    CpuBackend() { settleLibraries(); }

    const char* name() const override { return "CPU"; }
    int deviceCount() const override { return 1; }

    core::DeviceInfo describe(int /*device*/) const override {
        return {processorName(), "Highway", instructionSet(),
                core::concat(threads_, " threads, ", libraryDetails()), systemMemory()};
    }

    std::unique_ptr<core::Queue> openQueue(int /*device*/, core::Services& services) override {
        return std::make_unique<CpuQueue>(services);
    }

private:
    int threads_ = threadCount();
};

}  // namespace
}  // namespace kiln::cpu

KILN_PLUGIN(kiln::cpu::CpuBackend);
