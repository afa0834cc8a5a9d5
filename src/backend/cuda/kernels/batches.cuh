// Linear algebra on batches that no library takes in one call.
#pragma once

#include "backend/cuda/kernels/jobs.cuh"
#include "backend/cuda/kernels/small/jacobi.cuh"
#include "backend/cuda/kernels/small/schur.cuh"
#include "backend/cuda/kernels/small/triangular.cuh"
#include "backend/cuda/kernels/small/tridiagonal.cuh"
#include "backend/cuda/kernels/warp.cuh"

namespace kiln::cuda {

struct Block {
    __device__ static int size() { return blockDim.x; }
    __device__ static int member() { return threadIdx.x; }
    __device__ static void sync() { __syncthreads(); }

    template <class T, class Combine>
    __device__ static T combine(T value, Combine function) {
        value = combineWarp(value, function);
        if (size() == warpThreads) return value;
        __shared__ T ofWarps[blockWarps];
        sync();  // An earlier call may still be reading.
        if (laneIndex() == 0) ofWarps[warpIndex()] = value;
        sync();
        value = ofWarps[0];
        for (int warp = 1; warp < size() / warpThreads; ++warp) value = function(value, ofWarps[warp]);
        return value;
    }
};

__device__ inline small::AnyMatrix original(const SmallJob::Batch& batch) {
    small::AnyMatrix matrix = batch.first;
    matrix.data = static_cast<char*>(matrix.data) + blockIdx.x * batch.strideBytes;
    return matrix;
}

/// The block's copy, if it has one.
__device__ inline small::AnyMatrix working(const SmallJob::Batch& batch) {
    extern __shared__ scalar::c64 copies[];
    if (batch.sharedOffset < 0) return original(batch);
    return {reinterpret_cast<char*>(copies) + batch.sharedOffset, batch.first.rows, batch.first.columns,
            sharedLeading(batch.first.rows)};
}

__device__ inline void transfer(const SmallJob::Batch& batch, small::AnyMatrix to, small::AnyMatrix from) {
    if (batch.sharedOffset < 0) return;
    constexpr int atOnce = 8;  // Their waits for memory overlap.
    const int words = batch.elementBytes / 4;
    const auto* source = static_cast<const unsigned*>(from.data);
    auto* target = static_cast<unsigned*>(to.data);
    for (int i = Block::member(); i < to.rows * words; i += Block::size()) {
        for (int first = 0; first < to.columns; first += atOnce) {
            unsigned held[atOnce];
            const int count = min(atOnce, to.columns - first);
#pragma unroll
            for (int j = 0; j < atOnce; ++j)
                held[j] = j < count ? source[i + (first + j) * from.leading * words] : 0;
#pragma unroll
            for (int j = 0; j < atOnce; ++j) {
                if (j < count) target[i + (first + j) * to.leading * words] = held[j];
            }
        }
    }
}

/// Calls `routine` on this block's matrix of each of the job's operands.
template <int... operands, class Routine>
__device__ void onSmallMatrices(const SmallJob& job, Routine routine) {
    (transfer(job.operands[operands], working(job.operands[operands]), original(job.operands[operands])),
     ...);
    Block::sync();
    routine(working(job.operands[operands])...);
    Block::sync();
    (transfer(job.operands[operands], original(job.operands[operands]), working(job.operands[operands])),
     ...);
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
