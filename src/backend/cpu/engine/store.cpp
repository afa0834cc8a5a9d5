#include "backend/cpu/engine/engine.hpp"
#include "backend/cpu/engine/evaluator.hpp"
#include "backend/cpu/parallel.hpp"

namespace kiln::cpu {

void run(const core::Kernel& kernel, const core::Store& sink) {
    core::SmallVector<Wanted, 4> wanted;
    for (const core::Store::Output& output : sink.outputs) wanted.push_back({output.value, output.target});
    const Tiling tiling(kernel);
    const Plan plan(kernel, tiling, {wanted.data(), wanted.size()});

    parallelFor(tiling.keptTiles(), plan.grain(), [&](Index begin, Index end) {
        Evaluator evaluator(plan);
        for (Index index = begin; index < end; ++index) {
            const Tile tile = tiling.tile(index);
            evaluator.evaluate(tile);
            for (const core::Store::Output& output : sink.outputs) {
                const core::Access& target = kernel.accesses[output.target];
                const void* values = evaluator.values(output.value);
                if (values != addressOf(target, target.map(tile.origin)))
                    writeTile(copyLoop(target.type), values, target, tile);
            }
        }
    });
}

}  // namespace kiln::cpu
