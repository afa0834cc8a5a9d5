// The program's Values are one accumulator's state, and it has that one's `identity` and `combine`, and
// whether that `needsOrder`.
#pragma once

#include "backend/cuda/kernels/look_back.cuh"
#include "backend/cuda/kernels/program.cuh"
#include "backend/cuda/kernels/team.cuh"

namespace kiln::cuda {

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
/// nothing, so it does no harm. Every thread of the block makes each call.
template <class Program>
class ScanTile {
public:
    using Count = typename Program::Count;
    using Values = typename Program::Values;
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
        evaluateUnits(program, first_, Count{inWarp_ * width}, length_, line, values_);
    }

    /// Of this thread's values, in a tile that is whole.
    __device__ __forceinline__ Values ownTotal() const {
        Values total = Program::identity();
        forEachLane<rounds * width>(
            [&](int i) { total = Program::combine(total, values_[i / width][i % width]); });
        return total;
    }

    /// Returns the tile's total.
    __device__ __forceinline__ Values scan(const Team<Count>& team) {
        const Prefix<Values> warps =
            scanWarpsOfTeam<Program, Program::combinedBegin == 0>(team, scanStretch(team.spacing));
        beforeStretch_ = warps.before;
        return warps.total;
    }

    __device__ __forceinline__ void store(const Values& beforeTile) {
        const Values before = Program::combine(beforeTile, beforeStretch_);
#pragma unroll
        for (int round = 0; round < rounds; ++round) {
            const Count start = first_ + round * inWarp_ * width;
#pragma unroll
            for (int i = 0; i < width; ++i) values_[round][i] = Program::combine(before, values_[round][i]);
            if (start + width <= length_) {
                program_.store(line_(start), values_[round]);
                continue;
            }
#pragma unroll
            for (int i = 0; i < width - 1; ++i) {
                const Values one[1] = {values_[round][i]};
                if (start + i < length_) program_.store(line_(start + i), one);
            }
        }
    }

private:
    /// Returns the stretch's total.
    __device__ __forceinline__ Values scanStretch(unsigned spacing) {
        constexpr int last = width - 1;
#pragma unroll
        for (int round = 0; round < rounds; ++round) {
            Values running = Program::identity();
#pragma unroll
            for (int i = 0; i < width; ++i)
                values_[round][i] = running = Program::combine(running, values_[round][i]);
        }
        for (unsigned distance = 1; distance < inWarp_; distance *= 2) {
#pragma unroll
            for (int round = 0; round < rounds; ++round) {
                const Values below = fromLaneBelow(values_[round][last], distance * spacing);
                if (place_ >= distance) values_[round][last] = Program::combine(below, values_[round][last]);
            }
        }
        Values total = Program::identity();
#pragma unroll
        for (int round = 0; round < rounds; ++round) {
            if constexpr (width > 1) {
                const Values below = fromLaneBelow(values_[round][last], spacing);
                const Values before = place_ > 0 ? Program::combine(total, below) : total;
#pragma unroll
                for (int i = 0; i < last; ++i)
                    values_[round][i] = Program::combine(before, values_[round][i]);
            }
            total = values_[round][last] = Program::combine(total, values_[round][last]);
            if (inWarp_ > 1) total = fromLane(total, laneIndex() + (inWarp_ - 1 - place_) * spacing);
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
    Values beforeStretch_;
};

/// A team for each line, which it takes a tile at a time; the combined steps are the tiles that it takes.
/// Where a few lines lie side by side, gridDim.y blocks share each. A first launch then only finds their
/// totals.
template <class Program>
__device__ __forceinline__ void scanLines(const Program& program, const GeometryOf<Program>& geometry) {
    using Count = typename Program::Count;
    using Values = typename Program::Values;
    const auto team = Team<Count>::template of<Program>(geometry.lanes);
    // A team past the last line repeats it, so that it can take part in shuffles and barriers.
    const bool hasLine = team.output < geometry.keptSteps;
    const Count number = hasLine ? team.output : geometry.keptSteps - 1;
    const Line<Program> line(geometry, number);
    const auto totalOf = [&](unsigned block) -> Values& {
        return static_cast<Values*>(geometry.workspace)[scalar::u64{block} * geometry.keptSteps + number];
    };

    const Count tilePoints = team.size * Program::unroll * Program::width;
    const Count begin = blockIdx.y * geometry.combinedSteps * tilePoints;
    const Count end = min(begin + geometry.combinedSteps * tilePoints, geometry.combinedPoints);

    Values before = Program::identity();
    if constexpr (Program::combinedBegin != 0) {
        if (geometry.onlyFindsTotals) {
#pragma unroll 1
            for (Count start = begin; start < end; start += tilePoints) {
                ScanTile<Program> tile(program, geometry, team, line, start);
                before = Program::combine(before, Program::needsOrder ? tile.scan(team) : tile.ownTotal());
            }
            if (!Program::needsOrder) combineTeam<Program, false>(team, before);
            if (hasLine && team.member == 0) totalOf(blockIdx.y) = before;
            return;
        }
#pragma unroll 8
        for (unsigned block = 0; block < blockIdx.y; ++block)
            before = Program::combine(before, totalOf(block));
    }
#pragma unroll 1
    for (Count start = begin; start < end; start += tilePoints) {
        ScanTile<Program> tile(program, geometry, team, line, start);
        const Values total = tile.scan(team);
        // Where warps share a sector, it is written far sooner if their parts come together.
        if constexpr (Program::combinedBegin != 0) __syncthreads();
        if (hasLine) tile.store(before);
        before = Program::combine(before, total);
    }
}

/// For long lines along memory: a block for each tile of each line. The combined steps are tiles.
template <class Program>
__device__ __forceinline__ void scanTiles(const Program& program, const GeometryOf<Program>& geometry) {
    using Count = typename Program::Count;
    constexpr Count tilePoints = blockThreads * Program::unroll * Program::width;
    const auto lineOf = [&](Count block) { return divide(block, geometry.steps[0]); };
    const auto tileOf = [&](Count block) { return block - lineOf(block) * geometry.combinedSteps; };

    const auto team = Team<Count>::wholeBlock();
    const Line<Program> line(geometry, lineOf(blockIdx.x));
    ScanTile<Program> tile(program, geometry, team, line, tileOf(blockIdx.x) * tilePoints);
    // A tile's loads are idle while it looks back. Asking the L2 cache for a later tile keeps memory busy.
    if (const Count later = blockIdx.x + geometry.blocksAhead; later < gridDim.x) {
        const Count start = tileOf(later) * tilePoints;
        program.prefetch(Line<Program>(geometry, lineOf(later))(start),
                         min(tilePoints, geometry.combinedPoints - start));
    }
    const auto total = tile.scan(team);
    const LookBack<Program> tiles(geometry.workspace, lineOf(blockIdx.x), tileOf(blockIdx.x),
                                  geometry.combinedSteps);
    tiles.publish(total);
    tile.store(tiles.await(total));
}

}  // namespace kiln::cuda
