// Every shuffle or vote goes through here, and always with all 32 lanes. So kernels keep whole warps alive,
// and lanes with nothing to add carry the identity.
#pragma once

#include "backend/cuda/kernels/geometry.cuh"

namespace kiln::cuda {

inline constexpr unsigned FULL_MASK = 0xffffffffU;

__device__ inline int laneIndex() { return threadIdx.x % warpThreads; }
__device__ inline int warpIndex() { return threadIdx.x / warpThreads; }
__device__ __forceinline__ void syncWarp() { __syncwarp(FULL_MASK); }

/// Any value as 32-bit words, which is what shuffles and look-back records carry.
template <class T>
struct Words {
    static constexpr int count = (sizeof(T) + 3) / 4;
    unsigned word[count] = {};

    Words() = default;
    __device__ explicit Words(const T& value) { memcpy(word, &value, sizeof(T)); }

    __device__ T value() const {
        T result;
        memcpy(&result, word, sizeof(T));
        return result;
    }
};

template <class T, class Shuffle>
__device__ __forceinline__ T shuffleWords(const T& value, Shuffle shuffle) {
    Words<T> words(value);
#pragma unroll
    for (int i = 0; i < Words<T>::count; ++i) words.word[i] = shuffle(words.word[i]);
    return words.value();
}

template <class T>
__device__ __forceinline__ T fromLane(const T& value, int lane) {
    return shuffleWords(value, [=](unsigned word) { return __shfl_sync(FULL_MASK, word, lane); });
}

/// The lowest `distance` lanes get their own value back.
template <class T>
__device__ __forceinline__ T fromLaneBelow(const T& value, int distance) {
    return shuffleWords(value, [=](unsigned word) { return __shfl_up_sync(FULL_MASK, word, distance); });
}

/// The highest `distance` lanes get their own value back.
template <class T>
__device__ __forceinline__ T fromLaneAbove(const T& value, int distance) {
    return shuffleWords(value, [=](unsigned word) { return __shfl_down_sync(FULL_MASK, word, distance); });
}

/// Gives every lane the same bits, if `combine` commutes.
template <class T, class Combine>
__device__ __forceinline__ T combineWarp(T value, Combine combine) {
#pragma unroll
    for (int distance = warpThreads / 2; distance > 0; distance /= 2) {
        value = combine(value, shuffleWords(value, [=](unsigned word) {
                            return __shfl_xor_sync(FULL_MASK, word, distance);
                        }));
    }
    return value;
}

__device__ __forceinline__ int largestInWarp(int value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(FULL_MASK, value);
#else
    return combineWarp(value, [](int a, int b) { return max(a, b); });
#endif
}

template <class State>
struct Prefix {
    State before;
    State total;
};

/// Combines the lanes' states in order, so the combiner need not commute.
template <class Combiner, class State>
__device__ __forceinline__ Prefix<State> scanWarp(State state, const Combiner& combiner = {}) {
#pragma unroll
    for (int distance = 1; distance < warpThreads; distance *= 2) {
        const State below = fromLaneBelow(state, distance);
        if (laneIndex() >= distance) state = combiner.combine(below, state);
    }
    const State below = fromLaneBelow(state, 1);
    return {laneIndex() > 0 ? below : Combiner::identity(), fromLane(state, warpThreads - 1)};
}

}  // namespace kiln::cuda
