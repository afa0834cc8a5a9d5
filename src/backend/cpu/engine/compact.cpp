// A first pass keeps the flags as bits and counts them; then every tile knows where its values go.
#include <numeric>
#include <vector>

#include "backend/cpu/engine/engine.hpp"
#include "backend/cpu/engine/evaluator.hpp"
#include "backend/cpu/parallel.hpp"

namespace kiln::cpu {
namespace {

constexpr int wordBits = 64;

template <class T>
void copyFlagged(T* to, const T* from, const std::uint64_t* words, int count) {
    for (; count > 0; count -= wordBits, from += wordBits) {
        for (std::uint64_t bits = *words++; bits != 0; bits &= bits - 1) *to++ = from[std::countr_zero(bits)];
    }
}

}  // namespace

void run(const core::Kernel& kernel, const core::Compact& sink) {
    const Tiling tiling(kernel);
    const Index tiles = tiling.combinedTiles();
    const Index wordsInTile = core::ceilDiv(tiling.box().points(), wordBits);
    const auto words = std::make_unique_for_overwrite<std::uint64_t[]>(tiles * wordsInTile);
    std::vector<Index> keptBefore(tiles + 1);

    const auto forTiles = [&](const Wanted& wanted, const auto& visit) {
        const Plan plan(kernel, tiling, {&wanted, 1});
        parallelFor(tiles, plan.grain(), [&](Index begin, Index end) {
            Evaluator evaluator(plan);
            for (Index index = begin; index < end; ++index) visit(evaluator, index, tiling.tile(0, index));
        });
    };
    forTiles({sink.keep}, [&](Evaluator& evaluator, Index index, const Tile& tile) {
        evaluator.evaluate(tile);
        keptBefore[index + 1] =
            packFlags(&words[index * wordsInTile], evaluator.values(sink.keep), tile.points);
    });
    std::partial_sum(keptBefore.begin(), keptBefore.end(), keptBefore.begin());

    const core::Access& target = kernel.accesses[sink.target];
    forTiles({sink.value}, [&](Evaluator& evaluator, Index index, const Tile& tile) {
        if (keptBefore[index] == keptBefore[index + 1]) return;
        evaluator.evaluate(tile);
        core::dispatch(target.type, [&]<class T>(T) {
            copyFlagged(static_cast<Bits<T>*>(target.data) + keptBefore[index],
                        static_cast<const Bits<T>*>(evaluator.values(sink.value)),
                        &words[index * wordsInTile], tile.points);
        });
    });
    *static_cast<scalar::u64*>(kernel.accesses[sink.countTarget].data) = keptBefore.back();
}

}  // namespace kiln::cpu
