// Measures what a long run of mixed operations leaves behind.
#pragma once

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

/// In bytes.
struct Footprint {
    std::int64_t heap;
    /// Also counts what a GPU's driver and libraries map for themselves.
    std::int64_t resident;
    std::int64_t pool;

    /// Without the pool's idle blocks, which have a bound of their own.
    static Footprint now() {
        af::deviceGC();
        malloc_trim(0);
        const struct mallinfo2 heap = mallinfo2();
        std::int64_t mappedPages = 0;
        std::int64_t residentPages = 0;
        std::ifstream("/proc/self/statm") >> mappedPages >> residentPages;
        return {static_cast<std::int64_t>(heap.uordblks + heap.hblkhd), residentPages * sysconf(_SC_PAGESIZE),
                static_cast<std::int64_t>(memory().allocatedBytes)};
    }

    Footprint operator-(const Footprint& earlier) const {
        return {heap - earlier.heap, resident - earlier.resident, pool - earlier.pool};
    }
};

/// Fails if memory grows after the first quarter of the operations, by which the caches have filled.
inline void expectBoundedMemory(int operations) {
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
              << growth.pool << ". Most idle: " << mostIdleBytes << '\n';

    EXPECT_EQ(growth.pool, 0);
    EXPECT_LE(mostIdleBytes, 256 * mebibyte);
    if (af::getActiveBackend() == AF_BACKEND_CUDA) {
        // CUDA's libraries load each of their own kernels when a shape first needs it.
        EXPECT_LE(growth.heap, 48 * mebibyte);
        EXPECT_LE(growth.resident, 192 * mebibyte);
    } else {
        EXPECT_LE(growth.heap, 256 * kibibyte);
    }
}

}  // namespace kiln::test
