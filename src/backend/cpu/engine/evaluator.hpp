#pragma once

#include "backend/cpu/engine/plan.hpp"
#include "backend/cpu/engine/scratch.hpp"

namespace kiln::cpu {

/// Runs a plan over one tile after another. Each task has its own.
class Evaluator {
public:
    explicit Evaluator(const Plan& plan);

    void evaluate(const Tile& tile);

    /// A wanted value at the points of the last tile: in scratch memory, in its source or in its target.
    const void* values(core::Value value) const { return sources_[value].data; }
    /// The last tile's values for an accumulator, in rows along the leading group of axes.
    Rows rows(const core::Accumulator& accumulator, const Tile& tile) const;

private:
    void execute(const Plan::Step& step, const Tile& tile);
    void produce(const Plan::Step& step, const Tile& tile, std::byte* out) const;
    void gather(const Plan::Step& step, const Tile& tile, std::byte* out) const;

    const Plan& plan_;
    Scratch scratch_;
    core::SmallVector<Source, 32> sources_;
};

}  // namespace kiln::cpu
