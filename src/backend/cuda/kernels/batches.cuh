// Linear algebra on batches that no library takes in one call.
#pragma once

#include "backend/cuda/kernels/jobs.cuh"
#include "backend/cuda/kernels/small/jacobi.cuh"
#include "backend/cuda/kernels/small/schur.cuh"
#include "backend/cuda/kernels/small/triangular.cuh"
#include "backend/cuda/kernels/warp.cuh"

namespace kiln::cuda {

struct Warp {
    static constexpr int size = warpThreads;

    __device__ static int member() { return laneIndex(); }
    __device__ static void sync() { syncWarp(); }
    template <class T, class Combine>
    __device__ static T combine(T value, Combine function) {
        return combineWarp(value, function);
    }
};

/// Calls `routine` on this warp's matrix of each of the job's operands.
template <int... operands, class Routine>
__device__ void onSmallMatrices(const SmallJob& job, Routine routine) {
    const scalar::s64 which = scalar::s64{blockIdx.x} * (blockDim.x / warpThreads) + warpIndex();
    const auto matrixOf = [&](const SmallJob::Batch& batch) {
        small::AnyMatrix matrix = batch.first;
        matrix.data = static_cast<char*>(matrix.data) + which * batch.strideBytes;
        return matrix;
    };
    if (which < job.count) routine(matrixOf(job.operands[operands])...);
}

/// Swapping rows is serial. Instead each thread traces one row back through all the swaps.
__device__ inline void orderRows(const RowOrderJob& job) {
    const scalar::s64 thread = scalar::s64{blockIdx.x} * blockDim.x + threadIdx.x;
    if (thread >= job.rows * job.count) return;
    const scalar::s32* swaps = job.swaps + thread / job.rows * job.steps;
    int row = thread % job.rows;
#pragma unroll 8
    for (int step = job.steps - 1; step >= 0; --step) {
        const int other = swaps[step] - 1;
        row = row == step ? other : row == other ? step : row;
    }
    job.order[thread] = row;
}

}  // namespace kiln::cuda
