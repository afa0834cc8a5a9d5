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

template <class Program>
__device__ __forceinline__ void reduceByKey(const Program& program, const GeometryOf<Program>& geometry) {
    using Count = typename Program::Count;
    using Combiner = typename Program::Combiner;
    using Stretch = Segmented<Combiner, Count>;
    using Key = decltype(Program::Values::key);
    using Result = typename Combiner::State;
    constexpr int width = Program::width;
    constexpr int items = width * Program::unroll;

    const Count length = geometry.combinedPoints;
    const Count first = (Count{blockIdx.x} * blockThreads + threadIdx.x) * items;
    const PointsInOrder<Program> pointAt{geometry};
    const Count afterWarp = first + (warpThreads - laneIndex()) * items;
    const Key keyAfterWarp = evaluateOne(program, pointAt(afterWarp < length ? afterWarp : Count{0})).key;
    typename Program::Values units[Program::unroll][width];
    evaluateUnits(program, first, Count{width}, length, pointAt, units);
    pointAt.prefetch(program);
    const auto item = [&](int i) -> typename Program::Values& { return units[i / width][i % width]; };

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
    const LookBack<Stretch> tiles(geometry.workspace, 0, blockIdx.x, gridDim.x);
    tiles.publish(warps.total);

    // The tile's runs are gathered in shared memory, so that they leave in coalesced stores.
    __shared__ Key keys[padded(blockThreads * items)];
    __shared__ Result results[padded(blockThreads * items)];
    if (ends != 0) {
        const auto before = Stretch::combine(warps.before, lanes.before);
        auto slot = static_cast<unsigned>(before.ends);
        Result carried = before.open;
#pragma unroll
        for (int i = 0; i < items; ++i) {
            if ((ends >> i & 1U) == 0) continue;
            keys[padded(slot)] = item(i).key;
            results[padded(slot++)] = Combiner::combine(carried, item(i).value);
            carried = Combiner::identity();
        }
    }

    const auto before = tiles.await(warps.total);
    for (unsigned slot = threadIdx.x; slot < warps.total.ends; slot += blockThreads) {
        const Result result = results[padded(slot)];
        program.keys()[before.ends + slot] = keys[padded(slot)];
        program.results()[before.ends + slot] = slot == 0 ? Combiner::combine(before.open, result) : result;
    }
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) *program.count() = before.ends + warps.total.ends;
}

}  // namespace kiln::cuda
