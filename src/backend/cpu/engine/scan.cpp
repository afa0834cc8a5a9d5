#include <cstring>

#include "backend/cpu/engine/engine.hpp"
#include "backend/cpu/engine/reducer.hpp"
#include "backend/cpu/parallel.hpp"

namespace kiln::cpu {
namespace {

/// With this many independent lines of tiles, cutting the lines as well is not worth a second pass.
constexpr Index enoughLines = 64;

/// Cuts long lines into chunks, finds what precedes each by reducing, and then scans all chunks at once.
/// The cuts depend on the shape alone, so the bits do not depend on the number of threads.
class Scanner {
public:
    Scanner(const core::Kernel& kernel, const core::Scan& sink)
        : kernel_(kernel),
          accumulator_(sink.accumulator),
          reducer_(kernel, {&sink.accumulator, 1}),
          tiling_(reducer_.tiling()),
          chunkTiles_(tiling_.keptTiles() >= enoughLines ? tiling_.combinedTiles() : Reducer::tilesInARow),
          chunksInLine_(core::ceilDiv(tiling_.combinedTiles(), chunkTiles_)),
          before_(chunksInLine_ > 1 ? tiling_.keptTiles() * chunksInLine_ * reducer_.statesBytes() : 0) {}

    void run() const {
        if (chunksInLine_ > 1) findWhatPrecedes();
        const core::Access& target = kernel_.accesses[accumulator_.target];
        const std::size_t tileBytes = tiling_.box().points() * sizeOf(target.type);
        forChunks([&](Index begin, Index end) {
            Evaluator evaluator(reducer_.plan());
            const Scratch scratch(reducer_.statesBytes() + tileBytes);
            for (Index chunk = begin; chunk < end; ++chunk) {
                scanChunk(evaluator, chunk, scratch.data(), scratch.data() + reducer_.statesBytes());
            }
        });
    }

private:
    template <class Work>
    void forChunks(const Work& work) const {
        const Index tiles = std::min(chunkTiles_, tiling_.combinedTiles());
        parallelFor(tiling_.keptTiles() * chunksInLine_, core::ceilDiv(reducer_.plan().grain(), tiles), work);
    }

    std::byte* before(Index chunk) const { return before_.data() + chunk * reducer_.statesBytes(); }
    Index firstTile(Index chunk) const { return chunk % chunksInLine_ * chunkTiles_; }
    Index endTile(Index chunk) const {
        return std::min(firstTile(chunk) + chunkTiles_, tiling_.combinedTiles());
    }

    void findWhatPrecedes() const {
        forChunks([&](Index begin, Index end) {
            Evaluator evaluator(reducer_.plan());
            for (Index chunk = begin; chunk < end; ++chunk) {
                if (firstTile(chunk) == 0) continue;
                reducer_.reduce(evaluator, chunk / chunksInLine_, firstTile(chunk - 1), firstTile(chunk),
                                before(chunk));
            }
        });
        for (Index chunk = 0; chunk < tiling_.keptTiles() * chunksInLine_; ++chunk) {
            if (chunk % chunksInLine_ > 1) reducer_.merge(before(chunk), before(chunk - 1));
        }
    }

    void scanChunk(Evaluator& evaluator, Index chunk, std::byte* states, std::byte* staging) const {
        if (firstTile(chunk) == 0) {
            reducer_.reset(states);
        } else {
            std::memcpy(states, before(chunk), reducer_.statesBytes());
        }
        const core::Access& target = kernel_.accesses[accumulator_.target];
        const bool writesInPlace = tiling_.isDense(target.map);
        const auto scan =
            kernel_.combinesInnerAxes() ? reducer_.loops(0).scanAcross : reducer_.loops(0).scanDown;
        for (Index index = firstTile(chunk); index < endTile(chunk); ++index) {
            const Tile tile = tiling_.tile(chunk / chunksInLine_, index);
            evaluator.evaluate(tile);
            scan(states, evaluator.rows(accumulator_, tile),
                 writesInPlace ? addressOf(target, target.map(tile.origin)) : staging);
            if (!writesInPlace) writeTile(copyLoop(target.type), staging, target, tile);
        }
    }

    const core::Kernel& kernel_;
    core::Accumulator accumulator_;
    Reducer reducer_;
    const Tiling& tiling_;
    Index chunkTiles_;
    Index chunksInLine_;
    Scratch before_;
};

}  // namespace

void run(const core::Kernel& kernel, const core::Scan& sink) { Scanner(kernel, sink).run(); }

}  // namespace kiln::cpu
