#include "support/backends.hpp"

#include <hwy/targets.h>

#include <cstdlib>
#include <string>

#include "core/environment.hpp"

namespace kiln::test {
namespace {

constexpr Target cuda{"cuda", AF_BACKEND_CUDA};
constexpr std::int64_t portable = HWY_SCALAR | HWY_EMU128;

bool isSet(const char* variable) { return core::environmentText(variable) == "1"; }

}  // namespace

std::vector<Target> everyTarget() {
    const Target baseline{"cpu_baseline", AF_BACKEND_CPU, portable | HWY_STATIC_TARGET};
    if (HWY_ARCH_ARM) return {baseline, {"cpu_neon", AF_BACKEND_CPU, HWY_NEON}, cuda};
    return {baseline, {"cpu_avx2", AF_BACKEND_CPU, HWY_AVX2}, {"cpu_avx3", AF_BACKEND_CPU, HWY_AVX3}, cuda};
}

std::vector<Target> everyBackend() { return {{"cpu", AF_BACKEND_CPU}, cuda}; }

std::vector<Target> everyBackendAndOracle() { return {{"cpu", AF_BACKEND_CPU}, cuda, {"oracle", oracle}}; }

void TargetTest::SetUp() {
    const std::int64_t wanted = target().instructionSets;
    if (wanted != 0 && (hwy::SupportedTargets() & wanted) == 0) {
        GTEST_SKIP() << "this processor cannot run " << target();
    }
    hwy::SetSupportedTargetsForTest(wanted);
    try {
        af::setBackend(backend());
    } catch (const af::exception& error) {
        if (onGpu() && !isSet("KILN_REQUIRE_GPU")) GTEST_SKIP() << error.what();
        FAIL() << error.what();
    }
    // A sanitizer then sees where each array ends, and what it has not written.
    if (isSet("KILN_EXACT_POOL")) {
        af::setMemStepSize(1);
        af::deviceGC();
    }
}

void TargetTest::TearDown() {
    hwy::SetSupportedTargetsForTest(0);
    af::setBackend(AF_BACKEND_CPU);
}

VariableScope::VariableScope(const char* name, const std::string& value) : name_(name) {
    if (const char* previous = std::getenv(name)) previous_ = previous;
    setenv(name, value.c_str(), 1);
}

VariableScope::~VariableScope() {
    if (previous_) {
        setenv(name_, previous_->c_str(), 1);
    } else {
        unsetenv(name_);
    }
}

void expectInProcessWith(const char* variable, const char* value, const std::function<void()>& check) {
    const VariableScope scope(variable, value);
    EXPECT_EXIT((check(), std::exit(testing::Test::HasFailure())), testing::ExitedWithCode(0), "");
}

std::filesystem::path buildDirectory() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

void useOwnBuild() {
    setenv("KILN_BACKEND_PATH", (buildDirectory() / "lib" / "oracle").c_str(), 1);
    setenv("KILN_KERNEL_CACHE", (buildDirectory() / "kernel-cache").c_str(), 0);
}

}  // namespace kiln::test
