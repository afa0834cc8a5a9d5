// Hand-written code that Kiln is timed against.
#pragma once

#include <cstddef>
#include <memory>

namespace kiln::bench {

// The workloads' constants, which the baselines know when they are compiled.
constexpr float interestRate = 0.02F;
constexpr float volatility = 0.3F;
constexpr int centreCount = 64;

/// The pointers are to dense columns in the device's memory. Counts and sides are powers of two, of at least
/// 1024, so no baseline spends anything on remainders. On CUDA a call only queues its work, on Kiln's stream.
class Baselines {
public:
    virtual ~Baselines() = default;

    /// Returns once neither side has threads that spin in wait for work, and so take cores from the other.
    virtual void quieten() = 0;

    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

    virtual void axpy(float* out, float a, const float* x, const float* y, int count) = 0;
    virtual void blackScholes(float* calls, float* puts, const float* spots, const float* strikes,
                              const float* years, int count) = 0;
    /// The mean of the four neighbours of each inner point. `out` has a side of `side - 2`.
    virtual void stencil(float* out, const float* in, int side) = 0;
    virtual void transpose(float* out, const float* in, int side) = 0;

    virtual void sum(float* out, const float* in, int count) = 0;
    /// This and `softmax` take the `ColumnLengths`.
    virtual void sumColumns(float* out, const float* in, int rows, int columns) = 0;
    virtual void sumRows(float* out, const float* in, int rows, int columns) = 0;
    virtual void squaredDistance(float* out, const float* x, const float* y, int count) = 0;
    virtual void softmax(float* out, const float* in, int rows, int columns) = 0;
    /// Takes the `PointLengths`.
    virtual void nearest(unsigned* out, const float* points, const float* centres, int dimensions,
                         int count) = 0;
    /// How many random points of the unit square lie within 1 of the origin.
    virtual void countInCircle(unsigned* out, unsigned seed, int count) = 0;

    virtual void scan(float* out, const float* in, int count) = 0;
    virtual void sort(float* out, const float* in, int count) = 0;
    virtual void sumByKey(int* keysOut, float* sums, int* runs, const int* keys, const float* values,
                          int count) = 0;
};

std::unique_ptr<Baselines> makeCpuBaselines();
std::unique_ptr<Baselines> makeCudaBaselines();

}  // namespace kiln::bench
