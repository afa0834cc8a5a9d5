// For the sinks that take all points in order and write fewer. They make one pass: a block for each tile, and
// a thread for each stretch of neighbouring points. The steps along each axis are points, and the combined
// steps are tiles.
#pragma once

#include "backend/cuda/kernels/look_back.cuh"
#include "backend/cuda/kernels/program.cuh"
#include "backend/cuda/kernels/team.cuh"

namespace kiln::cuda {

/// A tile's loads are idle while it looks back, so as many tiles as a short program's registers allow should
/// share a multiprocessor. Turing has threads for only four.
inline constexpr int tilesInFlight = __CUDA_ARCH__ == 750 ? 4 : 5;

/// For shared memory. It skips an element after each row of the banks, so that threads which each take many
/// neighbours use different ones.
template <class T, int count>
class Padded {
public:
    __device__ T& operator[](unsigned slot) { return elements_[slot + slot / row]; }

private:
    static constexpr unsigned row = sizeof(T) <= 4 ? warpThreads : warpThreads * 4 / sizeof(T);
    T elements_[count + count / row];
};

/// What precedes this warp in its block, and the block's total.
template <class Combiner, class State>
__device__ __forceinline__ Prefix<State> scanWarpTotals(const State& warpTotal) {
    return scanWarpsOfTeam<Combiner, true>(Team<unsigned>::wholeBlock(), warpTotal);
}

template <class Program>
struct PointsInOrder {
    const GeometryOf<Program>& geometry;

    __device__ __forceinline__ Point<Program> operator()(typename Program::Count position) const {
        Point<Program> at;
        locate<0, Program::rank, 1>(geometry, position, at);
        return at;
    }
};

}  // namespace kiln::cuda
