// Scans by users' operators. An interpreted operator is quick only on many pairs at once, so a tile is held
// as rows of lanes, with its lines running down them, and a few long lines are cut into many short ones.
#include "backend/cpu/engine/engine.hpp"
#include "backend/cpu/engine/evaluator.hpp"
#include "backend/cpu/engine/operator_loop.hpp"
#include "backend/cpu/parallel.hpp"

namespace kiln::cpu {
namespace {

using Writes = core::ScanWith::Writes;

constexpr Index enoughLanes = 64;
constexpr Index groupLength = 4;
/// With this many independent lines of tiles, cutting the lines as well is not worth a second pass.
constexpr Index enoughLines = 64;
constexpr Index tilesInChunk = 16;

/// Room for so many states.
class StateBuffer : public States {
public:
    StateBuffer(const core::Kernel& kernel, const core::ScanWith& sink, Index count)
        : memory_(bytesBefore(kernel, sink, count, sink.members.size())) {
        for (std::size_t i = 0; i < sink.members.size(); ++i)
            addMember(memory_.data() + bytesBefore(kernel, sink, count, i),
                      kernel.typeOf(sink.members[i].value));
    }

private:
    static Index bytesBefore(const core::Kernel& kernel, const core::ScanWith& sink, Index count,
                             std::size_t end) {
        constexpr Index line = Scratch::cacheLine;
        Index bytes = 0;
        for (std::size_t i = 0; i < end; ++i)
            bytes += core::roundUp(count * static_cast<Index>(sizeOf(kernel.typeOf(sink.members[i].value))),
                                   line) +
                     line;
        return bytes;
    }

    Scratch memory_;
};

/// `length` rows of `lanes` states each.
struct Lines {
    States states;
    Index lanes;
    Index length;

    States row(Index number) const { return states + number * lanes; }
};

enum class Wants : bool { lastRow, everyRow };

/// Scans in place. `spare` has room for 4/3 of the states.
void scanDown(OperatorLoop& combine, const Lines& lines, const States& spare, Wants wants) {
    const Index lanes = lines.lanes;
    const Index groups =
        lanes < enoughLanes && lines.length >= 2 * groupLength ? lines.length / groupLength : 0;
    if (groups > 0) {
        // Each group of rows is scanned as lanes of its own, then completed by a scan of the groups' totals.
        const Lines grouped{spare, groups * lanes, groupLength};
        const Pitch apart{groupLength * lanes, lanes};
        const Pitch together{lanes, grouped.lanes};
        for (Index lane = 0; lane < lanes; ++lane)
            copyStates(spare + lane, together, lines.states + lane, apart, groups, groupLength);
        for (Index row = 1; row < groupLength; ++row)
            combine.extend(grouped.row(row - 1), grouped.row(row), grouped.lanes);
        const Lines totals{grouped.row(groupLength - 1), lanes, groups};
        scanDown(combine, totals, grouped.row(groupLength), wants);
        if (wants == Wants::lastRow) {
            copyStates(lines.row(groups * groupLength - 1), totals.row(groups - 1), lanes);
        } else {
            for (Index row = 0; row < groupLength - 1; ++row)
                combine.extend(totals.states, grouped.row(row) + lanes, grouped.lanes - lanes);
            for (Index lane = 0; lane < lanes; ++lane) {
                copyStates(lines.states + lane, {apart.outer, apart.inner}, spare + lane,
                           {together.outer, together.inner}, groupLength, groups);
            }
        }
    }
    for (Index row = std::max<Index>(groups * groupLength, 1); row < lines.length; ++row)
        combine.extend(lines.row(row - 1), lines.row(row), lanes);
}

/// Cuts long lines into chunks, finds what precedes each, and then scans all chunks at once.
/// The cuts depend on the shape alone, so the bits do not depend on the number of threads.
class Scanner {
public:
    Scanner(const core::Kernel& kernel, const core::ScanWith& sink)
        : kernel_(kernel),
          sink_(sink),
          tiling_(kernel),
          wanted_(wantedBy(sink)),
          plan_(kernel, tiling_, wanted_),
          chunkTiles_(tiling_.keptTiles() >= enoughLines ? tiling_.combinedTiles() : tilesInChunk),
          chunksInLine_(core::ceilDiv(tiling_.combinedTiles(), chunkTiles_)),
          before_(kernel, sink, chunksInLine_ > 1 ? tiling_.keptTiles() * chunksInLine_ * mostLanes() : 0) {}

    void run() const {
        if (chunksInLine_ > 1) findWhatPrecedes();
        forChunks([&](Task& task, Index chunk) {
            if (sink_.writes == Writes::lastPoint && !endsLine(chunk)) return;
            const bool hasBefore = chunk % chunksInLine_ > 0;
            if (hasBefore) copyStates(task.carry, before(chunk), lanesOf(chunk));
            scanChunk(task, chunk, hasBefore,
                      sink_.writes == Writes::lastPoint ? Wants::lastRow : Wants::everyRow);
            if (sink_.writes != Writes::lastPoint) return;
            for (std::size_t i = 0; i < sink_.members.size(); ++i)
                writeResults(task.carry[i].data, kernel_, sink_.members[i].target,
                             tiling_.tile(chunk / chunksInLine_));
        });
    }

private:
    struct Task {
        Evaluator evaluator;
        OperatorLoop combine;
        StateBuffer tile;
        StateBuffer spare;
        /// The last row of the latest tile.
        StateBuffer carry;
    };

    static std::vector<Wanted> wantedBy(const core::ScanWith& sink) {
        std::vector<Wanted> wanted;
        for (const core::Store::Output& member : sink.members) wanted.push_back({member.value});
        return wanted;
    }

    Index mostLanes() const { return tiling_.box().points(kernel_.kept()); }
    Index lanesOf(Index chunk) const {
        return tiling_.tile(chunk / chunksInLine_).shape.points(kernel_.kept());
    }
    bool endsLine(Index chunk) const { return (chunk + 1) % chunksInLine_ == 0; }
    States before(Index chunk) const { return before_ + chunk * mostLanes(); }

    template <class Work>
    void forChunks(const Work& work) const {
        const Index steps =
            std::ssize(sink_.combine.program) * std::min(chunkTiles_, tiling_.combinedTiles());
        const Index grain = core::ceilDiv(plan_.grain() * plan_.stepsInTile + 1, plan_.stepsInTile + steps);
        const Index points = tiling_.box().points();
        parallelFor(tiling_.keptTiles() * chunksInLine_, grain, [&](Index begin, Index end) {
            Task task{Evaluator(plan_),
                      {kernel_, sink_.combine},
                      {kernel_, sink_, points},
                      {kernel_, sink_, 2 * points},
                      {kernel_, sink_, mostLanes()}};
            for (Index chunk = begin; chunk < end; ++chunk) work(task, chunk);
        });
    }

    void findWhatPrecedes() const {
        forChunks([&](Task& task, Index chunk) {
            if (endsLine(chunk)) return;
            scanChunk(task, chunk, false, Wants::lastRow);
            copyStates(before(chunk + 1), task.carry, lanesOf(chunk));
        });
        OperatorLoop combine(kernel_, sink_.combine);
        for (Index chunk = 0; chunk < tiling_.keptTiles() * chunksInLine_; ++chunk) {
            if (chunk % chunksInLine_ > 1) combine.extend(before(chunk - 1), before(chunk), lanesOf(chunk));
        }
    }

    void scanChunk(Task& task, Index chunk, bool hasCarry, Wants wants) const {
        const Index first = chunk % chunksInLine_ * chunkTiles_;
        for (Index index = first; index < std::min(first + chunkTiles_, tiling_.combinedTiles()); ++index) {
            const Tile tile = tiling_.tile(chunk / chunksInLine_, index);
            const Lines lines = load(task, tile);
            if (std::exchange(hasCarry, true)) task.combine.extend(task.carry, lines.states, lines.lanes);
            scanDown(task.combine, lines, task.spare, wants);
            copyStates(task.carry, lines.row(lines.length - 1), lines.lanes);
            if (wants == Wants::everyRow)
                sink_.writes == Writes::tagged ? storeTagged(lines, tile) : store(task, lines, tile);
        }
    }

    bool isTransposed(const Lines& lines) const { return kernel_.combinesInnerAxes() && lines.lanes > 1; }

    Lines load(Task& task, const Tile& tile) const {
        task.evaluator.evaluate(tile);
        States values;
        for (const auto& [value, target] : sink_.members)
            values.addMember(const_cast<void*>(task.evaluator.values(value)), kernel_.typeOf(value));
        Lines lines{task.tile, tile.shape.points(kernel_.kept()), tile.shape.points(kernel_.combined)};
        isTransposed(lines)
            ? copyStates(lines.states, {1, lines.lanes}, values, {lines.length, 1}, lines.lanes, lines.length)
            : copyStates(lines.states, values, tile.points);
        return lines;
    }

    void store(const Task& task, const Lines& lines, const Tile& tile) const {
        if (isTransposed(lines))
            copyStates(task.spare, {1, lines.length}, lines.states, {lines.lanes, 1}, lines.length,
                       lines.lanes);
        const States& values = isTransposed(lines) ? task.spare : lines.states;
        for (std::size_t i = 0; i < values.members(); ++i)
            writeTile(copyLoop(values[i].type), values[i].data, kernel_.accesses[sink_.members[i].target],
                      tile);
    }

    /// All lanes of a row have one tag.
    void storeTagged(const Lines& lines, Tile tile) const {
        const States::Member tags = lines.states[0];
        for (Index row = 0; row < lines.length; ++row) {
            const Index at = row * lines.lanes;
            const scalar::u64 tag = tags.type == core::Type::u32
                                        ? reinterpret_cast<const scalar::u32*>(tags.data)[at]
                                        : reinterpret_cast<const scalar::u64*>(tags.data)[at];
            if (tag % 2 == 0) continue;
            tile.origin[kernel_.combined.begin] = static_cast<Index>(tag / 2) - 1;
            for (std::size_t i = 1; i < sink_.members.size(); ++i) {
                const auto [data, type] = lines.states[i];
                const core::Slot target = sink_.members[i].target;
                if (lines.lanes > 1) {
                    writeResults(data + at * sizeOf(type), kernel_, target, tile);
                } else {
                    const core::Access& access = kernel_.accesses[target];
                    std::memcpy(addressOf(access, access.map(tile.origin)), data + at * sizeOf(type),
                                sizeOf(type));
                }
            }
        }
    }

    const core::Kernel& kernel_;
    const core::ScanWith& sink_;
    Tiling tiling_;
    std::vector<Wanted> wanted_;
    Plan plan_;
    Index chunkTiles_;
    Index chunksInLine_;
    StateBuffer before_;
};

}  // namespace

void run(const core::Kernel& kernel, const core::ScanWith& sink) { Scanner(kernel, sink).run(); }

}  // namespace kiln::cpu
