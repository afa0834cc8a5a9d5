// Convolution, recursive filters and rank filters.
#pragma once

#include "backend/cuda/kernels/jobs.cuh"

namespace kiln::cuda {

using scalar::s64;

/// A rectangle of a filter's taps, and the samples that it meets on its way along a strip of outputs.
template <class T, int rows, int columns, int strip>
struct Chunk {
    static constexpr int sampleColumns = strip + columns - 1;

    const scalar::ConvolutionAxis& x;
    const scalar::ConvolutionAxis& y;
    /// Its first tap along each axis, and the first sample, which its last tap meets.
    s64 rowTap, columnTap;
    s64 row, column;

    __device__ bool isWhole() const {
        return row >= 0 && row + rows <= x.samples && rowTap + rows <= x.taps && column >= 0 &&
               column + sampleColumns <= y.samples && columnTap + columns <= y.taps;
    }

    __device__ __forceinline__ void addWhole(T (&sums)[strip], const T* __restrict__ plane,
                                             const T* __restrict__ filter) const {
        T weights[rows][columns];
#pragma unroll
        for (int n = 0; n < rows * columns; ++n)
            weights[n % rows][n / rows] = weightOf(filter, n % rows, n / rows);
        const T* samples = plane + row + column * y.signalStride;
#pragma unroll
        for (int j = 0; j < sampleColumns; ++j, samples += y.signalStride) {
#pragma unroll
            for (int i = 0; i < rows; ++i) spread(sums, samples[i], j, weights[i], 0);
        }
    }

    /// At an edge of the signal or of the filter. A tap that the filter lacks is skipped, since as a zero it
    /// would make NaN of an infinity.
    __device__ __forceinline__ void addPart(T (&sums)[strip], const T* __restrict__ plane,
                                            const T* __restrict__ filter) const {
        const auto within = [](s64 value, int count) {
            return static_cast<int>(max(min(value, s64{count}), s64{0}));
        };
        const int firstWeight = within(columnTap + columns - y.taps, columns);
        const int firstColumn = within(-column, sampleColumns);
        const int endColumn = within(y.samples - column, sampleColumns);
#pragma unroll 1
        for (int i = within(max(-row, rowTap + rows - x.taps), rows); i < within(x.samples - row, rows);
             ++i) {
            T weights[columns];
#pragma unroll
            for (int k = 0; k < columns; ++k) weights[k] = k >= firstWeight ? weightOf(filter, i, k) : T{};
            const T* samples = plane + row + i + column * y.signalStride;
#pragma unroll
            for (int j = 0; j < sampleColumns; ++j, samples += y.signalStride) {
                spread(sums, j >= firstColumn && j < endColumn ? *samples : T{}, j, weights, firstWeight);
            }
        }
    }

private:
    /// Counted as the samples are, from the chunk's last tap.
    __device__ T weightOf(const T* filter, int i, int k) const {
        return filter[rowTap + rows - 1 - i + (columnTap + columns - 1 - k) * x.taps];
    }

    /// Adds a sample of column j to all the outputs that it reaches.
    __device__ __forceinline__ static void spread(T (&sums)[strip], T sample, int j,
                                                  const T (&weights)[columns], int firstWeight) {
#pragma unroll
        for (int k = 0; k < columns; ++k) {
            if (j - k >= 0 && j - k < strip && k >= firstWeight)
                sums[j - k] = scalar::add(sums[j - k], scalar::mul(weights[k], sample));
        }
    }
};

/// A thread computes `strip` neighbours along axis 1, which have one filter. So a warp's loads run along
/// memory, and each serves up to `columns` outputs.
template <class T, int rows, int columns, int strip>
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
        for (s64 columnTap = 0; columnTap < y.taps; columnTap += columns) {
            for (s64 rowTap = 0; rowTap < x.taps; rowTap += rows) {
                const Chunk<T, rows, columns, strip> chunk{x,
                                                           y,
                                                           rowTap,
                                                           columnTap,
                                                           i + x.first - rowTap - (rows - 1),
                                                           j + y.first - columnTap - (columns - 1)};
                chunk.isWhole() ? chunk.addWhole(sums, samples, taps) : chunk.addPart(sums, samples, taps);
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
