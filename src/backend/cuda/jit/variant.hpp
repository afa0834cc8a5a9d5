// Everything about a launch that is compiled into its kernel, beyond the program and the sink.
#pragma once

#include <cstdint>

#include "core/kernel.hpp"

namespace kiln::cuda {

/// The kernel templates in kernels/.
enum class Pattern : std::uint8_t { store, storeTransposed, reduce, scanLines, scanTiles, reduceByKey };

/// How an access moves along axis 0.
struct Walk {
    enum class Step : std::uint8_t { any, none, one };
    Step step = Step::any;
    /// With a step of one: the bytes to which every unit is aligned.
    std::uint8_t alignment = 0;
};

struct Variant {
    Pattern pattern{};
    bool needs64Bits = false;
    /// The points in a unit, and the units that a thread has in flight.
    int width = 1;
    int unroll = 1;
    /// One for each access.
    core::SmallVector<Walk, 8> walks;
};

Variant chooseVariant(const core::Kernel& kernel);

/// Equal exactly if the generated sources are. It holds no extent, stride, address or scalar.
using Structure = core::SmallVector<std::int16_t, 256>;
Structure structureOf(const core::Kernel& kernel, const Variant& variant);

}  // namespace kiln::cuda
