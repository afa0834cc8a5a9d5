// The program's Values are one accumulator's state, and it has that one's `identity` and `combine`.
#pragma once

#include "backend/cuda/kernels/look_back.cuh"
#include "backend/cuda/kernels/program.cuh"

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

/// A thread for each line: for short lines, or many side by side. The steps are points, and the width is 1.
template <class Program>
__device__ __forceinline__ void scanLines(const Program& program, const GeometryOf<Program>& geometry) {
    using Count = typename Program::Count;
    const Count number = Count{blockIdx.x} * blockThreads + threadIdx.x;
    if (number >= geometry.keptSteps) return;
    const Line<Program> line(geometry, number);
    typename Program::Values running[1] = {Program::identity()};
#pragma unroll 1
    for (Count first = 0; first < geometry.combinedPoints; first += Program::unroll) {
        typename Program::Values values[Program::unroll][1];
        evaluateUnits(program, first, Count{1}, geometry.combinedPoints, line, values);
#pragma unroll
        for (int i = 0; i < Program::unroll; ++i) {
            running[0] = Program::combine(running[0], values[i][0]);
            if (first + i < geometry.combinedPoints) program.store(line(first + i), running);
        }
    }
}

/// A block for each tile of each line; the combined steps are tiles. A warp takes its part in rounds of a
/// unit a lane, so that loads and stores are coalesced. What lies past the end precedes nothing, so it does
/// no harm.
template <class Program>
__device__ __forceinline__ void scanTiles(const Program& program, const GeometryOf<Program>& geometry) {
    using Count = typename Program::Count;
    using Values = typename Program::Values;
    constexpr int width = Program::width;
    constexpr int rounds = Program::unroll;
    constexpr Count roundPoints = warpThreads * width;

    // Interleaved lines share sectors, so their tiles run together and meet in the L2 cache.
    constexpr bool areInterleaved = Program::combinedBegin != 0;
    const Count major = areInterleaved ? blockIdx.x / geometry.keptSteps
                                       : divide(Count{blockIdx.x}, geometry.steps[Program::combinedBegin]);
    const Count minor = blockIdx.x - major * (areInterleaved ? geometry.keptSteps : geometry.combinedSteps);
    const Count lineNumber = areInterleaved ? minor : major;
    const Count tile = areInterleaved ? major : minor;
    const Count first = (tile * blockWarps + warpIndex()) * rounds * roundPoints + laneIndex() * width;
    const Count length = geometry.combinedPoints;
    const Line<Program> line(geometry, lineNumber);
    Values values[rounds][width];
    evaluateUnits(program, first, roundPoints, length, line, values);

    Values warpTotal = Program::identity();
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
        Values running = Program::identity();
#pragma unroll
        for (int i = 0; i < width; ++i)
            values[round][i] = running = Program::combine(running, values[round][i]);
        const Prefix<Values> lanes = scanWarp<Program>(running);
        const Values before = Program::combine(warpTotal, lanes.before);
#pragma unroll
        for (int i = 0; i < width; ++i) values[round][i] = Program::combine(before, values[round][i]);
        warpTotal = Program::combine(warpTotal, lanes.total);
    }

    const Prefix<Values> warps = scanWarpTotals<Program>(warpTotal);
    const LookBack<Program> tiles(geometry.workspace, lineNumber, tile, geometry.combinedSteps);
    tiles.publish(warps.total);
    const Values before = Program::combine(tiles.await(warps.total), warps.before);

#pragma unroll
    for (int round = 0; round < rounds; ++round) {
        const Count start = first + round * roundPoints;
#pragma unroll
        for (int i = 0; i < width; ++i) values[round][i] = Program::combine(before, values[round][i]);
        if (start + width <= length) {
            program.store(line(start), values[round]);
            continue;
        }
#pragma unroll
        for (int i = 0; i < width - 1; ++i) {
            const Values one[1] = {values[round][i]};
            if (start + i < length) program.store(line(start + i), one);
        }
    }
}

}  // namespace kiln::cuda
