// The program's Values are `key`, which is not zero where `value` is kept, and it has the pointers
// `results()` and `count()`.
#pragma once

#include "backend/cuda/kernels/in_order.cuh"

namespace kiln::cuda {

template <class Program>
__device__ __forceinline__ void compact(const Program& program, const GeometryOf<Program>& geometry) {
    using Count = typename Program::Count;
    using Tally = scalar::Sum<Count>;
    constexpr int width = Program::width;
    constexpr int items = width * Program::unroll;

    const Count length = geometry.combinedPoints;
    const Count first = (Count{blockIdx.x} * blockThreads + threadIdx.x) * items;
    typename Program::Values units[Program::unroll][width];
    evaluateUnits(program, first, Count{width}, length, PointsInOrder<Program>{geometry}, units);
    unsigned kept = 0;
#pragma unroll
    for (int i = 0; i < items; ++i)
        kept |= (first + i < length && units[i / width][i % width].key != 0 ? 1U : 0U) << i;

    const auto lanes = scanWarp<Tally>(static_cast<Count>(__popc(kept)));
    const auto warps = scanWarpTotals<Tally>(lanes.total);
    const LookBack<Tally> tiles(geometry.workspace, 0, blockIdx.x, gridDim.x);
    tiles.publish(warps.total);

    // The tile's results are gathered in shared memory, so that they leave in coalesced stores.
    __shared__ Padded<decltype(Program::Values::value), blockThreads * items> results;
    auto next = static_cast<unsigned>(warps.before + lanes.before);
#pragma unroll
    for (int i = 0; i < items; ++i) {
        if ((kept >> i & 1U) != 0) results[next++] = units[i / width][i % width].value;
    }

    const Count before = tiles.await(warps.total);
    for (unsigned slot = threadIdx.x; slot < warps.total; slot += blockThreads)
        program.results()[before + slot] = results[slot];
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) *program.count() = before + warps.total;
}

}  // namespace kiln::cuda
