#pragma once

#include <cstdint>
#include <mutex>

#include "core/type.hpp"

namespace kiln::core {

/// Where a counter-based generator has got to.
struct RandomStream {
    std::mutex mutex;
    std::uint64_t seed = 0;
    /// The next block, of 128 bits.
    std::uint64_t counter = 0;
};

constexpr int drawsInBlock(Type type) { return 16 / static_cast<int>(sizeOf(type)); }

}  // namespace kiln::core
