// Checks that explain their failures. Use them as `EXPECT_TRUE(matches(...))`.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "support/host.hpp"

namespace kiln::test {

/// How far an element may lie from the expected one: the sum of these. The default is equality.
/// NaN only ever matches NaN, and an infinity only itself.
struct Tolerance {
    /// Units in the last place of the expected value, or of its magnitude if it is complex. 0 for integers.
    double ulps = 0;
    double relative = 0;
    double absolute = 0;
    /// Whether -0 differs from +0.
    bool signedZeros = false;
};

/// Type, shape and every element.
testing::AssertionResult matches(const Host& actual, const Host& expected, const Tolerance& tolerance = {});
testing::AssertionResult matches(const af::array& actual, const Host& expected,
                                 const Tolerance& tolerance = {});
testing::AssertionResult matches(const af::array& actual, const af::array& expected,
                                 const Tolerance& tolerance = {});

/// Runs `compute` on the oracle and on the active backend. It must make its own operands, from `Host` data.
testing::AssertionResult agreesWithOracle(const std::function<af::array()>& compute,
                                          const Tolerance& tolerance = {});
/// The same for several results, which are evaluated together.
testing::AssertionResult allAgreeWithOracle(const std::function<std::vector<af::array>()>& compute,
                                            const Tolerance& tolerance = {});

/// Results of one shape then share a kernel, which saves a GPU most of its compilations.
void evaluateTogether(std::vector<af::array>& arrays);

/// Collects pending results with their expected values, to be evaluated together.
class Batch {
public:
    void add(std::string label, af::array actual, Host expected, const Tolerance& tolerance = {});
    testing::AssertionResult allMatch();

private:
    struct Expectation {
        std::string label;
        Host values;
        Tolerance tolerance;
    };

    std::vector<af::array> results_;
    std::vector<Expectation> expectations_;
};

/// `call` throws an af::exception with this code, whose message holds all these words.
testing::AssertionResult throws(af_err code, const std::vector<std::string>& words,
                                const std::function<void()>& call);
/// A C function has just returned this code, and left a message that holds all these words.
testing::AssertionResult failed(af_err code, const std::vector<std::string>& words, af_err returned);

/// As "f32 3x4x1x1", for SCOPED_TRACE.
std::string describe(af::dtype type, const af::dim4& dims);

}  // namespace kiln::test
