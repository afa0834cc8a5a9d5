// Measures what a long run of mixed operations leaves behind.
#pragma once

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include <cstdint>
#include <fstream>
#include <iostream>

#include "core/meter.hpp"
#include "stress/soak_mix.hpp"

namespace kiln::test {

inline constexpr std::int64_t kibibyte = 1024;
inline constexpr std::int64_t mebibyte = kibibyte * kibibyte;

/// Those of the active GPU, or 0. They include code and plans, and other processes' memory too.
inline std::int64_t bytesUsedOnGpu() {
    if (af::getActiveBackend() != AF_BACKEND_CUDA) return 0;
    void* plugin = dlopen((buildDirectory() / "lib/libkiln_cuda.so").c_str(), RTLD_NOW | RTLD_NOLOAD);
    const auto query = reinterpret_cast<int (*)(std::size_t*, std::size_t*)>(dlsym(plugin, "cudaMemGetInfo"));
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_EQ(query(&free, &total), 0);
    return static_cast<std::int64_t>(total - free);
}

/// In bytes.
struct Footprint {
    std::int64_t heap;
    /// Also counts what a GPU's driver and libraries map for themselves.
    std::int64_t resident;
    std::int64_t pool;
    std::int64_t gpu;

    /// Without the pool's idle blocks, which have a bound of their own.
    static Footprint now() {
        af::deviceGC();
        malloc_trim(0);
        const struct mallinfo2 heap = mallinfo2();
        std::int64_t mappedPages = 0;
        std::int64_t residentPages = 0;
        std::ifstream("/proc/self/statm") >> mappedPages >> residentPages;
        return {static_cast<std::int64_t>(heap.uordblks + heap.hblkhd), residentPages * sysconf(_SC_PAGESIZE),
                static_cast<std::int64_t>(memory().allocatedBytes), bytesUsedOnGpu()};
    }

    Footprint operator-(const Footprint& earlier) const {
        return {heap - earlier.heap, resident - earlier.resident, pool - earlier.pool, gpu - earlier.gpu};
    }
};

/// Fails if memory grows after the first quarter of the operations, by which the caches have filled. Returns
/// the growth.
inline Footprint expectBoundedMemory(int operations) {
    af::deviceGC();  // So that no earlier peak lets the pool keep more.
    SoakMix mix;
    std::size_t mostIdleBytes = 0;
    const auto footprintAfter = [&](int count) {
        for (int i = 0; i < count; ++i) {
            mix.step();
            const Memory pool = memory();
            mostIdleBytes = std::max(mostIdleBytes, pool.allocatedBytes - pool.usedBytes);
        }
        mix.settle();
        return Footprint::now();
    };
    const Footprint warm = footprintAfter(operations / 4);
    const Footprint growth = footprintAfter(operations - operations / 4) - warm;
    std::cout << "Growth in bytes: heap " << growth.heap << ", resident " << growth.resident << ", pool "
              << growth.pool << ", GPU " << growth.gpu << ". Most idle: " << mostIdleBytes << '\n';

    EXPECT_EQ(growth.pool, 0);
    EXPECT_LE(mostIdleBytes, 256 * mebibyte);
    if (af::getActiveBackend() == AF_BACKEND_CUDA) {
        // CUDA's libraries load each of their own kernels when a shape first needs it.
        EXPECT_LE(growth.heap, 16 * mebibyte);
        EXPECT_LE(growth.resident, 96 * mebibyte);
    } else {
        EXPECT_LE(growth.heap, 256 * kibibyte);
    }
    return growth;
}

}  // namespace kiln::test
