#pragma once

#include "backend/cpu/engine/evaluator.hpp"

namespace kiln::cpu {

/// Combines the tiles that share their kept points. A few are taken in a row, and those results in a balanced
/// tree: errors grow with the logarithm of the length, and the bits do not depend on the number of threads.
class Reducer {
public:
    static constexpr Index tilesInARow = 64;

    Reducer(const core::Kernel& kernel, std::span<const core::Accumulator> accumulators);

    const Tiling& tiling() const { return tiling_; }
    const Plan& plan() const { return plan_; }
    const CombineLoops& loops(std::size_t accumulator) const { return parts_[accumulator].loops; }

    /// The room for one kept tile's states, of all accumulators; and where one accumulator's lie in it.
    std::size_t statesBytes() const { return statesBytes_; }
    std::byte* statesOf(std::size_t accumulator, std::byte* states) const {
        return states + parts_[accumulator].offset;
    }

    void reset(std::byte* states) const;
    void merge(std::byte* states, std::byte* later) const;
    /// Overwrites `states` with the result of the combined tiles from `begin` up to `end`.
    void reduce(Evaluator& evaluator, Index kept, Index begin, Index end, std::byte* states) const;

private:
    struct Part {
        core::Accumulator accumulator;
        CombineLoops loops;
        std::size_t offset;
    };

    Tiling tiling_;
    Plan plan_;
    int keptPoints_;
    core::SmallVector<Part, 4> parts_;
    std::size_t statesBytes_ = 0;
};

}  // namespace kiln::cpu
