// The fixture that runs a test on every backend, and on the CPU with every instruction set.
#pragma once

#include <arrayfire.h>
#include <gtest/gtest.h>
#include <kiln/kiln.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iterator>
#include <optional>
#include <ostream>
#include <string>
#include <tuple>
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
/// The oracle runs the GPU's code for small matrices, which is thus tested without a GPU.
std::vector<Target> everyBackendAndOracle();

/// Makes its target active. Skips when the machine lacks it, but fails for a GPU under KILN_REQUIRE_GPU=1.
/// With KILN_EXACT_POOL=1 the pool does not round sizes.
class TargetTest : public testing::Test {
protected:
    void SetUp() override;
    void TearDown() override;

    virtual const Target& target() const = 0;
    af::Backend backend() const { return target().backend; }
    bool onGpu() const { return backend() == AF_BACKEND_CUDA; }
};

class BackendTest : public TargetTest, public testing::WithParamInterface<Target> {
protected:
    const Target& target() const override { return GetParam(); }
};

/// A case for each of some values on each target: short cases share out better than a loop does.
template <class Value>
class BackendTestOver : public TargetTest, public testing::WithParamInterface<std::tuple<Value, Target>> {
protected:
    const Value& subject() const { return std::get<0>(this->GetParam()); }
    const Target& target() const override { return std::get<1>(this->GetParam()); }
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

/// Sets an environment variable while it exists, for child processes to inherit.
class VariableScope {
public:
    VariableScope(const char* name, const std::string& value);
    VariableScope(const VariableScope&) = delete;
    VariableScope& operator=(const VariableScope&) = delete;
    ~VariableScope();

private:
    const char* name_;
    std::optional<std::string> previous_;
};

/// Runs the test again in a process that starts with this variable, and there calls `check`.
void expectInProcessWith(const char* variable, const char* value, const std::function<void()>& check);

/// Holds bin/ and lib/. Found from the running program, so that a build can be moved to another machine.
std::filesystem::path buildDirectory();
/// Finds the oracle there, and keeps compiled kernels there. For `main`.
void useOwnBuild();

}  // namespace kiln::test

/// Declares a suite for TEST_P, whose cases are named as `Suite.Case/cpu_avx2`.
#define KILN_SUITE(Suite, targets)         \
    using Suite = kiln::test::BackendTest; \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(targets), testing::PrintToStringParamName())

/// The same, where `subject()` is each of `values` and `nameOf` names it, as in `Suite.Case/f32_cuda`.
#define KILN_SUITE_OVER(Suite, targets, values)                                                          \
    KILN_SUITE_WITH(kiln::test::BackendTestOver<std::iter_value_t<decltype(std::begin(values))>>, Suite, \
                    targets, values)

/// The same, with a fixture that derives from BackendTestOver.
#define KILN_SUITE_WITH(Fixture, Suite, targets, values)                                              \
    using Suite = Fixture;                                                                            \
    INSTANTIATE_TEST_SUITE_P(                                                                         \
        , Suite, testing::Combine(testing::ValuesIn(values), testing::ValuesIn(targets)),             \
        [](const auto& each) {                                                                        \
            return std::string(nameOf(std::get<0>(each.param))) + "_" + std::get<1>(each.param).name; \
        })
