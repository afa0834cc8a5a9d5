#pragma once

#include "backend/cuda/kernels/program.cuh"
#include "backend/cuda/kernels/warp.cuh"

namespace kiln::cuda {

/// `place(unit, at)` finds each of the thread's units, and says whether it exists.
template <class Program, class Place>
__device__ __forceinline__ void storeUnits(const Program& program, const GeometryOf<Program>& geometry,
                                           Place place) {
    constexpr int width = Program::width;
    const auto extent = static_cast<typename Program::Index>(geometry.extent0);
    Point<Program> at[Program::unroll];
    bool areWhole = true;
#pragma unroll
    for (int unit = 0; unit < Program::unroll; ++unit) {
        areWhole &= place(unit, at[unit]) && (width == 1 || at[unit].along[0] + width <= extent);
    }

    if (areWhole) {
        typename Program::Values values[Program::unroll][width];
#pragma unroll
        for (int unit = 0; unit < Program::unroll; ++unit) program.evaluate(at[unit], values[unit]);
#pragma unroll
        for (int unit = 0; unit < Program::unroll; ++unit) program.store(at[unit], values[unit]);
    } else if constexpr (width * Program::unroll > 1) {
#pragma unroll 1
        for (int point = 0; point < width * Program::unroll; ++point) {
            Point<Program> one;
            if (!place(point / width, one)) continue;
            one.along[0] += point % width;
            if (one.along[0] >= extent) continue;
            const typename Program::Values values[1] = {evaluateOne(program, one)};
            program.store(one, values);
        }
    }
}

/// A tile is `unroll` units for each thread of a block. The steps are units.
template <class Program, class Count>
__device__ __forceinline__ void storeTile(const Program& program, const Geometry<Count>& geometry,
                                          Count tile) {
    storeUnits(program, geometry, [&](int unit, Point<Program>& at) {
        const Count number = (tile * Program::unroll + unit) * blockThreads + threadIdx.x;
        locate<0, Program::rank, Program::width>(geometry, number, at);
        return number < geometry.keptSteps;
    });
}

template <class Program>
__device__ __forceinline__ void store(const Program& program, const GeometryOf<Program>& geometry) {
    storeTile(program, geometry, typename Program::Count{blockIdx.x});
}

/// Where the outputs are not aligned, a warp's pieces would each fill only parts of sectors. So it trades the
/// values of its part of a whole tile, and writes them a row at a time.
template <class Program, class Place>
__device__ __forceinline__ void storeThroughShared(const Program& program, const Point<Program>& corner,
                                                   Place place) {
    constexpr int width = Program::width;
    constexpr int side = transposedUnits * width;
    __shared__ typename Program::Values tile[transposedRows][side + 1];
#pragma unroll
    for (int unit = 0; unit < Program::unroll; ++unit) {
        Point<Program> at;
        place(unit, at);
        typename Program::Values values[width];
        program.evaluate(at, values);
        forEachLane<width>(
            [&](int i) { tile[threadIdx.x / 4][(unit * 4 + laneIndex() % 4) * width + i] = values[i]; });
    }
    syncWarp();
#pragma unroll
    for (int round = 0; round < Program::unroll * width; ++round) {
        const int point = round * warpThreads + laneIndex();
        const int row = warpIndex() * 8 + point / side;
        Point<Program> at = corner;
        at.along[0] += point % side;
        at.along[1] += row;
        const typename Program::Values one[1] = {tile[row][point % side]};
        program.store(at, one);
    }
}

/// The steps are tiles, a block each. A warp takes 4 units by 8 rows, so each of its accesses uses whole
/// 32-byte sectors whether memory runs along axis 0 or axis 1.
template <class Program>
__device__ __forceinline__ void storeTransposed(const Program& program, const GeometryOf<Program>& geometry) {
    using Count = typename Program::Count;
    static_assert(Program::unroll == 4 && transposedUnits == 16 && transposedRows == 8 * blockWarps);
    Point<Program> corner;
    locate<0, Program::rank, transposedUnits * Program::width>(geometry, Count{blockIdx.x}, corner);
    corner.along[1] *= transposedRows;
    const auto place = [&](int unit, Point<Program>& at) {
        at = corner;
        at.along[0] += (unit * 4 + laneIndex() % 4) * Program::width;
        at.along[1] += threadIdx.x / 4;
        return Count(at.along[0]) < geometry.extent0 && Count(at.along[1]) < geometry.extent1;
    };
    if constexpr (Program::stagesStores) {
        if (Count(corner.along[0]) + transposedUnits * Program::width <= geometry.extent0 &&
            Count(corner.along[1]) + transposedRows <= geometry.extent1) {
            return storeThroughShared(program, corner, place);
        }
    }
    storeUnits(program, geometry, place);
}

}  // namespace kiln::cuda
