// OpenMP loops, fused by hand. This file alone is compiled with -ffast-math, and for one instruction set.
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>
#include <omp.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <numeric>
#include <thread>
#include <vector>

#include "baselines.hpp"
#include "formulas.hpp"

namespace kiln::bench {
namespace {

/// So many floats stay in the first cache, and their sum in f32 loses little.
constexpr int blockLength = 4096;

template <class Index>
struct Range {
    Index first;
    Index last;
};

/// The calling thread's part of `count` items.
template <class Index>
Range<Index> ownShare(Index count) {
    const auto start = [&](std::size_t thread) {
        return static_cast<Index>(count * thread / omp_get_num_threads());
    };
    return {start(omp_get_thread_num()), start(omp_get_thread_num() + 1)};
}

/// The sum of `value` over the threads before the calling one. `values` has room for every thread.
template <class T>
T sumOverEarlierThreads(std::vector<T>& values, T value) {
    values[omp_get_thread_num()] = value;
#pragma omp barrier
    return std::accumulate(values.begin(), values.begin() + omp_get_thread_num(), T{});
}

float sumOf(const float* values, int count) {
    float sum = 0;
    for (int i = 0; i < count; ++i) sum += values[i];
    return sum;
}

template <class Term>
float parallelSum(int count, Term term) {
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int first = 0; first < count; first += blockLength) {
        float sum = 0;
        for (int i = first; i < first + blockLength; ++i) sum += term(i);
        total += sum;
    }
    return static_cast<float>(total);
}

/// Short columns go through `exp` together, so that they fill its vectors.
template <int rows>
void softmaxOfColumns(float* __restrict out, const float* __restrict in, int count) {
    constexpr int length = std::max(rows, blockLength);
#pragma omp parallel for
    for (int first = 0; first < count; first += length) {
        const int last = first + length;
        for (int top = first; top < last; top += rows) {
            float greatest = in[top];
            for (int i = 0; i < rows; ++i) greatest = std::fmax(greatest, in[top + i]);
            for (int i = 0; i < rows; ++i) out[top + i] = in[top + i] - greatest;
        }
        for (int i = first; i < last; ++i) out[i] = std::exp(out[i]);
        for (int top = first; top < last; top += rows) {
            const float scale = 1 / sumOf(out + top, rows);
            for (int i = 0; i < rows; ++i) out[top + i] *= scale;
        }
    }
}

/// The vectors run across the centres, which are transposed for that.
template <int dimensions>
void findNearest(unsigned* out, const float* points, const float* centres, int count) {
    alignas(64) float coordinates[dimensions][centreCount];
    for (int c = 0; c < centreCount; ++c) {
        for (int d = 0; d < dimensions; ++d) coordinates[d][c] = centres[c * dimensions + d];
    }
#pragma omp parallel for
    for (int p = 0; p < count; ++p) {
        float distances[centreCount];
#pragma omp simd
        for (int c = 0; c < centreCount; ++c) {
            float sum = 0;
#pragma GCC unroll 128
            for (int d = 0; d < dimensions; ++d) {
                const float difference = points[p * dimensions + d] - coordinates[d][c];
                sum += difference * difference;
            }
            distances[c] = sum;
        }
        float least = distances[0];
        for (const float distance : distances) least = std::fmin(least, distance);
        int nearest = centreCount;
        for (int c = 0; c < centreCount; ++c)
            nearest = std::min(nearest, distances[c] == least ? c : centreCount);
        out[p] = nearest;
    }
}

/// Before Highway had a target for Zen 4, its AVX-512 sort was several times slower there than its AVX2 one.
std::int64_t slowSortTargets() {
#if HWY_ARCH_X86 && !defined(HWY_AVX3_ZEN4)
    if (__builtin_cpu_is("amd")) return HWY_AVX3 | HWY_AVX3_DL;
#endif
    return 0;
}

class CpuBaselines final : public Baselines {
public:
    void quieten() override {
        omp_pause_resource_all(omp_pause_soft);
        // oneTBB's workers fall asleep by themselves.
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }

    void copy(void* to, const void* from, std::size_t bytes) override {
#pragma omp parallel
        {
            const Range own = ownShare(bytes);
            std::memcpy(static_cast<char*>(to) + own.first, static_cast<const char*>(from) + own.first,
                        own.last - own.first);
        }
    }

    void axpy(float* out, float a, const float* x, const float* y, int count) override {
        const auto update = [=](Range<int> range) {
            for (int i = range.first; i < range.last; ++i) out[i] = a * x[i] + y[i];
        };
        if (count <= blockLength) return update({0, count});
#pragma omp parallel
        update(ownShare(count));
    }

    void blackScholes(float* calls, float* puts, const float* spots, const float* strikes, const float* years,
                      int count) override {
#pragma omp parallel for simd
        for (int i = 0; i < count; ++i) priceOption(calls[i], puts[i], spots[i], strikes[i], years[i]);
    }

    void stencil(float* out, const float* in, int side) override {
        const int inner = side - 2;
#pragma omp parallel for
        for (int j = 0; j < inner; ++j) {
            const float* middle = in + (j + 1) * side + 1;
            for (int i = 0; i < inner; ++i)
                out[j * inner + i] =
                    0.25F * (middle[i - 1] + middle[i + 1] + middle[i - side] + middle[i + side]);
        }
    }

    /// A tile goes through a buffer, since its columns would evict each other from the cache.
    void transpose(float* out, const float* in, int side) override {
        constexpr int tileSide = 64;
#pragma omp parallel for collapse(2)
        for (int top = 0; top < side; top += tileSide) {
            for (int left = 0; left < side; left += tileSide) {
                float tile[tileSide][tileSide];
                for (int j = 0; j < tileSide; ++j)
                    std::copy_n(in + (left + j) * side + top, tileSide, tile[j]);
                for (int i = 0; i < tileSide; ++i) {
                    for (int j = 0; j < tileSide; ++j) out[(top + i) * side + left + j] = tile[j][i];
                }
            }
        }
    }

    void sum(float* out, const float* in, int count) override {
        *out = parallelSum(count, [=](int i) { return in[i]; });
    }

    void sumColumns(float* out, const float* in, int rows, int columns) override {
        ColumnLengths::dispatch(rows, [=](auto length) {
#pragma omp parallel for
            for (int j = 0; j < columns; ++j) out[j] = sumOf(in + j * length(), length());
        });
    }

    void sumRows(float* out, const float* in, int rows, int columns) override {
        std::fill_n(out, rows, 0.0F);
#pragma omp parallel for reduction(+ : out[:rows])
        for (int j = 0; j < columns; ++j) {
            for (int i = 0; i < rows; ++i) out[i] += in[j * rows + i];
        }
    }

    void squaredDistance(float* out, const float* x, const float* y, int count) override {
        *out = parallelSum(count, [=](int i) { return (x[i] - y[i]) * (x[i] - y[i]); });
    }

    void softmax(float* out, const float* in, int rows, int columns) override {
        ColumnLengths::dispatch(rows,
                                [=](auto length) { softmaxOfColumns<length()>(out, in, rows * columns); });
    }

    void nearest(unsigned* out, const float* points, const float* centres, int dimensions,
                 int count) override {
        PointLengths::dispatch(dimensions,
                               [=](auto length) { findNearest<length()>(out, points, centres, count); });
    }

    void countInCircle(unsigned* out, unsigned seed, int count) override {
        unsigned inside = 0;
#pragma omp parallel for simd reduction(+ : inside)
        for (int pair = 0; pair < count / 2; ++pair) inside += countPairInCircle(seed, pair);
        *out = inside;
    }

    void scan(float* out, const float* in, int count) override {
        std::vector<float> totals(omp_get_max_threads());
#pragma omp parallel
        {
            const Range own = ownShare(count);
            float running = sumOverEarlierThreads(totals, sumOf(in + own.first, own.last - own.first));
#pragma omp simd reduction(inscan, + : running)
            for (int i = own.first; i < own.last; ++i) {
                running += in[i];
#pragma omp scan inclusive(running)
                out[i] = running;
            }
        }
    }

    /// vqsort, on one thread: no short loop comes near it.
    void sort(float* out, const float* in, int count) override {
        std::copy_n(in, count, out);
        const std::int64_t targets = hwy::SupportedTargets();
        hwy::GetChosenTarget().Update(targets & ~slowSortTargets());
        sorter_(out, count, hwy::SortAscending());
        hwy::GetChosenTarget().Update(targets);
    }

    /// A thread sums the runs that start in its share.
    void sumByKey(int* keysOut, float* sums, int* runs, const int* keys, const float* values,
                  int count) override {
        std::vector<int> runCounts(omp_get_max_threads());
#pragma omp parallel
        {
            const Range own = ownShare(count);
            int starts = own.first == 0 ? 1 : 0;
            for (int i = std::max(own.first, 1); i < own.last; ++i) starts += keys[i] != keys[i - 1] ? 1 : 0;
            int run = sumOverEarlierThreads(runCounts, starts);
            int i = own.first;
            while (i > 0 && i < own.last && keys[i] == keys[i - 1]) ++i;
            for (; i < own.last; ++run) {
                const int key = keys[i];
                float sum = 0;
                for (; i < count && keys[i] == key; ++i) sum += values[i];
                keysOut[run] = key;
                sums[run] = sum;
            }
        }
        *runs = std::accumulate(runCounts.begin(), runCounts.end(), 0);
    }

private:
    hwy::Sorter sorter_;
};

}  // namespace

std::unique_ptr<Baselines> makeCpuBaselines() { return std::make_unique<CpuBaselines>(); }

}  // namespace kiln::bench
