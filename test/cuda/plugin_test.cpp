// What a whole process sees of the CUDA plug-in, by way of child/main.cpp.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <kiln/kiln.h>

#include <algorithm>
#include <cstdio>
#include <future>
#include <string>

#include "core/error.hpp"
#include "cuda/gpu_test.hpp"
#include "support/scratch_directory.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using testing::IsSubstring;

std::string shellWord(const std::string& text) {
    std::string word = "'";
    for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return word + "'";
}

/// What the child prints when it has one more variable in its environment.
std::string runChild(const char* variable, const std::string& value) {
    const std::string command = core::concat(variable, '=', shellWord(value), ' ',
                                             shellWord(buildDirectory() / "bin" / "kiln_cuda_child"));
    FILE* pipe = popen(command.c_str(), "r");
    if (!pipe) return "could not start: " + command;
    std::string output;
    for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
    EXPECT_EQ(pclose(pipe), 0) << command;
    return output;
}

TEST(CudaUnavailable, SaysThatThereIsNoDriver) {
    if (dlopen("libcuda.so.1", RTLD_LAZY)) GTEST_SKIP() << "this machine has a driver";
    try {
        af::setBackend(AF_BACKEND_CUDA);
        ADD_FAILURE() << "the CUDA backend started";
    } catch (const af::exception& error) {
        EXPECT_PRED_FORMAT2(IsSubstring, "no NVIDIA driver was found", error.what());
    }
    EXPECT_EQ(af::getAvailableBackends() & AF_BACKEND_CUDA, 0);
}

TEST(CudaUnavailable, SaysThatTheDriverIsAStub) {
    if (!fs::exists(KILN_CUDA_STUB)) GTEST_SKIP() << "the toolkit's stub is not on this machine";
    EXPECT_PRED_FORMAT2(IsSubstring, "is the toolkit's stub", runChild("LD_PRELOAD", KILN_CUDA_STUB));
}

class CudaProcess : public GpuTest {};

class CudaCache : public GpuTest {
protected:
    /// How many kernels the child compiled on its way to the right answer.
    static int compilationsWith(const fs::path& cache) {
        const std::string output = runChild("KILN_KERNEL_CACHE", cache);
        int compilations = -1;
        // The first 100 odd numbers add up to the square of 100.
        EXPECT_EQ(std::sscanf(output.c_str(), "sum 10000, compiled %d", &compilations), 1) << output;
        return compilations;
    }

    const ScratchDirectory scratch;
};

TEST_F(CudaCache, ASecondProcessCompilesNothing) {
    EXPECT_GE(compilationsWith(scratch.path()), 1);
    EXPECT_EQ(compilationsWith(scratch.path()), 0);
}

TEST_F(CudaCache, IsMendedAfterDamage) {
    const int kernels = compilationsWith(scratch.path());
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch.path())) {
        if (entry.is_regular_file()) fs::resize_file(entry, entry.file_size() / 2);
    }
    EXPECT_EQ(compilationsWith(scratch.path()), kernels);
    EXPECT_EQ(compilationsWith(scratch.path()), 0);
}

TEST_F(CudaCache, ServesEightProcessesAtOnce) {
    std::array<std::future<int>, 8> children;
    for (auto& child : children)
        child = std::async(std::launch::async, compilationsWith, scratch.path() / "new");
    for (auto& child : children) EXPECT_GE(child.get(), 0);
    EXPECT_EQ(compilationsWith(scratch.path() / "new"), 0);
}

TEST_F(CudaCache, IsNotUsedWhileOthersCanWriteToIt) {
    const int kernels = compilationsWith(scratch.path());
    fs::permissions(scratch.path(), fs::perms::all);
    EXPECT_EQ(compilationsWith(scratch.path()), kernels);
}

TEST_F(CudaCache, ShowsItsWorkToArrayFiresVariables) {
    const VariableScope cache("KILN_KERNEL_CACHE", scratch.path() / "cache");
    EXPECT_PRED_FORMAT2(IsSubstring, ".cu is compiled for ", runChild("AF_TRACE", "jit"));
    EXPECT_PRED_FORMAT2(IsSubstring, ".cu comes from the cache", runChild("AF_TRACE", "all"));
    EXPECT_PRED_FORMAT2(IsSubstring, "#include", runChild("AF_JIT_KERNEL_TRACE", "stdout"));
    runChild("AF_JIT_KERNEL_TRACE", scratch.path());
    EXPECT_TRUE(std::ranges::any_of(fs::directory_iterator(scratch.path()),
                                    [](const fs::path& file) { return file.extension() == ".cu"; }));
    EXPECT_PRED_FORMAT2(IsSubstring, "AF_JIT_KERNEL_TRACE is",
                        runChild("AF_JIT_KERNEL_TRACE", scratch.path() / "no"));
}

TEST_F(CudaProcess, CompilesEachKernelOfAStepOnce) {
    // No other test has these kernels, so they are compiled together unless the disk has them.
    const af::array x = af::range(af::dim4(500, 400), 0, s16);
    const af::array y = af::range(af::dim4(500, 400), 1, s16);
    x.eval();
    y.eval();
    const af::array result = (x - af::max(x | y, 1)) + af::min(af::flat(x & (y + 1)));
    const Counters before = counters();
    result.eval();
    EXPECT_EQ(counters().launches - before.launches, 3);
    EXPECT_LE(counters().compilations - before.compilations, 3);
    EXPECT_EQ(result(0, 0).as(s32).scalar<int>(), -399);
}

TEST_F(CudaProcess, SaysThatEveryGpuIsHidden) {
    EXPECT_PRED_FORMAT2(IsSubstring, "finds no GPU", runChild("CUDA_VISIBLE_DEVICES", "-1"));
}

}  // namespace
}  // namespace kiln::test
