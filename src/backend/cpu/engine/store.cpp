#include "backend/cpu/engine/engine.hpp"
#include "backend/cpu/engine/evaluator.hpp"
#include "backend/cpu/parallel.hpp"

namespace kiln::cpu {
namespace {

void store(const core::Kernel& kernel, const core::Store::Outputs& atPoints,
           const core::Store::Outputs& atRows) {
    core::SmallVector<Wanted, 4> wanted;
    for (const auto& [value, target] : atPoints) wanted.push_back({value, target});
    for (const auto& [value, target] : atRows) wanted.push_back({.value = value, .where = Wanted::atRows});
    const Tiling tiling(kernel);
    const Plan plan(kernel, tiling, {wanted.data(), wanted.size()});

    parallelFor(tiling.keptTiles(), plan.grain(), [&](Index begin, Index end) {
        Evaluator evaluator(plan);
        for (Index index = begin; index < end; ++index) {
            const Tile tile = tiling.tile(index);
            evaluator.evaluate(tile);
            for (const core::Store::Output& output : atPoints) {
                const core::Access& target = kernel.accesses[output.target];
                const void* values = evaluator.values(output.value);
                if (values != addressOf(target, target.map(tile.origin)))
                    writeTile(copyLoop(target.type), values, target, tile);
            }
            for (const auto& [value, target] : atRows)
                writeResults(evaluator.rowValues(value), kernel, target, tile);
        }
    });
}

}  // namespace

void run(const core::Kernel& kernel, const core::Store& sink) { store(kernel, sink.outputs, {}); }
void run(const core::Kernel& kernel, const core::StoreRows& sink) {
    store(kernel, sink.atPoints, sink.atRows);
}

}  // namespace kiln::cpu
