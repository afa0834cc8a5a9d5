#include <cstring>
#include <vector>

#include "backend/cpu/engine/engine.hpp"
#include "backend/cpu/engine/evaluator.hpp"
#include "backend/cpu/parallel.hpp"

namespace kiln::cpu {
namespace {

constexpr Index tilesInChunk = 64;

/// A first pass over the keys alone tells each chunk where its runs go; then all chunks are reduced at once.
class RunReducer {
public:
    RunReducer(const core::Kernel& kernel, const core::ReduceByKey& sink)
        : kernel_(kernel),
          sink_(sink),
          keysOut_(kernel.accesses[sink.keyTarget]),
          valuesOut_(kernel.accesses[sink.accumulator.target]),
          tiling_(kernel),
          keyLoops_(keyLoops(keysOut_.type)),
          loops_(combineLoops(sink.accumulator.combiner, valuesOut_.type)),
          chunks_(core::ceilDiv(tiling_.combinedTiles(), tilesInChunk)) {}

    void run() {
        if (chunks_.size() > 1) placeChunks();
        const std::array wanted{Wanted{sink_.key}, Wanted{sink_.accumulator.value}};
        forChunks(Plan(kernel_, tiling_, wanted),
                  [&](Evaluator& evaluator, Index chunk) { reduceChunk(evaluator, chunk); });
        for (const Chunk& chunk : chunks_) {
            if (chunk.firstRun > 0) loops_.merge(addressOf(valuesOut_, chunk.firstRun - 1), &chunk.spill, 1);
        }
        *static_cast<scalar::u64*>(kernel_.accesses[sink_.countTarget].data) = chunks_.back().endRun;
    }

private:
    using Key = std::uint64_t;

    struct Chunk {
        Key firstKey = 0;
        Key lastKey = 0;
        Index changes = 0;
        /// The runs that start in it.
        Index firstRun = 0;
        Index endRun = 0;
        /// What it adds to a run that started before it. Room for a value of any type.
        scalar::c64 spill{};
    };

    template <class Work>
    void forChunks(const Plan& plan, const Work& work) const {
        parallelFor(std::ssize(chunks_), 1, [&](Index begin, Index end) {
            Evaluator evaluator(plan);
            for (Index chunk = begin; chunk < end; ++chunk) work(evaluator, chunk);
        });
    }

    /// Calls `visit(keys, count, isFirst)` with each tile evaluated.
    template <class Visit>
    void forTiles(Evaluator& evaluator, Index chunk, const Visit& visit) const {
        const Index begin = chunk * tilesInChunk;
        for (Index index = begin; index < std::min(begin + tilesInChunk, tiling_.combinedTiles()); ++index) {
            const Tile tile = tiling_.tile(0, index);
            evaluator.evaluate(tile);
            visit(evaluator.values(sink_.key), tile.points, index == begin);
        }
    }

    Key keyAt(const void* keys, int index) const {
        return sizeOf(keysOut_.type) == 4 ? static_cast<const scalar::u32*>(keys)[index]
                                          : static_cast<const scalar::u64*>(keys)[index];
    }

    void placeChunks() {
        const std::array wanted{Wanted{sink_.key},
                                Wanted{.value = sink_.accumulator.value, .where = Wanted::inOtherPass}};
        forChunks(Plan(kernel_, tiling_, wanted), [&](Evaluator& evaluator, Index index) {
            Chunk chunk;
            forTiles(evaluator, index, [&](const void* keys, int count, bool isFirst) {
                if (isFirst) chunk.firstKey = chunk.lastKey = keyAt(keys, 0);
                chunk.changes +=
                    keyLoops_.countChanges(keys, count) + (keyAt(keys, 0) != chunk.lastKey ? 1 : 0);
                chunk.lastKey = keyAt(keys, count - 1);
            });
            chunks_[index] = chunk;
        });
        for (std::size_t i = 1; i < chunks_.size(); ++i) {
            const Chunk& before = chunks_[i - 1];
            const bool beforeStartsRun = i == 1 || before.firstKey != chunks_[i - 2].lastKey;
            chunks_[i].firstRun = before.firstRun + before.changes + (beforeStartsRun ? 1 : 0);
        }
    }

    void reduceChunk(Evaluator& evaluator, Index index) {
        Chunk& chunk = chunks_[index];
        loops_.reset(&chunk.spill, 1);
        std::vector<int> bounds(tiling_.box().points() + 1);
        Index run = chunk.firstRun;
        Key previousKey = index > 0 ? chunks_[index - 1].lastKey : 0;
        forTiles(evaluator, index, [&](const void* keys, int count, bool /*isFirst*/) {
            int starts = 0;
            if (run == 0 || keyAt(keys, 0) != previousKey) {
                bounds[starts++] = 0;
                std::memcpy(addressOf(keysOut_, run), keys, sizeOf(keysOut_.type));
            }
            starts += keyLoops_.findChanges(keys, count, &bounds[starts], addressOf(keysOut_, run + starts));
            bounds[starts] = count;

            const void* values = evaluator.values(sink_.accumulator.value);
            void* openRun =
                run > chunk.firstRun ? static_cast<void*>(addressOf(valuesOut_, run - 1)) : &chunk.spill;
            loops_.across(openRun, {values, nullptr, bounds[0], 1});
            loops_.segments(addressOf(valuesOut_, run), values, bounds.data(), starts);
            run += starts;
            previousKey = keyAt(keys, count - 1);
        });
        chunk.endRun = run;
    }

    const core::Kernel& kernel_;
    const core::ReduceByKey& sink_;
    const core::Access& keysOut_;
    const core::Access& valuesOut_;
    Tiling tiling_;
    KeyLoops keyLoops_;
    CombineLoops loops_;
    std::vector<Chunk> chunks_;
};

}  // namespace

void run(const core::Kernel& kernel, const core::ReduceByKey& sink) { RunReducer(kernel, sink).run(); }

}  // namespace kiln::cpu
