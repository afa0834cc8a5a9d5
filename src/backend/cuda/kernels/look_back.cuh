// The prefix of a block's tile in a single pass. Tiles publish their totals; the last tile of every 32
// publishes that group's total, and so on upwards. A tile combines the earlier members of its group at each
// level, so the association is fixed and the bits repeat, and no chain of waits is longer than the levels.
// A tile waits only for blocks with lower numbers, which are assumed to start first, as in CUB.
#pragma once

#include "backend/cuda/kernels/warp.cuh"

namespace kiln::cuda {

/// Polling flat out slows the very stores that it waits for.
__device__ inline void pause(unsigned nanoseconds) {
#if __CUDA_ARCH__ >= 700
    __nanosleep(nanoseconds);
#endif
}

/// One line of tiles, whose records start as zeros.
template <class Combiner>
class LookBack {
public:
    using State = typename Combiner::State;

    __device__ LookBack(void* workspace, scalar::u64 line, unsigned tile, unsigned tiles,
                        const Combiner& combiner = {})
        : combiner_(combiner),
          stride_(words > 1 || line > 0 ? lookBackRecords(tiles) : 0),
          records_(static_cast<Word*>(workspace) + line * stride_ * words),
          tile_(tile),
          tiles_(tiles) {}

    __device__ __forceinline__ void publish(const State& total) const {
        if (tiles_ > 1 && threadIdx.x == 0) write({0, tile_, tiles_}, total);
    }

    /// What precedes the tile. Call it once, from every thread, after `publish`; it is also a barrier.
    __device__ __forceinline__ State await(const State& total) const {
        __shared__ State earlier[blockWarps];
        Level level{0, tile_, tiles_};
        for (int i = 0; i < warpIndex(); ++i) level = level.parent();
        if (level.index > 0) {  // Each warp takes one level.
            pause(500);         // The nearest tiles have only now published theirs.
            const State siblings = earlierSiblings(level);
            if (laneIndex() == 0) earlier[warpIndex()] = siblings;
            if (warpIndex() == 0) publishGroups(level, siblings, total);
        }
        __syncthreads();
        State prefix = Combiner::identity();
        for (unsigned i = 0, index = tile_; index > 0; ++i, index /= warpThreads) {
            prefix = combiner_.combine(earlier[i], prefix);
        }
        return prefix;
    }

    /// Whether other tiles depend on this one's `await`.
    __device__ bool endsGroup() const { return tile_ % warpThreads == warpThreads - 1; }

    // Once the launch is over, one warp can find these without waiting.

    __device__ __forceinline__ State total() const { return read<false>(tile_); }
    __device__ __forceinline__ State recall() const {
        State prefix = Combiner::identity();
        for (Level level{0, tile_, tiles_}; level.index > 0; level = level.parent())
            prefix = combiner_.combine(earlierSiblings<false>(level), prefix);
        return prefix;
    }

private:
    /// 32 bits of a state and a flag. A word arrives whole, so no fence is needed.
    using Word = scalar::u64;
    static constexpr scalar::u64 written = 1ULL << 32U;
    static constexpr int words = Words<State>::count;

    struct Level {
        unsigned firstRecord;
        unsigned index;
        unsigned count;

        __device__ Level parent() const {
            return {firstRecord + count, index / warpThreads, (count + warpThreads - 1) / warpThreads};
        }
        __device__ unsigned placeInGroup() const { return index % warpThreads; }
    };

    __device__ __forceinline__ void write(const Level& level, const State& state) const {
        const Words<State> parts(state);
        volatile Word* record = records_ + level.firstRecord + level.index;
#pragma unroll
        for (int i = 0; i < words; ++i) record[i * stride_] = written | parts.word[i];
    }

    /// Without waiting, it can take the record from the L1 cache.
    template <bool waits>
    __device__ __forceinline__ State read(unsigned index) const {
        const typename scalar::Choice<waits, volatile Word, Word>::Type* record = records_ + index;
        Words<State> parts;
        while (true) {
            scalar::u64 flags = written;
#pragma unroll
            for (int i = 0; i < words; ++i) {
                const scalar::u64 word = record[i * stride_];
                parts.word[i] = static_cast<unsigned>(word);
                flags &= word;
            }
            if (!waits || flags != 0) return parts.value();
            pause(100);
        }
    }

    template <bool waits = true>
    __device__ __forceinline__ State earlierSiblings(const Level& level) const {
        const unsigned first = level.firstRecord + level.index - level.placeInGroup();
        State sibling = Combiner::identity();
        if (laneIndex() < level.placeInGroup()) sibling = read<waits>(first + laneIndex());
        return scanWarp(sibling, combiner_).total;
    }

    __device__ __forceinline__ void publishGroups(Level level, State siblings, State total) const {
        constexpr unsigned last = warpThreads - 1;
#pragma unroll 1
        while (level.placeInGroup() == last) {
            total = combiner_.combine(siblings, total);
            level = level.parent();
            if (laneIndex() == 0) write(level, total);
            if (level.placeInGroup() == last) siblings = earlierSiblings(level);
        }
    }

    Combiner combiner_;
    /// From one word of a record to the next, so that lanes which read neighbouring records are coalesced.
    scalar::u64 stride_;
    Word* records_;
    unsigned tile_;
    unsigned tiles_;
};

}  // namespace kiln::cuda
