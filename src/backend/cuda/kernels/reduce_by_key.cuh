// The program's Values are `key` and `value`, and it has a Combiner and the pointers `keys()`, `results()`
// and `count()`.
#pragma once

#include "backend/cuda/kernels/in_order.cuh"

namespace kiln::cuda {

/// Sums up a stretch of points: how many runs end in it, and the result so far of the run left open.
template <class Inner, class Count>
struct Segmented {
    struct State {
        Count ends;
        typename Inner::State open;
    };

    __device__ static State identity() { return {0, Inner::identity()}; }
    __device__ static State combine(const State& first, const State& second) {
        return {first.ends + second.ends,
                second.ends > 0 ? second.open : Inner::combine(first.open, second.open)};
    }
};

/// Where the runs that end in one tile go. Looking back takes longer than loading, so a tile with few runs
/// parks them instead, and a second launch moves them to their place.
template <class Program>
class TileOfRuns {
public:
    using Count = typename Program::Count;
    using Combiner = typename Program::Combiner;
    using Stretch = Segmented<Combiner, Count>;
    using Key = decltype(Program::Values::key);
    using Result = typename Combiner::State;
    static constexpr int items = Program::width * Program::unroll;

    struct Parked {
        static constexpr int capacity = blockThreads * items / pointsPerParkedRun;
        Result results[capacity];
        Key keys[capacity];
    };

    __device__ TileOfRuns(const Program& program, const GeometryOf<Program>& geometry, unsigned tile)
        : lookBack(geometry.workspace, 0, tile, geometry.combinedSteps),
          program_(program),
          geometry_(geometry),
          tile_(tile) {}

    __device__ bool isLast() const { return tile_ == geometry_.combinedSteps - 1; }
    __device__ bool parks(Count runs) const {
        return geometry_.parked != nullptr && runs <= Parked::capacity && !lookBack.endsGroup() && !isLast();
    }
    __device__ Parked& parked() const { return static_cast<Parked*>(geometry_.parked)[tile_]; }

    /// The tile's first run may have begun before it.
    __device__ __forceinline__ void write(const typename Stretch::State& before, unsigned run, Key key,
                                          Result result) const {
        program_.keys()[before.ends + run] = key;
        program_.results()[before.ends + run] = run == 0 ? Combiner::combine(before.open, result) : result;
    }

    const LookBack<Stretch> lookBack;

private:
    const Program& program_;
    const GeometryOf<Program>& geometry_;
    unsigned tile_;
};

template <class Program>
__device__ __forceinline__ void reduceByKey(const Program& program, const GeometryOf<Program>& geometry) {
    using Tile = TileOfRuns<Program>;
    using Count = typename Tile::Count;
    using Combiner = typename Tile::Combiner;
    using Stretch = typename Tile::Stretch;
    using Key = typename Tile::Key;
    using Result = typename Tile::Result;
    constexpr int width = Program::width;
    constexpr int items = Tile::items;
    __shared__ Padded<Key, blockThreads * items> keys;
    __shared__ Padded<Result, blockThreads * items> results;

    const Count length = geometry.combinedPoints;
    const Count first = (Count{blockIdx.x} * blockThreads + threadIdx.x) * items;
    const PointsInOrder<Program> pointAt{geometry};
    const Count afterWarp = first + (warpThreads - laneIndex()) * items;
    const Key keyAfterWarp = evaluateOne(program, pointAt(afterWarp < length ? afterWarp : Count{0})).key;
    typename Program::Values units[Program::unroll][width];
    const auto item = [&](int i) -> typename Program::Values& { return units[i / width][i % width]; };
    if constexpr (width > 1) {
        evaluateUnits(program, first, Count{width}, length, pointAt, units);
    } else {  // With no vectors, only neighbours that lanes take side by side are coalesced.
        const unsigned back = laneIndex() * (items - 1);
        evaluateUnits(program, first - back, Count{warpThreads}, length, pointAt, units);
        forEachLane<items>([&](int i) {
            const unsigned slot = threadIdx.x * items - back + i * warpThreads;
            keys[slot] = item(i).key;
            results[slot] = item(i).value;
        });
        syncWarp();
        forEachLane<items>([&](int i) {
            const unsigned slot = threadIdx.x * items + i;
            item(i) = {keys[slot], results[slot]};
        });
    }

    // Each item becomes the result of its run up to there, as far as this thread has seen it.
    const Key keyAbove = fromLaneAbove(item(0).key, 1);
    const Key keyAfter = laneIndex() == warpThreads - 1 ? keyAfterWarp : keyAbove;
    unsigned ends = 0;
#pragma unroll
    for (int i = 0; i < items; ++i)
        ends |= (item(i).key != (i + 1 < items ? item((i + 1) % items).key : keyAfter) ? 1U : 0U) << i;
    if (first + items >= length) {  // The last point ends a run, and nothing after it does.
        const unsigned last = first < length ? 1U << (length - 1 - first) : 0U;
        ends = last != 0 ? (ends & (last - 1)) | last : 0U;
    }
    Result open = Combiner::identity();
#pragma unroll
    for (int i = 0; i < items; ++i) {
        item(i).value = Combiner::combine(open, item(i).value);
        open = (ends >> i & 1U) != 0 ? Combiner::identity() : item(i).value;
    }

    const auto lanes = scanWarp<Stretch>(typename Stretch::State{static_cast<Count>(__popc(ends)), open});
    const auto warps = scanWarpTotals<Stretch>(lanes.total);
    const Tile tile(program, geometry, blockIdx.x);
    tile.lookBack.publish(warps.total);

    // The tile's runs are gathered in shared memory, so that they leave in coalesced stores.
    if (ends != 0) {
        const auto before = Stretch::combine(warps.before, lanes.before);
        auto slot = static_cast<unsigned>(before.ends);
        Result carried = before.open;
#pragma unroll
        for (int i = 0; i < items; ++i) {
            if ((ends >> i & 1U) == 0) continue;
            keys[slot] = item(i).key;
            results[slot++] = Combiner::combine(carried, item(i).value);
            carried = Combiner::identity();
        }
    }

    if (tile.parks(warps.total.ends)) {
        __syncthreads();
        if (threadIdx.x >= warps.total.ends) return;
        tile.parked().keys[threadIdx.x] = keys[threadIdx.x];
        tile.parked().results[threadIdx.x] = results[threadIdx.x];
        return;
    }
    // Asking the L2 cache for a later tile keeps memory busy while this one waits.
    if (const Count later = blockIdx.x + geometry.blocksAhead; later < gridDim.x) {
        constexpr Count tilePoints = blockThreads * items;
        const Point<Program> start = pointAt(later * tilePoints);
        program.prefetch(start, min(tilePoints, geometry.extent0 - Count(start.along[0])));
    }
    const auto before = tile.lookBack.await(warps.total);
    for (unsigned run = threadIdx.x; run < warps.total.ends; run += blockThreads)
        tile.write(before, run, keys[run], results[run]);
    if (tile.isLast() && threadIdx.x == 0) *program.count() = before.ends + warps.total.ends;
}

/// A warp for each tile.
template <class Program>
__device__ __forceinline__ void placeParkedRuns(const Program& program, const GeometryOf<Program>& geometry) {
    const unsigned number = blockIdx.x * blockWarps + warpIndex();
    if (number >= geometry.combinedSteps) return;
    const TileOfRuns<Program> tile(program, geometry, number);
    const auto runs = tile.lookBack.total().ends;
    if (runs == 0 || !tile.parks(runs)) return;
    const auto before = tile.lookBack.recall();
    for (unsigned run = laneIndex(); run < runs; run += warpThreads)
        tile.write(before, run, tile.parked().keys[run], tile.parked().results[run]);
}

}  // namespace kiln::cuda
