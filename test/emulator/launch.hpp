#pragma once

#include <cstddef>
#include <span>

#include "emulator/device/thread.hpp"

namespace kiln::emulator {

struct Launch {
    const Entry& entry;
    void** arguments;
    Triple gridSize;
    Triple blockSize;
    std::span<std::byte> staticShared;
    std::size_t dynamicSharedBytes;
};

/// What new memory holds: NaN in every floating type, and set flags.
inline constexpr int poison = 0xff;

/// Runs the blocks one after another on this thread, with a fibre for each of their threads.
void run(const Launch& launch);

}  // namespace kiln::emulator
