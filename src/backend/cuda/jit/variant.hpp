// Everything about a launch that is compiled into its kernel, beyond the program and the sink.
#pragma once

#include <cstdint>

#include "core/kernel.hpp"

namespace kiln::cuda {

/// The kernel templates in kernels/.
enum class Pattern : std::uint8_t {
    store,
    storeTransposed,
    storeRows,
    reduce,
    scanLines,
    scanTiles,
    scatter,
    scatterIntoCopies,
    compact,
    reduceByKey
};

/// How an access moves along axis 0.
struct Walk {
    enum class Step : std::uint8_t { any, none, one };
    Step step = Step::any;
    /// With a step of one: the bytes to which every unit is aligned.
    std::uint8_t alignment = 0;
    /// With a step of one along its innermost loop: the bytes to which every batch of rounds is aligned.
    std::uint8_t loopAlignment = 0;
    /// In a kernel with loops, a bit for each axis that it does not move along, so that reads can leave
    /// loops.
    std::uint8_t stillAxes = 0;

    bool isStillAlong(int axis) const { return (stillAxes >> axis & 1) != 0; }
};

/// How a fold's loop is unrolled.
struct Unrolling {
    /// The rounds in a batch; the loop is a whole number of batches.
    std::uint8_t rounds = 1;
    bool isOneBatch = false;
};

struct Variant {
    Pattern pattern{};
    bool needs64Bits = false;
    /// The points in a unit, and the units that a thread has in flight.
    int width = 1;
    int unroll = 1;
    /// A row kernel's threads keep their part of the row in registers.
    bool holdsRow = false;
    /// A transposing store passes its values through shared memory.
    bool stagesStores = false;
    /// By axis.
    std::array<Unrolling, core::maxAxes> loops{};
    /// One for each access.
    core::SmallVector<Walk, 8> walks;
};

Variant chooseVariant(const core::Kernel& kernel);

/// The size of a scan's running result, padding included.
int stateBytesOf(const core::Kernel& kernel);

/// Equal exactly if the generated sources are. It holds no stride, address or scalar, and no extent but
/// those of short loops.
using Structure = core::SmallVector<std::int16_t, 256>;
Structure structureOf(const core::Kernel& kernel, const Variant& variant);

}  // namespace kiln::cuda
