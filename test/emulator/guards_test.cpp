// Each of the emulator's checks fails on the fault that it is there for.
#include "cuda/gpu_test.hpp"

namespace kiln::test {
namespace {

/// Runs statements in a block of 64 threads. `data` has 63 elements, and starts as zeros.
af::array run(const std::string& statements) {
    af::array data = Host(f32, {63}).upload();
    const CudaKernel kernel(R"(#include "backend/cuda/kernels/store.cuh"
                               using namespace kiln::cuda;
                               __global__ void faulty(float* data) {)" +
                                statements + "}",
                            "faulty");
    kernel({1, 64}, data);
    return data;
}

class Emulator : public GpuTest {};

TEST_F(Emulator, ShufflesAsAGpuDoes) {
    const af::array data = run(R"(const float own = threadIdx.x;
        const float sum = fromLaneBelow(own, 1) + 100 * fromLaneAbove(own, 2) + 10000 * fromLane(own, 3);
        if (threadIdx.x < 63) data[threadIdx.x] = sum;)");
    EXPECT_TRUE(matches(data, Host::generate(f32, {63}, [](dim_t i) {
                            return (i % 32 >= 1 ? i - 1 : i) + 100 * (i % 32 < 30 ? i + 2 : i) +
                                   10000 * (i / 32 * 32 + 3);
                        })));
}

TEST_F(Emulator, PoisonsSharedMemory) {
    const std::string statements =
        "__shared__ float cell[1]; if (threadIdx.x == 0) data[0] = cell[0], cell[0] = 1;";
    for (int launch = 0; launch < 2; ++launch) EXPECT_TRUE(std::isnan(Host(run(statements))[0].real()));
}

TEST_F(Emulator, StopsAtAnUnderAlignedVector) {
    EXPECT_DEATH(run("loadContiguous<4, 16>(data + 1);"), "misaligned");
    // Even where the host happens to align it.
    EXPECT_DEATH(run("float fragment[7] = {}; loadContiguous<4, 16>(fragment + -size_t(fragment) % 16 / 4);"),
                 "through a local");
    EXPECT_TRUE(throws(AF_ERR_ARG, {"old-style cast"}, [] { run("*(kiln::scalar::c64*)data = {};"); }));
}

TEST_F(Emulator, StopsAtAnAccessPastTheEnd) {
    EXPECT_DEATH(run("data[0] += data[threadIdx.x];"), "heap-buffer-overflow");
    EXPECT_DEATH(run("__shared__ float tile[63]; tile[threadIdx.x] = 0;"), "out of bounds");
}

TEST_F(Emulator, StopsAtAThreadThatIsOutOfStep) {
    EXPECT_DEATH(run("if (threadIdx.x < 63) fromLane(1, 0);"), "a lane misses a shuffle");
    EXPECT_DEATH(run("if (threadIdx.x % 2 == 0) fromLane(1, 0); else fromLane(2, 0);"),
                 "a lane misses a shuffle");
    EXPECT_DEATH(run("__shfl_sync(FULL_MASK, 1, 0);"), "bypasses kernels/warp.cuh");
    EXPECT_DEATH(run("if (threadIdx.x < 32) __syncthreads();"), "a thread misses a barrier");
}

}  // namespace
}  // namespace kiln::test
