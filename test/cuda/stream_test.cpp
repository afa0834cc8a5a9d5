// Streams on a real GPU. Each case runs twice, since loading a kernel or taking memory may wait for the
// device.
#include <af/cuda.h>
#include <af/internal.h>

#include "cuda/delay.hpp"
#include "cuda/gpu_test.hpp"
#include "support/tensor.hpp"

namespace kiln::test {
namespace {

using af::array;

constexpr dim_t length = 1 << 20;
constexpr int rounds = 2;

class CudaStreams : public GpuTest {
protected:
    void SetUp() override {
        GpuTest::SetUp();
        if (IsSkipped()) return;
        ASSERT_EQ(cudaStreamCreateWithFlags(&users_, cudaStreamNonBlocking), cudaSuccess);
    }
    void TearDown() override {
        if (users_ != nullptr) cudaStreamDestroy(users_);
        GpuTest::TearDown();
    }

    static array stored(int value) {
        const array result = af::constant(value, length, s32);
        return result.eval(), result;
    }
    static bool isAll(const array& values, int value) { return af::allTrue<bool>(values == value); }

    void hold(cudaStream_t stream) {
        isOver_ = false;
        delay(stream, isOver_);
    }

    /// In order with no other.
    cudaStream_t users_ = nullptr;
    std::atomic<bool> isOver_ = false;
};

class Moment {
public:
    explicit Moment(const Stream& stream) {
        EXPECT_EQ(cudaEventCreate(&event_), cudaSuccess);
        EXPECT_EQ(cudaEventRecord(event_, stream.native()), cudaSuccess);
    }
    Moment(const Moment&) = delete;
    Moment& operator=(const Moment&) = delete;
    ~Moment() { cudaEventDestroy(event_); }

    float millisecondsAfter(const Moment& origin) const {
        float time = 0;
        EXPECT_EQ(cudaEventElapsedTime(&time, origin.event_, event_), cudaSuccess);
        return time;
    }

private:
    cudaEvent_t event_ = nullptr;
};

TEST_F(CudaStreams, ACopyOverlapsAKernel) {
    // It says that it has begun, and runs until the host lets it end, so no speed decides the outcome.
    const CudaKernel spin(R"(
        __global__ void spin(const int* in, int* out, unsigned long long address) {
            volatile int* flags = reinterpret_cast<int*>(address);
            flags[0] = 1;
            __threadfence_system();
            for (const long long start = clock64(); flags[1] == 0 && clock64() - start < 10'000'000'000;) {}
            out[0] = in[0] + flags[1];
        })",
                          "spin");
    const std::unique_ptr<int, void (*)(const void*)> pinned(af::pinned<int>(length + 2), af::freePinned);
    volatile int* flags = pinned.get() + length;
    std::fill_n(pinned.get(), length, 3);
    const Stream compute;
    const Stream copies;
    const array in = stored(1);
    array out = stored(0);
    for (int round = 0; round < rounds; ++round) {
        const bool isRehearsal = round == 0;
        flags[0] = 0;
        flags[1] = isRehearsal ? 1 : 0;
        const Stream::Scope outer(compute);
        const Moment kernelStart(compute);
        spin({1, 1}, in, out, static_cast<unsigned long long>(reinterpret_cast<std::uintptr_t>(flags)));
        const Moment kernelEnd(compute);
        while (flags[0] == 0 && cudaStreamQuery(compute.native()) == cudaErrorNotReady)
            std::this_thread::yield();

        const Stream::Scope inner(copies);
        const Moment copyStart(copies);
        const array uploaded(length, pinned.get());
        std::vector<int> downloaded(length);
        in.host(downloaded.data());
        const Moment copyEnd(copies);
        copies.sync();
        flags[1] = 1;
        af::sync();

        EXPECT_EQ(out.scalar<int>(), 2);
        EXPECT_EQ(downloaded, std::vector(length, 1));
        EXPECT_TRUE(isAll(uploaded, 3));
        if (isRehearsal) continue;
        const float from = copyStart.millisecondsAfter(kernelStart);
        const float to = copyEnd.millisecondsAfter(kernelStart);
        const float end = kernelEnd.millisecondsAfter(kernelStart);
        std::printf("kernel: 0 to %.3f ms; copies: %.3f to %.3f ms\n", end, from, to);
        EXPECT_TRUE(0 < from && from < to && to < end);
    }
}

TEST_F(CudaStreams, MemoryFreedOnOneIsNotReusedEarlyOnAnother) {
    const Stream slow;
    const Stream quick;
    for (int round = 0; round < rounds; ++round) {
        af::deviceGC();
        std::optional<array> in = stored(1);
        const void* freed = af::getRawPtr(*in);
        af::sync();
        array doubled;
        {
            const Stream::Scope scope(slow);
            hold(slow.native());
            doubled = *in + *in;
            doubled.eval();
            in.reset();
        }
        const Stream::Scope scope(quick);
        const array early = stored(7);
        EXPECT_TRUE(af::getRawPtr(early) != freed || isOver_);
        slow.sync();
        EXPECT_TRUE(af::getRawPtr(early) == freed || af::getRawPtr(stored(8)) == freed);
        EXPECT_TRUE(isAll(doubled, 2));
    }
}

TEST_F(CudaStreams, AUsersOwnIsKilnsQueueForKernelsAndLibraries) {
    const Host values = Host::randomWhole(f32, {32, 32}, 1);
    const auto work = [](const array& a) {
        return af::join(1, af::matmul(a, a), af::sort(a), af::round(af::real(af::ifft(af::fft(a)))) + 0);
    };
    const Host expected(work(values.upload()));
    for (int round = 0; round < rounds; ++round) {
        const Stream wrapped(users_);
        const Stream::Scope scope(wrapped);
        EXPECT_EQ(afcu::getStream(-1), users_);
        const array source = values.upload();
        const array a = Host(f32, {32, 32}).upload();
        work(a).eval();
        hold(users_);
        EXPECT_EQ(
            cudaMemcpyAsync(a.device<float>(), af::getRawPtr(source), a.bytes(), cudaMemcpyDefault, users_),
            cudaSuccess);
        a.unlock();
        EXPECT_TRUE(matches(work(a), expected));
    }
    EXPECT_NE(afcu::getStream(-1), users_);
    EXPECT_EQ(cudaStreamQuery(users_), cudaSuccess);
    EXPECT_EQ(Stream(nullptr).native(), nullptr);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"kiln::Stream", "cudaStreamPerThread"},
                       [] { const Stream each(cudaStreamPerThread); }));
}

TEST_F(CudaStreams, AnImportFollowsItsProducerAndGoesBackWhenKilnIsDone) {
    for (int round = 0; round < rounds; ++round) {
        Offered tensor(Host(s32, length), {length});
        hold(users_);
        EXPECT_EQ(cudaMemsetAsync(tensor.managed.dl_tensor.data, 0xff, length * sizeof(int), users_),
                  cudaSuccess);
        array doubled;
        {
            const array a = fromDLPack(&tensor.managed, users_);
            doubled = a + a;
        }
        EXPECT_EQ(tensor.deletions, 1);
        EXPECT_TRUE(isOver_);
        EXPECT_EQ(cudaMemsetAsync(tensor.managed.dl_tensor.data, 0, length * sizeof(int), users_),
                  cudaSuccess);
        EXPECT_TRUE(isAll(doubled, -2));
        EXPECT_EQ(cudaStreamSynchronize(users_), cudaSuccess);
    }
}

TEST_F(CudaStreams, AnExportFollowsKilnAndIsReusedWhenItsConsumerIsDone) {
    for (int round = 0; round < rounds; ++round) {
        const array received = stored(0);
        stored(5);
        af::sync();
        hold(afcu::getStream(-1));
        Taken taken(toDLPack(stored(3), users_));
        EXPECT_EQ(cudaStreamSynchronize(users_), cudaSuccess);
        EXPECT_TRUE(isOver_);

        hold(users_);
        const void* lent = taken->dl_tensor.data;
        EXPECT_EQ(cudaMemcpyAsync(af::getRawPtr(received), lent, received.bytes(), cudaMemcpyDefault, users_),
                  cudaSuccess);
        taken.reset();
        EXPECT_EQ(af::getRawPtr(stored(9)), lent);
        EXPECT_EQ(cudaStreamSynchronize(users_), cudaSuccess);
        EXPECT_TRUE(isAll(received, 3));
    }
}

}  // namespace
}  // namespace kiln::test
