#include "backend/cpu/engine/reducer.hpp"

#include "backend/cpu/parallel.hpp"

namespace kiln::cpu {
namespace {

Plan planFor(const core::Kernel& kernel, const Tiling& tiling,
             std::span<const core::Accumulator> accumulators) {
    core::SmallVector<Wanted, 4> wanted;
    for (const core::Accumulator& accumulator : accumulators) {
        wanted.push_back({accumulator.value});
        if (accumulator.position != core::none) wanted.push_back({accumulator.position});
    }
    return {kernel, tiling, {wanted.data(), wanted.size()}};
}

}  // namespace

Reducer::Reducer(const core::Kernel& kernel, std::span<const core::Accumulator> accumulators)
    : tiling_(kernel),
      plan_(planFor(kernel, tiling_, accumulators)),
      keptPoints_(static_cast<int>(tiling_.box().points(kernel.kept()))) {
    for (const core::Accumulator& accumulator : accumulators) {
        const CombineLoops loops = combineLoops(accumulator.combiner, kernel.typeOf(accumulator.value));
        parts_.push_back({accumulator, loops, statesBytes_});
        statesBytes_ += core::roundUp(keptPoints_ * static_cast<Index>(loops.stateSize), Scratch::cacheLine);
    }
}

void Reducer::reset(std::byte* states) const {
    for (const Part& part : parts_) part.loops.reset(states + part.offset, keptPoints_);
}

void Reducer::merge(std::byte* states, std::byte* later) const {
    for (const Part& part : parts_) part.loops.merge(states + part.offset, later + part.offset, keptPoints_);
}

void Reducer::reduce(Evaluator& evaluator, Index kept, Index begin, Index end, std::byte* states) const {
    if (end - begin <= tilesInARow) {
        reset(states);
        for (Index index = begin; index < end; ++index) {
            const Tile tile = tiling_.tile(kept, index);
            evaluator.evaluate(tile);
            for (const Part& part : parts_) {
                const auto combine = plan_.kernel.combinesInnerAxes() ? part.loops.across : part.loops.down;
                combine(states + part.offset, evaluator.rows(part.accumulator, tile));
            }
        }
        return;
    }

    const Index middle = begin + (end - begin) / 2;
    const Scratch later(statesBytes_);
    const auto firstHalf = [&] { reduce(evaluator, kept, begin, middle, states); };
    if (threadCount() > 1 && end - begin > 2 * plan_.grain()) {
        const auto secondHalf = [&] {
            Evaluator own(plan_);
            reduce(own, kept, middle, end, later.data());
        };
        parallelInvoke(firstHalf, secondHalf);
    } else {
        firstHalf();
        reduce(evaluator, kept, middle, end, later.data());
    }
    merge(states, later.data());
}

}  // namespace kiln::cpu
