#include "backend/cpu/engine/engine.hpp"
#include "backend/cpu/engine/reducer.hpp"
#include "backend/cpu/parallel.hpp"

namespace kiln::cpu {

void run(const core::Kernel& kernel, const core::Reduce& sink) {
    const Reducer reducer(kernel, {sink.accumulators.data(), sink.accumulators.size()});
    const Tiling& tiling = reducer.tiling();
    const Index grain = core::ceilDiv(reducer.plan().grain(), tiling.combinedTiles());

    parallelFor(tiling.keptTiles(), grain, [&](Index begin, Index end) {
        Evaluator evaluator(reducer.plan());
        const std::size_t bytes = reducer.statesBytes();
        const Scratch scratch(3 * bytes);
        std::byte* states = scratch.data();
        std::byte* values = states + bytes;
        auto* positions = reinterpret_cast<std::uint32_t*>(values + bytes);
        for (Index kept = begin; kept < end; ++kept) {
            reducer.reduce(evaluator, kept, 0, tiling.combinedTiles(), states);
            const Tile tile = tiling.tile(kept);
            const auto results = static_cast<int>(tile.shape.points(kernel.kept()));
            for (std::size_t i = 0; i < sink.accumulators.size(); ++i) {
                reducer.loops(i).finish(reducer.statesOf(i, states), results, values, positions);
                writeResults(values, kernel, sink.accumulators[i].target, tile);
                writeResults(positions, kernel, sink.accumulators[i].positionTarget, tile);
            }
        }
    });
}

}  // namespace kiln::cpu
