#pragma once

#include <span>
#include <utility>

#include "backend/cpu/engine/tiling.hpp"

namespace kiln::cpu {

/// A value that a sink wants.
struct Wanted {
    core::Value value;
    /// Where the sink would store it unchanged, so that it can be computed there.
    core::Slot target = core::none;
};

/// A program made ready to run over tiles: its loops chosen, and its values given room. Threads share one.
struct Plan {
    struct Step {
        core::Value value;
        core::Instruction instruction;
        /// One block stands for the whole tile.
        bool isUniform = false;
        /// A load that needs no copy.
        bool readsInPlace = false;
        core::Slot target = core::none;
        /// Where in the scratch memory the value goes otherwise.
        Index scratchOffset = 0;
        MapLoop map = nullptr;
        CopyLoop copy = nullptr;
        DrawLoop draw = nullptr;
    };

    Plan(const core::Kernel& source, const Tiling& tiles, std::span<const Wanted> wanted);

    /// How many tiles are worth a task of their own.
    Index grain() const;

    const core::Kernel& kernel;
    const Tiling& tiling;
    /// The steps whose values are the same for every tile, and the others.
    core::SmallVector<Step, 8> once;
    core::SmallVector<Step, 16> eachTile;
    Index scratchBytes = 0;
};

}  // namespace kiln::cpu
