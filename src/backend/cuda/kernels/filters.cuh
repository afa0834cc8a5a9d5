// Convolution, recursive filters and rank filters.
#pragma once

#include "backend/cuda/kernels/jobs.cuh"

namespace kiln::cuda {

using scalar::s64;

/// Adds what `chunk` taps along axis 1, from `firstTap` on, give to a strip of outputs in row i. Their
/// samples begin in column `top`.
template <int chunk, bool isAtEdge, class T, int strip>
__device__ __forceinline__ void addTaps(const scalar::Convolution& shape, const T* __restrict__ plane,
                                        const T* __restrict__ filter, s64 i, s64 top, s64 firstTap,
                                        T (&sums)[strip]) {
    const scalar::ConvolutionAxis& x = shape.x;
    const scalar::ConvolutionAxis& y = shape.y;
    const T* corner = plane + top * y.signalStride + i + x.first;
    for (s64 tap = x.firstTap(i), end = x.endTap(i); tap < end; ++tap) {
        T samples[strip + chunk - 1];
#pragma unroll
        for (int n = 0; n < strip + chunk - 1; ++n) {
            const bool isInside = !isAtEdge || (top + n >= 0 && top + n < y.samples);
            samples[n] = isInside ? corner[n * y.signalStride - tap] : T{};
        }
#pragma unroll
        for (int k = 0; k < chunk; ++k) {
            if (isAtEdge && firstTap + k >= y.taps) break;
            const T weight = filter[tap + (firstTap + k) * x.taps];
#pragma unroll
            for (int n = 0; n < strip; ++n)
                sums[n] = scalar::add(sums[n], scalar::mul(weight, samples[n + chunk - 1 - k]));
        }
    }
}

/// A thread computes `strip` neighbours along axis 1, which have one filter. So a warp's loads run along
/// memory, and each serves up to `chunk` outputs.
template <class T, int chunk, int strip>
__device__ void convolve(const ConvolutionJob& job) {
    const auto& [x, y, z, w, signal, filter, out] = job.convolution;
    const s64 strips = (y.outputs + strip - 1) / strip;
    const s64 i = s64{blockIdx.x % job.blocksAlongRows} * blockDim.x + threadIdx.x;
    const s64 line = s64{blockIdx.x / job.blocksAlongRows} * blockDim.y + threadIdx.y;
    const s64 plane = line < strips ? 0 : line / strips;
    const s64 l = plane < z.outputs ? 0 : plane / z.outputs;
    const s64 k = plane - l * z.outputs;
    const s64 j = (line - plane * strips) * strip;
    if (i >= x.outputs || l >= w.outputs) return;

    T sums[strip] = {};
    for (s64 depth = z.firstTap(k); depth < z.endTap(k); ++depth) {
        const T* samples =
            static_cast<const T*>(signal) + (k + z.first - depth) * z.signalStride + l * w.signalStride;
        const T* taps = static_cast<const T*>(filter) + depth * x.taps * y.taps + j * y.filterStride +
                        k * z.filterStride + l * w.filterStride;
        for (s64 tap = 0; tap < y.taps; tap += chunk) {
            const s64 top = j + y.first - tap - (chunk - 1);
            if (top >= 0 && top + strip + chunk - 1 <= y.samples && tap + chunk <= y.taps) {
                addTaps<chunk, false>(job.convolution, samples, taps, i, top, tap, sums);
            } else {
                addTaps<chunk, true>(job.convolution, samples, taps, i, top, tap, sums);
            }
        }
    }
    T* results = static_cast<T*>(out) + i + (j + plane * y.outputs) * x.outputs;
#pragma unroll
    for (int n = 0; n < strip; ++n) {
        if (j + n < y.outputs) results[n * x.outputs] = sums[n];
    }
}

template <class T, int held>
__device__ void recur(const RecurrenceJob& job) {
    const s64 line = s64{blockIdx.x} * blockDim.x + threadIdx.x;
    if (line >= job.count) return;
    scalar::recur<held>(static_cast<const T*>(job.feedback) + line * job.order, job.order,
                        static_cast<T*>(job.values) + line * job.length, job.length);
}

/// Batcher's merge exchange (Knuth, The Art of Computer Programming, 5.2.2 M), from the pass with these p, q,
/// r and d on. `half` is the largest power of two below `count`.
template <int half, int p, int q, int r, int d, class Key, int count>
__device__ __forceinline__ void mergeExchange(Key (&keys)[count]) {
#pragma unroll
    for (int i = 0; i < count - d; ++i) {
        if ((i & p) != r) continue;
        const Key lower = scalar::min(keys[i], keys[i + d]);
        keys[i + d] = scalar::max(keys[i], keys[i + d]);
        keys[i] = lower;
    }
    if constexpr (q != p) {
        mergeExchange<half, p, q / 2, p, q - p>(keys);
    } else if constexpr (p > 1) {
        mergeExchange<half, p / 2, half, 0, p / 2>(keys);
    }
}

/// Writes `select(keyAt)` for this thread's window, where `keyAt` takes a row and a column of that.
template <class Bits, class Select>
__device__ __forceinline__ void filterWindow(const RankFilterJob& job, Select select) {
    const s64 output = s64{blockIdx.x} * blockDim.x + threadIdx.x;
    if (output >= job.elements) return;
    const s64 line = output / job.rows;
    const s64 stride = job.rows + job.windowRows - 1;
    const Bits* corner = static_cast<const Bits*>(job.in) + (output - line * job.rows) +
                         (line + line / job.columns * (job.windowColumns - 1)) * stride;
    const core::KeyCode<Bits> code{Bits(job.flip), Bits(job.flipIfNegative), Bits(job.rotation)};
    static_cast<Bits*>(job.out)[output] =
        code.decode(select([&](int i, int j) { return code.encode(corner[i + j * stride]); }));
}

/// Sorts a small window in registers. The compiler drops the exchanges that the one result does not need.
template <class Bits, int rows, int columns, int rank, int half>
__device__ void rankBySorting(const RankFilterJob& job) {
    filterWindow<Bits>(job, [](auto keyAt) {
        Bits keys[rows * columns];
#pragma unroll
        for (int n = 0; n < rows * columns; ++n) keys[n] = keyAt(n % rows, n / rows);
        mergeExchange<half, half, half, 0, half>(keys);
        return keys[rank];
    });
}

/// Finds the result's key a bit at a time, and so needs no room for a window of any size.
template <class Bits>
__device__ void rankByBisection(const RankFilterJob& job) {
    filterWindow<Bits>(job, [&](auto keyAt) {
        Bits found = 0;
        for (Bits bit = core::KeyCode<Bits>::sign; bit != 0; bit /= 2) {
            int below = 0;
            for (int j = 0; j < job.windowColumns; ++j) {
                for (int i = 0; i < job.windowRows; ++i) below += keyAt(i, j) < Bits(found | bit);
            }
            if (below <= job.rank) found |= bit;
        }
        return found;
    });
}

}  // namespace kiln::cuda
