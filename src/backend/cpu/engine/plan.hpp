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
    /// `inOtherPass` computes nothing, but keeps the rounding the same as in that pass.
    enum Where : std::uint8_t { atPoints, atRows, inOtherPass } where = atPoints;
};

/// A program made ready to run over tiles: its loops chosen, and its values given room. Threads share one.
struct Plan {
    /// What a step has a value for.
    enum class Each : std::uint8_t { tile, row, point };

    struct Step {
        core::Value value;
        core::Instruction instruction;
        /// A value for the whole tile is one block of copies.
        Each each = Each::point;
        /// A load that needs no copy.
        bool readsInPlace = false;
        /// A select whose condition holds for the whole tile or for none of it, and so needs no pass.
        bool forwards = false;
        core::Slot target = core::none;
        /// Where in the scratch memory the value goes otherwise.
        Index scratchOffset = 0;
        /// Where a fold has its states, or a load in a loop keeps the values of all the loop's steps.
        Index workOffset = core::none;
        /// Where a value of each row is repeated for its points, if anything reads it there; and how.
        Index spreadOffset = core::none;
        Each spreadsTo = Each::point;
        /// How many of the following steps are the body of this fold's loop.
        int bodySteps = 0;
        MapLoop map = nullptr;
        CopyLoop copy = nullptr;
        DrawLoop draw = nullptr;

        bool isElementWise() const { return map != nullptr && each == Each::point; }
    };

    Plan(const core::Kernel& source, const Tiling& tiles, std::span<const Wanted> wanted);

    /// How many tiles are worth a task of their own.
    Index grain() const;
    /// The bytes that a tile of values takes in the scratch memory.
    Index roomFor(std::size_t valueBytes, Each each = Each::point) const;

    const core::Kernel& kernel;
    const Tiling& tiling;
    /// The steps whose values are the same for every tile, and the others.
    core::SmallVector<Step, 8> once;
    core::SmallVector<Step, 16> eachTile;
    /// The steps that a tile takes, with every round of a loop counted.
    Index stepsInTile = 0;
    Index scratchBytes = 0;

    /// Where the arrays are too large for the cache: the accesses to prefetch. Element-wise steps then take
    /// turns on strips of a tile, and each turn asks for so many bytes.
    core::SmallVector<core::Access, 4> streams;
    int stripPoints = 0;
    Index bytesToFetch = 0;
};

}  // namespace kiln::cpu
