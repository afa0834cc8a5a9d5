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

    /// Neighbouring threads take neighbours in memory.
    template <class Program>
    __device__ static Team of(unsigned lanes) {
        return Program::combinedBegin == 0 ? across(lanes) : down(lanes);
    }

    __device__ static Team wholeBlock() { return {blockIdx.x, threadIdx.x, blockThreads, 1}; }

    __device__ unsigned leader() const { return threadIdx.x - member * spacing; }
    __device__ unsigned membersInWarp() const {
        return spacing >= warpThreads ? 1 : min(size, warpThreads / spacing);
    }
};

/// Leaves the team's result with its member 0, or with all of them. Every thread of the block calls it.
template <class Combiner, bool tellsAll, class Count>
__device__ __forceinline__ void combineTeam(const Team<Count>& team, typename Combiner::State& state) {
    const unsigned span = team.size * team.spacing;
    const unsigned leader = team.leader();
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

/// Given the total of the team's members in this warp: what precedes them, and the team's total. Every thread
/// of the block calls it.
template <class Combiner, bool isAcross, class Count, class State>
__device__ __forceinline__ Prefix<State> scanWarpsOfTeam(const Team<Count>& team, const State& warpTotal,
                                                         const Combiner& combiner = {}) {
    const unsigned inWarp = team.membersInWarp();
    Prefix<State> prefix{Combiner::identity(), warpTotal};
    if (inWarp == team.size) return prefix;

    constexpr unsigned sharers = isAcross ? warpThreads : 1;
    __shared__ State totals[blockThreads / sharers];
    __syncthreads();  // An earlier call may still be reading.
    if (threadIdx.x % sharers == 0) totals[threadIdx.x / sharers] = warpTotal;
    __syncthreads();
    prefix.total = Combiner::identity();
    for (unsigned member = 0; member < team.size; member += inWarp) {
        if (member <= team.member) prefix.before = prefix.total;
        prefix.total =
            combiner.combine(prefix.total, totals[(team.leader() + member * team.spacing) / sharers]);
    }
    return prefix;
}

}  // namespace kiln::cuda
