#include <cstring>

#include "backend/cpu/engine/engine.hpp"
#include "backend/cpu/engine/reducer.hpp"
#include "backend/cpu/parallel.hpp"

namespace kiln::cpu {
namespace {

/// With this many independent lines of tiles, cutting the lines as well is not worth a second pass.
constexpr Index enoughLines = 64;

/// In runs, a second accumulator finds whether one has started.
core::SmallVector<core::Accumulator, 2> accumulatorsOf(const core::Scan& sink) {
    if (sink.startsRun == core::none) return {sink.accumulator};
    return {sink.accumulator, {core::Combiner::Max, sink.startsRun}};
}

/// Cuts long lines into chunks, finds what precedes each, and then scans all chunks at once.
/// The cuts depend on the shape alone, so the bits do not depend on the number of threads.
class Scanner {
public:
    Scanner(const core::Kernel& kernel, const core::Scan& sink)
        : kernel_(kernel),
          sink_(sink),
          accumulators_(accumulatorsOf(sink)),
          reducer_(kernel, {accumulators_.data(), accumulators_.size()}),
          tiling_(reducer_.tiling()),
          target_(kernel.accesses[sink.accumulator.target]),
          chunkTiles_(tiling_.keptTiles() >= enoughLines ? tiling_.combinedTiles() : Reducer::tilesInARow),
          chunksInLine_(core::ceilDiv(tiling_.combinedTiles(), chunkTiles_)),
          before_(chunksInLine_ > 1 ? tiling_.keptTiles() * chunksInLine_ * reducer_.statesBytes() : 0) {}

    void run() const {
        if (chunksInLine_ > 1) findWhatPrecedes();
        forChunks([&](Evaluator& evaluator, Index chunk, std::byte* states, std::byte* staging) {
            if (firstTile(chunk) == 0) {
                reducer_.reset(states);
            } else {
                std::memcpy(states, before(chunk), reducer_.statesBytes());
            }
            const bool writesInPlace = tiling_.isDense(target_.map);
            forTiles(evaluator, chunk, [&](const Tile& tile) {
                scan(evaluator, tile, states,
                     writesInPlace ? addressOf(target_, target_.map(tile.origin)) : staging);
                if (!writesInPlace) writeTile(copyLoop(target_.type), staging, target_, tile);
            });
        });
    }

private:
    bool isInRuns() const { return accumulators_.size() > 1; }
    std::size_t tileBytes() const { return tiling_.box().points() * sizeOf(target_.type); }
    std::byte* before(Index chunk) const { return before_.data() + chunk * reducer_.statesBytes(); }
    Index firstTile(Index chunk) const { return chunk % chunksInLine_ * chunkTiles_; }

    /// Calls `work(evaluator, chunk, states, staging)`, with room for states and for a tile of results.
    template <class Work>
    void forChunks(const Work& work) const {
        const Index grain =
            core::ceilDiv(reducer_.plan().grain(), std::min(chunkTiles_, tiling_.combinedTiles()));
        parallelFor(tiling_.keptTiles() * chunksInLine_, grain, [&](Index begin, Index end) {
            Evaluator evaluator(reducer_.plan());
            const Scratch scratch(reducer_.statesBytes() + tileBytes());
            for (Index chunk = begin; chunk < end; ++chunk)
                work(evaluator, chunk, scratch.data(), scratch.data() + reducer_.statesBytes());
        });
    }

    template <class Visit>
    void forTiles(Evaluator& evaluator, Index chunk, const Visit& visit) const {
        const Index end = std::min(firstTile(chunk) + chunkTiles_, tiling_.combinedTiles());
        for (Index index = firstTile(chunk); index < end; ++index) {
            const Tile tile = tiling_.tile(chunk / chunksInLine_, index);
            evaluator.evaluate(tile);
            visit(tile);
        }
    }

    void scan(const Evaluator& evaluator, const Tile& tile, std::byte* states, void* out) const {
        const CombineLoops& loops = reducer_.loops(0);
        const void* starts = isInRuns() ? evaluator.values(accumulators_[1].value) : nullptr;
        (kernel_.combinesInnerAxes() ? loops.scanAcross : loops.scanDown)(
            states, evaluator.rows(accumulators_[0], tile), static_cast<const scalar::b8*>(starts), out);
    }

    /// A chunk's last running result, and where a run has started in it.
    void sumUpInOrder(Evaluator& evaluator, Index chunk, std::byte* states, std::byte* staging) const {
        reducer_.reset(states);
        forTiles(evaluator, chunk, [&](const Tile& tile) {
            scan(evaluator, tile, states, staging);
            if (!isInRuns()) return;
            const auto findStarts =
                kernel_.combinesInnerAxes() ? reducer_.loops(1).across : reducer_.loops(1).down;
            findStarts(reducer_.statesOf(1, states), evaluator.rows(accumulators_[1], tile));
        });
    }

    void findWhatPrecedes() const {
        forChunks([&](Evaluator& evaluator, Index chunk, std::byte* /*states*/, std::byte* staging) {
            if (firstTile(chunk) == 0) return;
            if (sink_.needsOrder()) return sumUpInOrder(evaluator, chunk - 1, before(chunk), staging);
            reducer_.reduce(evaluator, chunk / chunksInLine_, firstTile(chunk - 1), firstTile(chunk),
                            before(chunk));
        });

        // The chunks' own results are scanned in their turn.
        const auto lines = static_cast<int>(tiling_.box().points(kernel_.kept()));
        const Scratch running(reducer_.statesBytes());
        const Scratch result(tileBytes());
        for (Index chunk = 0; chunk < tiling_.keptTiles() * chunksInLine_; ++chunk) {
            if (firstTile(chunk) == 0) {
                reducer_.reset(running.data());
                continue;
            }
            const auto* starts =
                isInRuns() ? reinterpret_cast<scalar::b8*>(reducer_.statesOf(1, before(chunk))) : nullptr;
            reducer_.loops(0).scanDown(running.data(), {before(chunk), nullptr, lines, 1}, starts,
                                       result.data());
            std::memcpy(before(chunk), result.data(), lines * sizeOf(target_.type));
        }
    }

    const core::Kernel& kernel_;
    const core::Scan& sink_;
    core::SmallVector<core::Accumulator, 2> accumulators_;
    Reducer reducer_;
    const Tiling& tiling_;
    const core::Access& target_;
    Index chunkTiles_;
    Index chunksInLine_;
    Scratch before_;
};

}  // namespace

void run(const core::Kernel& kernel, const core::Scan& sink) { Scanner(kernel, sink).run(); }

}  // namespace kiln::cpu
