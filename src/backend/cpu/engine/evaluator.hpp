#pragma once

#include "backend/cpu/engine/plan.hpp"
#include "backend/cpu/engine/prefetcher.hpp"
#include "backend/cpu/engine/scratch.hpp"

namespace kiln::cpu {

/// Runs a plan over one tile after another. Each task has its own.
class Evaluator {
public:
    explicit Evaluator(const Plan& plan);

    void evaluate(const Tile& tile);

    /// A wanted value at the points of the last tile: in scratch memory, in its source or in its target.
    const void* values(core::Value value) const { return results_[value].atPoints.data; }
    /// A value that is wanted for each row.
    const void* rowValues(core::Value value) const { return results_[value].atRows.data; }
    /// The last tile's values for an accumulator.
    Rows rows(const core::Accumulator& accumulator, const Tile& tile) const;

private:
    using Steps = std::span<const Plan::Step>;

    struct Result {
        Source atPoints;
        Source atRows;
        /// What a fold found.
        const std::uint32_t* positions;
        /// What a load in a loop has kept: where that starts in memory, and the tile's first extent and
        /// points.
        std::tuple<const std::byte*, Index, int> kept;
    };

    /// An element-wise step that waits for its turns.
    struct Queued {
        MapLoop map;
        std::byte* out;
        std::array<Source, 3> operands;
        /// The bytes from one point to the next: of each operand, and of the result.
        std::array<int, 3> pitches;
        int pitch;
    };

    void runOnce(const Tile& first);
    void run(Steps steps, const Tile& tile);
    void execute(const Plan::Step& step, const Tile& tile);
    void enqueue(const Plan::Step& step, std::byte* out, const std::array<Source, 3>& operands);
    void runQueued(const Tile& tile);
    void produce(const Plan::Step& step, const Tile& tile, std::byte* out) const;
    void gather(const Plan::Step& step, const Tile& tile, std::byte* out) const;
    void publish(const Plan::Step& step, const Tile& tile, const void* values);
    int countOf(const Plan::Step& step, const Tile& tile) const;
    std::byte* scratch(Index offset) const { return scratch_.data() + offset; }

    // In neighbours.cpp.
    /// Null unless they follow each other in memory.
    const std::byte* neighboursInPlace(const Plan::Step& step, const Tile& tile) const;
    void readNeighbours(const Plan::Step& step, const Tile& tile, std::byte* out) const;

    // In folds.cpp.
    void sumLoop(const Plan::Step& step, Steps body, const Tile& tile);
    void foldLoop(const Plan::Step& step, Steps body, const Tile& tile);
    void foldRows(const Plan::Step& step, const Tile& tile);
    void finishFold(const Plan::Step& step, const CombineLoops& loops, const Tile& tile);
    const std::byte* loadInLoop(const Plan::Step& step, const Tile& tile);

    const Plan& plan_;
    /// Spares a small kernel an allocation.
    alignas(Scratch::cacheLine) std::byte spare_[8192];
    Scratch scratch_;
    core::SmallVector<Result, 32> results_;
    core::SmallVector<Queued, 16> queued_;
    Prefetcher prefetcher_;
    /// Whether this tile is worked in strips.
    bool hasStrips_ = false;
    /// Where the band begins for which the steps that run once have run.
    Index band_ = core::none;
};

/// Fills the rest of a block with the first value, so that no instruction ever sees a made-up one.
inline void padToBlock(const Plan::Step& step, std::byte* values, int count) {
    if (count >= blockLength) return;
    step.copy(values + count * sizeOf(step.instruction.type), {1, 0}, values, {0, 0}, blockLength - count, 1);
}

}  // namespace kiln::cpu
