// Linear algebra on batches that no library takes in one call.
#pragma once

#include "backend/cuda/kernels/jobs.cuh"
#include "backend/cuda/kernels/small/jacobi.cuh"
#include "backend/cuda/kernels/small/schur.cuh"
#include "backend/cuda/kernels/small/triangular.cuh"
#include "backend/cuda/kernels/small/tridiagonal.cuh"
#include "backend/cuda/kernels/warp.cuh"
#include "core/scalar/hardware.hpp"

namespace kiln::cuda {

/// Numbers that are at least 0 have the order of their bits.
__device__ __forceinline__ int combineWarp(int value, small::Larger) { return largestInWarp(value); }
__device__ __forceinline__ float combineWarp(float value, small::Larger) {
    return scalar::bitCast<float>(largestInWarp(scalar::bitCast<int>(value)));
}

template <int threads>
struct Block {
    __device__ static constexpr int size() { return threads; }
    __device__ static int member() { return threadIdx.x; }
    __device__ static void sync() { threads == warpThreads ? syncWarp() : __syncthreads(); }

    template <class T, class Combine>
    __device__ static T combine(T value, Combine function) {
        value = combineWarp(value, function);
        if constexpr (threads > warpThreads) {
            __shared__ T ofWarps[threads / warpThreads];
            sync();  // An earlier call may still be reading.
            if (laneIndex() == 0) ofWarps[warpIndex()] = value;
            sync();
            value = ofWarps[0];
            for (int warp = 1; warp < threads / warpThreads; ++warp) value = function(value, ofWarps[warp]);
        }
        return value;
    }
};

/// The same batch, with its sizes as numbers that the compiler can see.
__device__ __forceinline__ SmallJob::Batch known(const SmallJob::Batch& batch, int rows, int columns,
                                                 int elementBytes, int sharedOffset) {
    return {{batch.first.data, rows, columns, batch.first.leading},
            batch.strideBytes,
            elementBytes,
            sharedOffset,
            batch.isInput};
}

__device__ __forceinline__ small::AnyMatrix original(const SmallJob::Batch& batch) {
    small::AnyMatrix matrix = batch.first;
    matrix.data = static_cast<char*>(matrix.data) + blockIdx.x * batch.strideBytes;
    return matrix;
}

/// The block's copy, if it has one.
__device__ __forceinline__ small::AnyMatrix working(const SmallJob::Batch& batch) {
    if (batch.sharedOffset < 0) return original(batch);
    return {static_cast<char*>(hardware::dynamicShared()) + batch.sharedOffset, batch.first.rows,
            batch.first.columns, sharedLeading(batch.first.rows)};
}

template <class Crew>
__device__ __forceinline__ void transfer(const SmallJob::Batch& batch, small::AnyMatrix to,
                                         small::AnyMatrix from) {
    if (batch.sharedOffset < 0) return;
    constexpr int atOnce = 8;  // Their waits for memory overlap.
    const int words = batch.elementBytes / 4;
    const auto* source = static_cast<const unsigned*>(from.data);
    auto* target = static_cast<unsigned*>(to.data);
    for (int i = Crew::member(); i < to.rows * words; i += Crew::size()) {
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

/// Calls `routine` on this block's matrix of each batch.
template <class Crew, class Routine, class... Batches>
__device__ __forceinline__ void onSmallMatrices(Routine routine, const Batches&... batches) {
    ((batches.isInput ? transfer<Crew>(batches, working(batches), original(batches)) : void()), ...);
    Crew::sync();
    routine(working(batches)...);
    Crew::sync();
    (transfer<Crew>(batches, original(batches), working(batches)), ...);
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
