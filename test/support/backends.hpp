// The fixture that runs a test on every backend, and on the CPU with every instruction set.
#pragma once

#include <arrayfire.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <filesystem>
#include <ostream>
#include <vector>

namespace kiln::test {

/// The scalar interpreter under test/oracle.
inline constexpr af::Backend oracle = AF_BACKEND_OPENCL;

struct Target {
    const char* name;
    af::Backend backend;
    /// The Highway targets that the CPU plug-in may choose from; 0 for all.
    std::int64_t instructionSets = 0;
};

inline std::ostream& operator<<(std::ostream& out, const Target& target) { return out << target.name; }

/// cpu_baseline, cpu_avx2, cpu_avx3 (or cpu_neon) and cuda.
std::vector<Target> everyTarget();
/// cpu and cuda, for what no instruction set could change.
std::vector<Target> everyBackend();

/// Makes its target active. Skips when the machine lacks it, but fails for a GPU under KILN_REQUIRE_GPU=1.
class BackendTest : public testing::TestWithParam<Target> {
protected:
    void SetUp() override;
    void TearDown() override;

    static af::Backend backend() { return GetParam().backend; }
    static bool onGpu() { return backend() == AF_BACKEND_CUDA; }
};

/// Makes a backend active on this thread while it exists.
class BackendScope {
public:
    explicit BackendScope(af::Backend backend) { af::setBackend(backend); }
    BackendScope(const BackendScope&) = delete;
    BackendScope& operator=(const BackendScope&) = delete;
    ~BackendScope() { af_set_backend(previous_); }

private:
    af::Backend previous_ = af::getActiveBackend();
};

/// Holds bin/ and lib/. Found from the running program, so that a build can be moved to another machine.
std::filesystem::path buildDirectory();

}  // namespace kiln::test

/// Declares a suite for TEST_P, whose cases are named as `Suite.Case/cpu_avx2`.
#define KILN_SUITE(Suite, targets)         \
    using Suite = kiln::test::BackendTest; \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(targets), testing::PrintToStringParamName())
