// The program has a State with an `identity` and `combine`, says whether that `needsOrder`, and which results
// it `writes`. For a built-in combiner the State is its Values. For a user's operator, `apply`, it is
// Maybe<Values>.
#pragma once

#include "backend/cuda/kernels/look_back.cuh"
#include "backend/cuda/kernels/program.cuh"
#include "backend/cuda/kernels/team.cuh"

namespace kiln::cuda {

/// As in core::ScanWith.
enum class Writes { everyPoint, lastPoint, tagged };

/// Gives an operator an identity, which it never sees: the result of no points.
template <class Values>
struct Maybe {
    template <unsigned bytes, class Word, class Wider>
    using Fitting = typename scalar::Choice<alignof(Values) == bytes, Word, Wider>::Type;

    Values values;
    /// It fills what would be padding, which the compiler carries a byte to a register.
    Fitting<1, scalar::u8, Fitting<2, scalar::u16, Fitting<4, scalar::u32, scalar::u64>>> exists;
};

template <class Program, class State>
__device__ __forceinline__ State combineIfBothExist(const Program& program, const State& a, const State& b) {
    if (a.exists && b.exists) return {program.apply(a.values, b.values), true};
    return a.exists ? a : b;
}

template <class Program>
struct Line {
    Point<Program> start{};

    __device__ Line(const GeometryOf<Program>& geometry, typename Program::Count number) {
        locate<Program::keptBegin, Program::keptEnd, 1>(geometry, number, start);
    }

    __device__ __forceinline__ Point<Program> operator()(typename Program::Count position) const {
        Point<Program> at = start;
        at.along[Program::combinedBegin] = position;
        return at;
    }
};

/// The part of a line that a team holds at once. The members that share a warp take their stretch of it in
/// rounds of a unit each, so that loads and stores are coalesced. What lies past the end of the line precedes
/// nothing, so it does a built-in combiner no harm. For a user's operator, a result exists only if the point
/// that it ends at does, which a tile that `isWhole` need not ask. Every thread of the block makes each call.
template <class Program, bool isWhole = false>
class ScanTile {
public:
    using Count = typename Program::Count;
    using Values = typename Program::Values;
    using State = typename Program::State;
    static constexpr bool hasIdentity = scalar::isSame<State, Values>;
    static constexpr int width = Program::width;
    static constexpr int rounds = Program::unroll;

    __device__ __forceinline__ ScanTile(const Program& program, const GeometryOf<Program>& geometry,
                                        const Team<Count>& team, const Line<Program>& line, Count start)
        : program_(program),
          line_(line),
          length_(geometry.combinedPoints),
          inWarp_(team.membersInWarp()),
          place_(team.member & (inWarp_ - 1)),
          first_(start + ((team.member - place_) * rounds + place_) * width) {
        if constexpr (isWhole) {
            forEachLane<rounds>(
                [&](int round) { program.evaluate(line(positionOf(round, 0)), values_[round]); });
        } else {
            evaluateUnits(program, first_, Count{inWarp_ * width}, length_, line, values_);
        }
    }

    /// Of this thread's values, in a tile that is whole.
    __device__ __forceinline__ Values ownTotal() const {
        Values total = Program::identity();
        forEachLane<rounds * width>(
            [&](int i) { total = Program::combine(total, values_[i / width][i % width]); });
        return total;
    }

    /// Returns the tile's total.
    __device__ __forceinline__ State scan(const Team<Count>& team) {
        const Prefix<State> warps =
            scanWarpsOfTeam<Program, Program::combinedBegin == 0>(team, scanStretch(team.spacing), program_);
        beforeStretch_ = warps.before;
        return warps.total;
    }

    __device__ __forceinline__ void store(const State& beforeTile) {
        const State before = program_.combine(beforeTile, beforeStretch_);
#pragma unroll
        for (int round = 0; round < rounds; ++round) {
            const Count start = positionOf(round, 0);
#pragma unroll
            for (int i = 0; i < width; ++i) extend(before, round, i);
            if (Program::writes == Writes::everyPoint && exists(start + width - 1)) {
                program_.store(line_(start), values_[round]);
                continue;
            }
#pragma unroll
            for (int i = 0; i < (Program::writes == Writes::everyPoint ? width - 1 : width); ++i) {
                if (exists(start + i)) storeOne(start + i, values_[round][i]);
            }
        }
    }

private:
    __device__ __forceinline__ Count positionOf(int round, int i) const {
        return first_ + round * inWarp_ * width + i;
    }

    __device__ __forceinline__ bool exists(Count position) const { return isWhole || position < length_; }

    /// The result of a stretch that ends at or before this position.
    __device__ __forceinline__ State stateOf(const Values& values, Count position) const {
        if constexpr (hasIdentity) {
            return values;
        } else {
            return {values, exists(position)};
        }
    }

    /// Puts what directly precedes it in front of one of this thread's results.
    __device__ __forceinline__ void extend(const State& before, int round, int i) {
        Values& own = values_[round][i];
        if constexpr (hasIdentity) {
            own = Program::combine(before, own);
        } else if (before.exists && exists(positionOf(round, i))) {
            own = program_.apply(before.values, own);
        }
    }

    __device__ __forceinline__ void storeOne(Count position, const Values& values) const {
        const Values one[1] = {values};
        if constexpr (Program::writes == Writes::tagged) {
            if (values.member0 % 2 != 0) program_.store(line_(values.member0 / 2 - 1), one);
        } else if (Program::writes == Writes::everyPoint || position == length_ - 1) {
            program_.store(line_(position), one);
        }
    }

    /// Returns the stretch's total.
    __device__ __forceinline__ State scanStretch(unsigned spacing) {
        constexpr int last = width - 1;
#pragma unroll
        for (int round = 0; round < rounds; ++round) {
            extend(Program::identity(), round, 0);
#pragma unroll
            for (int i = 1; i < width; ++i)
                extend(stateOf(values_[round][i - 1], positionOf(round, i)), round, i);
        }
        for (unsigned distance = 1; distance < inWarp_; distance *= 2) {
#pragma unroll
            for (int round = 0; round < rounds; ++round) {
                const Values below = fromLaneBelow(values_[round][last], distance * spacing);
                if (place_ >= distance) extend(stateOf(below, positionOf(round, last)), round, last);
            }
        }
        const unsigned above = inWarp_ - 1 - place_;
        State total = Program::identity();
#pragma unroll
        for (int round = 0; round < rounds; ++round) {
            if constexpr (width > 1) {
                const State below =
                    stateOf(fromLaneBelow(values_[round][last], spacing), positionOf(round, 0));
                const State before = place_ > 0 ? program_.combine(total, below) : total;
#pragma unroll
                for (int i = 0; i < last; ++i) extend(before, round, i);
            }
            extend(total, round, last);
            const Values& own = values_[round][last];
            total = stateOf(inWarp_ > 1 ? fromLane(own, laneIndex() + above * spacing) : own,
                            positionOf(round, last) + above * width);
        }
        return total;
    }

    const Program& program_;
    const Line<Program>& line_;
    Count length_;
    unsigned inWarp_;
    unsigned place_;
    Count first_;
    Values values_[rounds][width];
    State beforeStretch_;
};

/// A team for each line, which it takes a tile at a time; the combined steps are the tiles that it takes.
/// Where a few lines lie side by side, gridDim.y blocks share each. A first launch then only finds their
/// totals.
template <class Program>
__device__ __forceinline__ void scanLines(const Program& program, const GeometryOf<Program>& geometry) {
    using Count = typename Program::Count;
    using State = typename Program::State;
    const auto team = Team<Count>::template of<Program>(geometry.lanes);
    // A team past the last line repeats it, so that it can take part in shuffles and barriers.
    const bool hasLine = team.output < geometry.keptSteps;
    const Count number = hasLine ? team.output : geometry.keptSteps - 1;
    const Line<Program> line(geometry, number);
    const auto totalOf = [&](unsigned block) -> State& {
        return static_cast<State*>(geometry.workspace)[scalar::u64{block} * geometry.keptSteps + number];
    };

    const Count tilePoints = team.size * Program::unroll * Program::width;
    const Count begin = blockIdx.y * geometry.combinedSteps * tilePoints;
    const Count end = min(begin + geometry.combinedSteps * tilePoints, geometry.combinedPoints);

    State before = Program::identity();
    if constexpr (Program::combinedBegin != 0) {
        if (geometry.onlyFindsTotals) {
#pragma unroll 1
            for (Count start = begin; start < end; start += tilePoints) {
                ScanTile<Program> tile(program, geometry, team, line, start);
                if constexpr (Program::needsOrder) {
                    before = program.combine(before, tile.scan(team));
                } else {
                    before = program.combine(before, tile.ownTotal());
                }
            }
            if constexpr (!Program::needsOrder) combineTeam<Program, false>(team, before);
            if (hasLine && team.member == 0) totalOf(blockIdx.y) = before;
            return;
        }
        if (Program::writes == Writes::lastPoint && end < geometry.combinedPoints) return;
#pragma unroll 8
        for (unsigned block = 0; block < blockIdx.y; ++block)
            before = program.combine(before, totalOf(block));
    }
#pragma unroll 1
    for (Count start = begin; start < end; start += tilePoints) {
        ScanTile<Program> tile(program, geometry, team, line, start);
        const State total = tile.scan(team);
        // Where warps share a sector, it is written far sooner if their parts come together.
        if constexpr (Program::combinedBegin != 0) __syncthreads();
        if (hasLine) tile.store(before);
        before = program.combine(before, total);
    }
}

/// The tile that a block of scanTiles takes.
template <class Program>
struct TileOfBlock {
    using Count = typename Program::Count;
    static constexpr Count mostPoints = blockThreads * Program::unroll * Program::width;

    __device__ TileOfBlock(const GeometryOf<Program>& geometry, Count block)
        : line(divide(block, geometry.steps[0])),
          number(block - line * geometry.combinedSteps),
          start(number * mostPoints),
          points(min(mostPoints, geometry.combinedPoints - start)) {}

    Count line;
    Count number;
    Count start;
    Count points;
};

template <bool isWhole, class Program>
__device__ __forceinline__ void scanOneTile(const Program& program, const GeometryOf<Program>& geometry,
                                            const TileOfBlock<Program>& own) {
    const auto team = Team<typename Program::Count>::wholeBlock();
    const Line<Program> line(geometry, own.line);
    ScanTile<Program, isWhole> tile(program, geometry, team, line, own.start);
    // A tile's loads are idle while it looks back. Asking the L2 cache for a later tile keeps memory busy.
    if (const typename Program::Count block = blockIdx.x + geometry.blocksAhead; block < gridDim.x) {
        const TileOfBlock<Program> later(geometry, block);
        program.prefetch(Line<Program>(geometry, later.line)(later.start), later.points);
    }
    const auto total = tile.scan(team);
    const LookBack<Program> tiles(geometry.workspace, own.line, own.number, geometry.combinedSteps, program);
    tiles.publish(total);
    const bool endsLine = own.number == geometry.combinedSteps - 1;
    if (Program::writes == Writes::lastPoint && !endsLine && !tiles.endsGroup()) return;
    tile.store(tiles.await(total));
}

/// For long lines along memory: a block for each tile of each line. The combined steps are tiles.
template <class Program>
__device__ __forceinline__ void scanTiles(const Program& program, const GeometryOf<Program>& geometry) {
    const TileOfBlock<Program> own(geometry, blockIdx.x);
    // Keeping a user's operator from the end of the line takes registers, which whole tiles cannot spare.
    if constexpr (!ScanTile<Program>::hasIdentity) {
        if (own.points == own.mostPoints) return scanOneTile<true>(program, geometry, own);
    }
    scanOneTile<false>(program, geometry, own);
}

}  // namespace kiln::cuda
