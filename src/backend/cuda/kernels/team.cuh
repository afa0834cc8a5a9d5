#pragma once

#include "backend/cuda/kernels/warp.cuh"

namespace kiln::cuda {

/// The threads that share an output: `size` of them, `spacing` apart.
template <class Count>
struct Team {
    Count output;
    unsigned member;
    unsigned size;
    unsigned spacing;

    /// A row is a team.
    __device__ static Team across(unsigned lanes) {
        const unsigned shift = __ffs(lanes) - 1;
        return {Count{blockIdx.x} * (blockThreads >> shift) + (threadIdx.x >> shift),
                threadIdx.x & (lanes - 1), lanes, 1};
    }

    /// A column is a team.
    __device__ static Team down(unsigned lanes) {
        const unsigned shift = __ffs(lanes) - 1;
        return {Count{blockIdx.x} * lanes + (threadIdx.x & (lanes - 1)), threadIdx.x >> shift,
                unsigned{blockThreads} >> shift, lanes};
    }
};

/// Leaves the team's result with its member 0, or with all of them. Every thread of the block calls it.
template <class Combiner, bool tellsAll, class Count>
__device__ __forceinline__ void combineTeam(const Team<Count>& team, typename Combiner::State& state) {
    const unsigned span = team.size * team.spacing;
    const unsigned leader = threadIdx.x - team.member * team.spacing;
    unsigned distance = team.spacing;
#pragma unroll 1
    for (; distance < span && distance < warpThreads; distance *= 2) {
        state = Combiner::combine(state, fromLaneAbove(state, distance));
    }
    if (distance >= span) {
        if (tellsAll && team.size > 1) state = fromLane(state, leader % warpThreads);
        return;
    }

    __shared__ typename Combiner::State states[blockThreads];
    __syncthreads();  // An earlier call may still be reading.
    states[threadIdx.x] = state;
    __syncthreads();
    if (!tellsAll && team.member != 0) return;
    if (tellsAll) state = states[leader];
#pragma unroll 1
    for (unsigned other = distance; other < span; other += distance) {
        state = Combiner::combine(state, states[leader + other]);
    }
}

}  // namespace kiln::cuda
