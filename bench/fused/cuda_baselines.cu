// CUB's algorithms, and kernels written by hand. CUB takes its tuning from the architecture that it is
// compiled for, so it is at its best only in a build for the GPU at hand.
#include <af/cuda.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>
#include <stdexcept>
#include <string>

#include "baselines.hpp"
#include "formulas.hpp"

namespace kiln::bench {
namespace {

constexpr int lanes = 32;
constexpr int blockThreads = 256;

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // Clears the error, which the next case would otherwise meet.
    throw std::runtime_error(std::string("CUDA told the baseline: ") + cudaGetErrorString(status));
}

/// Floats that are loaded and stored 16 bytes at a time, if their number allows.
template <int length>
struct alignas(length % 4 == 0 ? 16 : 4) Floats {
    float at[length];
};

using Quad = Floats<4>;

Quad* quads(float* floats) { return reinterpret_cast<Quad*>(floats); }
const Quad* quads(const float* floats) { return reinterpret_cast<const Quad*>(floats); }

/// CUB has faster settings for an operator that it recognises.
using Add = ::cuda::std::plus<>;

struct Greater {
    __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

__device__ int threadNumber() { return blockIdx.x * blockThreads + threadIdx.x; }

/// Every thread of a team gets the result. A team is a part of a warp, or the block. A kernel may call this
/// once for each `Combine`, which has shared memory of its own.
template <int team, class T, class Combine>
__device__ T acrossTeam(T value, Combine combine) {
    static_assert(team <= lanes || team == blockThreads);
    for (int distance = 1; distance < team && distance < lanes; distance *= 2)
        value = combine(value, __shfl_xor_sync(0xFFFFFFFF, value, distance));
    if constexpr (team > lanes) {
        constexpr int warps = team / lanes;
        __shared__ T ofWarp[warps];
        if (threadIdx.x % lanes == 0) ofWarp[threadIdx.x / lanes] = value;
        __syncthreads();
        value = acrossTeam<warps>(ofWarp[threadIdx.x % warps], combine);
    }
    return value;
}

__global__ void axpyKernel(Quad* out, float a, const Quad* xs, const Quad* ys) {
    const int i = threadNumber();
    const Quad x = xs[i];
    Quad y = ys[i];
    for (int k = 0; k < 4; ++k) y.at[k] += a * x.at[k];
    out[i] = y;
}

__global__ void blackScholesKernel(Quad* calls, Quad* puts, const Quad* spots, const Quad* strikes,
                                   const Quad* years) {
    const int i = threadNumber();
    const Quad spot = spots[i];
    const Quad strike = strikes[i];
    const Quad term = years[i];
    Quad call;
    Quad put;
#pragma unroll
    for (int k = 0; k < 4; ++k) priceOption(call.at[k], put.at[k], spot.at[k], strike.at[k], term.at[k]);
    calls[i] = call;
    puts[i] = put;
}

constexpr int stencilColumns = 8;

/// A thread takes a few points of one row. Past the last column it repeats that, so its loads need no branch.
__global__ void stencilKernel(float* __restrict__ out, const float* __restrict__ in, int side) {
    const int inner = side - 2;
    const int i = threadNumber();
    if (i >= inner) return;
#pragma unroll
    for (int step = 0; step < stencilColumns; ++step) {
        const int j = min(static_cast<int>(blockIdx.y) * stencilColumns + step, inner - 1);
        const float* middle = in + (j + 1) * side + i + 1;
        out[j * inner + i] = 0.25F * (middle[-1] + middle[1] + middle[-side] + middle[side]);
    }
}

constexpr int tileSide = 64;

__global__ void transposeKernel(float* __restrict__ out, const float* __restrict__ in, int side) {
    // The spare element puts those of a row into different banks.
    __shared__ float tile[tileSide][tileSide + 1];
    constexpr int columnsAtOnce = blockThreads / tileSide;
    const int top = blockIdx.x * tileSide;
    const int left = blockIdx.y * tileSide;
    const int i = threadIdx.x % tileSide;
    const int first = threadIdx.x / tileSide;
#pragma unroll
    for (int j = 0; j < tileSide; j += columnsAtOnce)
        tile[first + j][i] = in[(left + first + j) * side + top + i];
    __syncthreads();
#pragma unroll
    for (int j = 0; j < tileSide; j += columnsAtOnce)
        out[(top + first + j) * side + left + i] = tile[i][first + j];
}

/// A thread's part of a column, which a team holds in its registers.
template <int rows>
struct ColumnPart {
    static constexpr int team = rows / 4 < blockThreads ? rows / 4 : blockThreads;
    static constexpr int length = rows / 4 / team;

    __device__ static int column() { return threadNumber() / team; }
    __device__ static int member() { return threadIdx.x % team; }
    __device__ static int position(int quad) { return column() * (rows / 4) + quad * team + member(); }

    __device__ explicit ColumnPart(const Quad* in) {
#pragma unroll
        for (int quad = 0; quad < length; ++quad) held[quad] = in[position(quad)];
    }

    __device__ void store(Quad* out) const {
#pragma unroll
        for (int quad = 0; quad < length; ++quad) out[position(quad)] = held[quad];
    }

    template <class Visit>
    __device__ void forEach(Visit visit) {
#pragma unroll
        for (int i = 0; i < 4 * length; ++i) visit(held[i / 4].at[i % 4]);
    }

    /// Over the whole column.
    template <class Combine>
    __device__ float reduce(float identity, Combine combine) {
        float result = identity;
        forEach([&](float value) { result = combine(result, value); });
        return acrossTeam<team>(result, combine);
    }

    Quad held[length];
};

template <class Part>
__global__ void sumColumnsKernel(float* out, const Quad* in) {
    const float sum = Part(in).reduce(0, Add{});
    if (Part::member() == 0) out[Part::column()] = sum;
}

template <class Part>
__global__ void __launch_bounds__(blockThreads) softmaxKernel(Quad* out, const Quad* in) {
    Part part(in);
    const float greatest = part.reduce(-INFINITY, Greater{});
    part.forEach([&](float& value) { value = expf(value - greatest); });
    const float scale = 1 / part.reduce(0, Add{});
    part.forEach([&](float& value) { value *= scale; });
    part.store(out);
}

// The next three add to an `out` that starts at zero.

constexpr int columnsPerThread = 128;

__global__ void sumRowsKernel(float* out, const Quad* in, int quadsPerColumn) {
    const int i = threadNumber();
    const Quad* first = in + blockIdx.y * columnsPerThread * quadsPerColumn + i;
    Quad sum{};
#pragma unroll 8
    for (int j = 0; j < columnsPerThread; ++j) {
        const Quad quad = first[j * quadsPerColumn];
        for (int k = 0; k < 4; ++k) sum.at[k] += quad.at[k];
    }
    for (int k = 0; k < 4; ++k) atomicAdd(out + 4 * i + k, sum.at[k]);
}

constexpr int termsPerThread = 16;

template <class T, class Term>
__device__ void addTerms(T* out, Term term) {
    const int first = blockIdx.x * blockThreads * termsPerThread + threadIdx.x;
    T sum = 0;
#pragma unroll 4
    for (int step = 0; step < termsPerThread; ++step) sum += term(first + step * blockThreads);
    sum = acrossTeam<blockThreads>(sum, Add{});
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

template <int length>
__device__ float squaredDistanceOf(const Floats<length>& x, const Floats<length>& y) {
    float sum = 0;
#pragma unroll
    for (int k = 0; k < length; ++k) sum += (x.at[k] - y.at[k]) * (x.at[k] - y.at[k]);
    return sum;
}

__global__ void squaredDistanceKernel(float* out, const Quad* xs, const Quad* ys) {
    addTerms(out, [=](int i) { return squaredDistanceOf(Quad(xs[i]), Quad(ys[i])); });
}

__global__ void countInCircleKernel(unsigned* out, unsigned seed) {
    addTerms(out, [=](int pair) { return countPairInCircle(seed, pair); });
}

/// A thread keeps its point in registers, and the block keeps the centres in shared memory.
template <class Point>
__global__ void __launch_bounds__(blockThreads)
    nearestKernel(unsigned* out, const Point* points, const float* centres) {
    constexpr int dimensions = sizeof(Point) / sizeof(float);
    __shared__ Point shared[centreCount];
    for (int i = threadIdx.x; i < centreCount * dimensions; i += blockThreads)
        shared[i / dimensions].at[i % dimensions] = centres[i];
    const Point point = points[threadNumber()];
    __syncthreads();
    float least = INFINITY;
    unsigned nearest = 0;
#pragma unroll 2
    for (int c = 0; c < centreCount; ++c) {
        const float distance = squaredDistanceOf(point, shared[c]);
        if (distance < least) nearest = c;
        least = fminf(least, distance);
    }
    out[threadNumber()] = nearest;
}

class CudaBaselines final : public Baselines {
public:
    CudaBaselines() : stream_(afcu::getStream(-1)) { check(cudaSetDevice(afcu::getNativeId(-1))); }

    void quieten() override {}

    void copy(void* to, const void* from, std::size_t bytes) override {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_));
    }

    void axpy(float* out, float a, const float* x, const float* y, int count) override {
        launch(axpyKernel, blocksFor(count / 4), quads(out), a, quads(x), quads(y));
    }

    void blackScholes(float* calls, float* puts, const float* spots, const float* strikes, const float* years,
                      int count) override {
        launch(blackScholesKernel, blocksFor(count / 4), quads(calls), quads(puts), quads(spots),
               quads(strikes), quads(years));
    }

    void stencil(float* out, const float* in, int side) override {
        launch(stencilKernel, dim3(blocksFor(side), side / stencilColumns), out, in, side);
    }

    void transpose(float* out, const float* in, int side) override {
        launch(transposeKernel, dim3(side / tileSide, side / tileSide), out, in, side);
    }

    void sum(float* out, const float* in, int count) override {
        runCub([&](void* work, std::size_t& bytes) {
            return cub::DeviceReduce::Sum(work, bytes, in, out, count, stream_);
        });
    }

    void sumColumns(float* out, const float* in, int rows, int columns) override {
        ColumnLengths::dispatch(rows, [&](auto length) {
            using Part = ColumnPart<decltype(length)::value>;
            launch(sumColumnsKernel<Part>, blocksFor(columns * Part::team), out, quads(in));
        });
    }

    void sumRows(float* out, const float* in, int rows, int columns) override {
        clear(out, rows);
        launch(sumRowsKernel, dim3(blocksFor(rows / 4), columns / columnsPerThread), out, quads(in),
               rows / 4);
    }

    void squaredDistance(float* out, const float* x, const float* y, int count) override {
        clear(out, 1);
        launch(squaredDistanceKernel, blocksFor(count / 4 / termsPerThread), out, quads(x), quads(y));
    }

    void softmax(float* out, const float* in, int rows, int columns) override {
        ColumnLengths::dispatch(rows, [&](auto length) {
            using Part = ColumnPart<decltype(length)::value>;
            launch(softmaxKernel<Part>, blocksFor(columns * Part::team), quads(out), quads(in));
        });
    }

    void nearest(unsigned* out, const float* points, const float* centres, int dimensions,
                 int count) override {
        PointLengths::dispatch(dimensions, [&](auto length) {
            using Point = Floats<decltype(length)::value>;
            launch(nearestKernel<Point>, blocksFor(count), out, reinterpret_cast<const Point*>(points),
                   centres);
        });
    }

    void countInCircle(unsigned* out, unsigned seed, int count) override {
        clear(out, 1);
        launch(countInCircleKernel, blocksFor(count / 2 / termsPerThread), out, seed);
    }

    void scan(float* out, const float* in, int count) override {
        runCub([&](void* work, std::size_t& bytes) {
            return cub::DeviceScan::InclusiveSum(work, bytes, in, out, count, stream_);
        });
    }

    void sort(float* out, const float* in, int count) override {
        constexpr int bits = 32;
        runCub([&](void* work, std::size_t& bytes) {
            return cub::DeviceRadixSort::SortKeys(work, bytes, in, out, count, 0, bits, stream_);
        });
    }

    /// The number of runs stays on the device, whereas Kiln waits for it.
    void sumByKey(int* keysOut, float* sums, int* runs, const int* keys, const float* values,
                  int count) override {
        runCub([&](void* work, std::size_t& bytes) {
            return cub::DeviceReduce::ReduceByKey(work, bytes, keys, keysOut, values, sums, runs, Add{},
                                                  count, stream_);
        });
    }

private:
    static int blocksFor(int threads) { return threads / blockThreads; }

    template <class Kernel, class... Arguments>
    void launch(Kernel kernel, dim3 blocks, Arguments... arguments) {
        kernel<<<blocks, blockThreads, 0, stream_>>>(arguments...);
        check(cudaGetLastError());
    }

    template <class T>
    void clear(T* out, int count) {
        check(cudaMemsetAsync(out, 0, count * sizeof(T), stream_));
    }

    /// Only an algorithm's first call allocates its work space.
    template <class Algorithm>
    void runCub(Algorithm algorithm) {
        std::size_t bytes = 0;
        check(algorithm(nullptr, bytes));
        if (work_ == nullptr || bytes > workBytes_) {
            void* larger = nullptr;
            check(cudaMalloc(&larger, bytes));
            work_.reset(larger);
            workBytes_ = bytes;
        }
        check(algorithm(work_.get(), bytes));
    }

    cudaStream_t stream_;
    std::unique_ptr<void, cudaError_t (*)(void*)> work_{nullptr, cudaFree};
    std::size_t workBytes_ = 0;
};

}  // namespace

std::unique_ptr<Baselines> makeCudaBaselines() { return std::make_unique<CudaBaselines>(); }

}  // namespace kiln::bench
