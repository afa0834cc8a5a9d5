#include "backend/cpu/engine/engine.hpp"
#include "backend/cpu/engine/reducer.hpp"
#include "backend/cpu/parallel.hpp"

namespace kiln::cpu {
namespace {

/// A tile without its combined axes: the points that have a result each.
class Results {
public:
    Results(const core::Kernel& kernel, const Tile& tile) : kernel_(kernel), origin_(tile.origin) {
        const core::AxisRange kept = kernel.kept();
        for (int axis = kept.begin; axis < kept.end; ++axis) tile_.shape.append(tile.shape.extents[axis]);
        tile_.points = static_cast<int>(tile_.shape.points());
    }

    int points() const { return tile_.points; }

    void write(const void* values, core::Slot slot) const {
        if (slot == core::none) return;
        const core::Access& target = kernel_.accesses[slot];
        core::Access keptOnly{addressOf(target, target.map(origin_)), target.type, {}};
        std::copy_n(&target.map.strides[kernel_.kept().begin], tile_.shape.rank,
                    keptOnly.map.strides.begin());
        writeTile(copyLoop(target.type), values, keptOnly, tile_);
    }

private:
    const core::Kernel& kernel_;
    core::PerAxis origin_;
    Tile tile_;
};

}  // namespace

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
            const Results results(kernel, tiling.tile(kept));
            for (std::size_t i = 0; i < sink.accumulators.size(); ++i) {
                reducer.loops(i).finish(reducer.statesOf(i, states), results.points(), values, positions);
                results.write(values, sink.accumulators[i].target);
                results.write(positions, sink.accumulators[i].positionTarget);
            }
        }
    });
}

}  // namespace kiln::cpu
