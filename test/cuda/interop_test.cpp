// A user's own CUDA code beside Kiln's.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
// After cuBLAS's header, which has the type of the math mode.
#include <af/cuda.h>
#include <af/internal.h>

#include "cuda/delay.hpp"
#include "cuda/gpu_test.hpp"

namespace kiln::test {
namespace {

using af::array;

class CudaInterop : public GpuTest {
protected:
    static cudaStream_t stream() { return afcu::getStream(af::getDevice()); }
};

TEST_F(CudaInterop, UsersWorkOnTheStreamIsInOrderWithKilns) {
    const Host in = Host::randomWhole(s32, 1000, 1);
    const Host expected = Host::generate(s32, 1000, [&](dim_t i) { return in[i] + in[i] + Number(2); });
    const array a = in.upload();
    // The first round compiles the kernels, which takes longer than the delay.
    for (cudaStream_t usersStream : {stream(), stream(), cudaStream_t{}}) {
        const array copied = Host(s32, 1000).upload();
        int* to = copied.device<int>();
        std::atomic<bool> isOver = false;
        delay(stream(), isOver);
        const array computed = a + 1;
        EXPECT_EQ(
            cudaMemcpyAsync(to, computed.device<int>(), a.bytes(), cudaMemcpyDeviceToDevice, usersStream),
            cudaSuccess);
        computed.unlock();
        copied.unlock();
        EXPECT_TRUE(matches(copied + copied, expected));
        EXPECT_TRUE(isOver);
    }
}

TEST_F(CudaInterop, AnEventWaitsForTheStream) {
    af::event event;
    std::atomic<bool> isOver = false;
    delay(stream(), isOver);
    event.mark();
    event.enqueue();
    event.block();
    EXPECT_TRUE(isOver);

    isOver = false;
    delay(stream(), isOver);
    event.mark();
    const BackendScope elsewhere(AF_BACKEND_CPU);
    event.enqueue();
    EXPECT_TRUE(isOver);
}

TEST_F(CudaInterop, SynchronousCallsWaitInAProcessThatAsks) {
    expectInProcessWith("AF_SYNCHRONOUS_CALLS", "1", [] {
        array a = Host::random(f32, {8, 8}, 1).upload();
        const Step step = capture({&a}, [&] { a = af::matmul(a, a); });
        for (const auto& call :
             std::vector<std::function<void()>>{[&] { (a + 1).eval(); }, [&] { af::matmul(a, a); }, step}) {
            call();
            std::atomic<bool> isOver = false;
            delay(stream(), isOver);
            call();
            EXPECT_TRUE(isOver);
            af::sync();
        }
    });
}

TEST_F(CudaInterop, AnArrayFreesAUsersPointerUnlessItIsLocked) {
    const Host values = Host::column(f32, {1, 2, 3});
    const auto isAllocated = [](const void* pointer) {
        cudaPointerAttributes attributes{};
        return cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess &&
               attributes.type == cudaMemoryTypeDevice;
    };
    for (const bool locks : {true, false}) {
        void* block = nullptr;
        ASSERT_EQ(cudaMalloc(&block, 1U << 22U), cudaSuccess);  // too large to share its pages
        ASSERT_EQ(cudaMemcpy(block, values.bytes().data(), 12, cudaMemcpyHostToDevice), cudaSuccess);
        {
            const array wrapped(3, static_cast<const float*>(block), afDevice);
            if (locks) wrapped.lock();
            EXPECT_EQ(af::getRawPtr(wrapped), block);
            EXPECT_TRUE(matches(wrapped, values));
        }
        EXPECT_EQ(isAllocated(block), locks);
        if (locks) af::freeV2(block);
        EXPECT_FALSE(isAllocated(block));
    }
    cudaGetLastError();
}

TEST_F(CudaInterop, AnF16ArrayGivesCudasOwnHalves) {
    const array halves = Host::column(f16, {1.5}).upload();
    __half_raw bits{};
    EXPECT_EQ(cudaMemcpy(&bits, halves.device<__half>(), sizeof bits, cudaMemcpyDeviceToHost), cudaSuccess);
    halves.unlock();
    EXPECT_EQ(bits.x, 0x3e00);
}

TEST_F(CudaInterop, NativeIdsAreCudasNumbers) {
    for (int device = af::getDeviceCount() - 1; device >= 0; --device) {
        afcu::setNativeId(afcu::getNativeId(device));
        int current = -1;
        EXPECT_EQ(cudaGetDevice(&current), cudaSuccess);
        EXPECT_EQ(current, afcu::getNativeId(device));
        EXPECT_EQ(af::getDevice(), device);
    }
    EXPECT_EQ(afcu::getStream(-1), stream());
    EXPECT_TRUE(throws(AF_ERR_DEVICE, {"setNativeId", "nativeid is 999"}, [] { afcu::setNativeId(999); }));
    EXPECT_TRUE(throws(AF_ERR_DEVICE, {"getStream", "device is 999"}, [] { afcu::getStream(999); }));
}

TEST_F(CudaInterop, TheMathModeTradesDigitsUntilItIsSetBack) {
    int generation = 0;
    ASSERT_EQ(cudaDeviceGetAttribute(&generation, cudaDevAttrComputeCapabilityMajor, afcu::getNativeId(-1)),
              cudaSuccess);
    const Host values = Host::random(f32, {512, 512}, 1);
    const array a = values.upload();
    const array identity =
        Host::generate(f32, {512, 512}, [](dim_t i) { return Number(i % 513 == 0); }).upload();
    check(afcu_cublasSetMathMode(CUBLAS_TF32_TENSOR_OP_MATH));
    const Stream side;
    const auto onSide = [&] {
        const Stream::Scope scope(side);
        return af::matmul(a, identity);
    };
    const Host rounded(af::matmul(a, identity));
    EXPECT_TRUE(matches(onSide(), rounded));
    check(afcu_cublasSetMathMode(CUBLAS_DEFAULT_MATH));
    EXPECT_TRUE(matches(rounded, values, {.relative = 0x1p-9}));
    EXPECT_EQ(rounded.bytes() == values.bytes(), generation < 8);  // TF32 came with 8.0.
    EXPECT_TRUE(matches(af::matmul(a, identity), values));
    EXPECT_TRUE(matches(onSide(), values));
}

TEST(CudaUnavailable, ItsOwnFunctionsGiveTheReason) {
    if (af::getAvailableBackends() & AF_BACKEND_CUDA) GTEST_SKIP() << "this machine has a GPU";
    EXPECT_TRUE(throws(AF_ERR_LOAD_LIB, {"getStream", "unavailable"}, [] { afcu::getStream(0); }));
    EXPECT_TRUE(failed(AF_ERR_LOAD_LIB, {"unavailable"}, afcu_cublasSetMathMode(CUBLAS_DEFAULT_MATH)));
}

}  // namespace
}  // namespace kiln::test
