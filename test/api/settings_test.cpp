// ArrayFire's environment variables, and fork.
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "core/meter.hpp"

namespace kiln::test {
namespace {

using af::array;
using testing::HasSubstr;

std::string printedBy(const std::function<void()>& program) {
    testing::internal::CaptureStdout();
    program();
    return testing::internal::GetCapturedStdout();
}

void useCpu() { af::setBackend(AF_BACKEND_CPU); }

TEST(Settings, PrintErrorsShowsEachOnStandardError) {
    const VariableScope scope("AF_PRINT_ERRORS", "1");
    testing::internal::CaptureStderr();
    EXPECT_TRUE(failed(AF_ERR_ARG, {"null"}, af_eval(nullptr)));
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "af_eval: in is null\n");
}

TEST(Settings, DisableGraphicsMakesWindowsDoNothingAndBeClosed) {
    const VariableScope scope("AF_DISABLE_GRAPHICS", "1");
    af::Window window("title");
    window.plot(array());
    EXPECT_TRUE(window.close());
    bool isClosed = false;
    EXPECT_EQ(af_is_window_closed(&isClosed, window.get()), AF_SUCCESS);
    EXPECT_TRUE(isClosed);
}

TEST(Settings, MemDebugKeepsNoIdleBlock) {
    expectInProcessWith("AF_MEM_DEBUG", "1", [] {
        useCpu();
        af::randu(10).eval();
        EXPECT_EQ(memory().allocatedBuffers, 0U);
    });
}

TEST(Settings, MaxBuffersLimitsTheIdleBlocks) {
    expectInProcessWith("AF_MAX_BUFFERS", "3", [] {
        useCpu();
        for (int i = 1; i < 9; ++i) af::randu(1000 * i).eval();
        EXPECT_EQ(memory().allocatedBuffers, 3U);
    });
}

TEST(Settings, MaxJitLenCutsExpressionsOnItsBackend) {
    expectInProcessWith("AF_CPU_MAX_JIT_LEN", "8", [] {
        const auto launchesOn = [](af::Backend backend) {
            af::setBackend(backend);
            return launchesOf([] {
                array a = af::range(10);
                for (int i = 0; i < 20; ++i) a = af::sin(a);
                return a;
            });
        };
        EXPECT_GE(launchesOn(AF_BACKEND_CPU), 3U);
        EXPECT_EQ(launchesOn(oracle), 1U);
    });
}

TEST(Settings, ABadCountIsRefusedByName) {
    expectInProcessWith("AF_MAX_BUFFERS", "many", [] {
        EXPECT_TRUE(throws(AF_ERR_ARG, {"AF_MAX_BUFFERS", "'many'"}, [] { useCpu(), af::randu(1); }));
    });
}

TEST(Settings, TraceShowsTheTopicsInItsList) {
    expectInProcessWith("AF_TRACE", "mem,unified", [] {
        const std::string printed = printedBy([] { useCpu(), af::randu(256); });
        EXPECT_THAT(printed, HasSubstr("[mem] allocated 1024 bytes"));
        EXPECT_THAT(printed, HasSubstr("[unified] loaded "));
        EXPECT_THAT(printed, testing::Not(HasSubstr("[platform]")));
    });
}

TEST(Settings, ShowLoadPathNamesEachPlugin) {
    expectInProcessWith("AF_SHOW_LOAD_PATH", "1",
                        [] { EXPECT_THAT(printedBy(useCpu), HasSubstr("/lib/libkiln_cpu.so")); });
}

TEST(Settings, CustomPathIsSearchedForPlugins) {
    expectInProcessWith("AF_BUILD_LIB_CUSTOM_PATH", (buildDirectory() / "lib/oracle").c_str(), [] {
        unsetenv("KILN_BACKEND_PATH");
        EXPECT_EQ(af_set_backend(oracle), AF_SUCCESS);
    });
}

TEST(Settings, TheCacheDirectoryYieldsToKilnsOwn) {
    expectInProcessWith("AF_JIT_KERNEL_CACHE_DIRECTORY", "/theirs", [] {
        const auto directory = [] {
            std::array<char, 64> path{};
            std::size_t length = path.size();
            check(af_get_kernel_cache_directory(&length, path.data()));
            return std::string(path.data());
        };
        setenv("KILN_KERNEL_CACHE", "/ours", 1);
        EXPECT_EQ(directory(), "/ours");
        unsetenv("KILN_KERNEL_CACHE");
        EXPECT_EQ(directory(), "/theirs");
    });
}

// The oracle has two devices, and the slot of OpenCL.
TEST(Settings, EachThreadStartsOnTheDefaultDevice) {
    expectInProcessWith("AF_OPENCL_DEFAULT_DEVICE", "1", [] {
        af::setBackend(oracle);
        EXPECT_EQ(af::getDeviceId(af::randu(1)), 1);
        af::setDevice(0);
        EXPECT_EQ(af::getDevice(), 0);
        std::jthread([] {
            af::setBackend(oracle);
            EXPECT_EQ(af::getDevice(), 1);
        }).join();
    });
}

TEST(Settings, ADefaultDeviceThatIsMissingIsRefusedByName) {
    expectInProcessWith("AF_OPENCL_DEFAULT_DEVICE", "2", [] {
        af::setBackend(oracle);
        EXPECT_TRUE(throws(AF_ERR_DEVICE, {"AF_OPENCL_DEFAULT_DEVICE", "0 to 1"}, [] { af::randu(1); }));
        af::setDevice(1);
        EXPECT_EQ(af::getDeviceId(af::randu(1)), 1);
    });
}

/// Whether `child` gives true in a forked process, which then exits as a program does.
bool holdsAfterFork(const std::function<bool()>& child) {
    std::fflush(nullptr);
    const pid_t process = fork();
    if (process == 0) {
        alarm(60);
        std::exit(child() ? 0 : 1);
    }
    int status = -1;
    return waitpid(process, &status, 0) == process && status == 0;
}

KILN_SUITE(Fork, everyBackend());

TEST_P(Fork, LeavesTheChildTheCpuAndTheParentEverything) {
    // Large enough for the threads of oneTBB, OpenBLAS and FFTW.
    const auto work = [] {
        const array line = af::constant(1, 1 << 18);
        const array square = af::constant(1, 512, 512);
        return af::sum<float>(af::abs(af::fft(line))) + af::max<float>(af::matmul(square, square)) +
                   af::sum<float>(af::sort(line + 1)) ==
               3 * (1 << 18) + 512;
    };
    const auto workOnCpu = [&] {
        const BackendScope scope(AF_BACKEND_CPU);
        return work();
    };
    array inherited = Host::column(s32, {1, 2}).upload();
    ASSERT_TRUE(work() && workOnCpu());
    EXPECT_TRUE(holdsAfterFork([&] {
        const bool isRight = onGpu() ? throws(AF_ERR_RUNTIME, {"forked"}, [&] { af::sum<int>(inherited); })
                                     : af::sum<int>(inherited) == 3;
        inherited = array();
        af::deviceGC();
        return isRight && workOnCpu();
    }));
    EXPECT_TRUE(work());
    EXPECT_EQ(af::sum<int>(inherited), 3);
}

}  // namespace
}  // namespace kiln::test
