#include "support/compare.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "support/backends.hpp"

namespace kiln::test {
namespace {

constexpr int mismatchesShown = 5;

long double unitInLastPlace(af::dtype type, long double magnitude) {
    const int lowestExponent = type == f16 || type == f8e5m2                ? -14
                               : type == f8e4m3                             ? -6
                               : type == bf16 || type == f32 || type == c32 ? -126
                                                                            : -1022;
    return std::ldexp(static_cast<long double>(epsilonOf(type)),
                      std::max(std::ilogb(magnitude), lowestExponent));
}

bool isClose(long double actual, long double expected, long double bound, bool signedZeros) {
    if (std::isnan(expected)) return std::isnan(actual);
    if (actual == expected) return !signedZeros || std::signbit(actual) == std::signbit(expected);
    return std::isfinite(expected) && std::abs(actual - expected) <= bound;
}

bool isClose(Number actual, Number expected, af::dtype type, const Tolerance& tolerance) {
    const auto finite = [](long double part) { return std::isfinite(part) ? part : 0; };
    const long double magnitude = std::hypot(finite(expected.real()), finite(expected.imag()));
    const long double bound = tolerance.ulps * unitInLastPlace(type, magnitude) +
                              tolerance.relative * magnitude + tolerance.absolute;
    return isClose(actual.real(), expected.real(), bound, tolerance.signedZeros) &&
           isClose(actual.imag(), expected.imag(), bound, tolerance.signedZeros);
}

std::string print(Number value, af::dtype type) {
    std::ostringstream text;
    text << std::setprecision(epsilonOf(type) > 0x1p-52 ? 9 : 20);
    if (isComplex(type)) {
        text << value;
    } else {
        text << value.real();
    }
    return text.str();
}

testing::AssertionResult isError(af_err code, const std::string& message, af_err expected,
                                 const std::vector<std::string>& words) {
    if (code != expected) {
        return testing::AssertionFailure()
               << "error " << code << " instead of " << expected << ": " << message;
    }
    for (const std::string& word : words) {
        if (message.find(word) == std::string::npos) {
            return testing::AssertionFailure() << "the message lacks \"" << word << "\": " << message;
        }
    }
    return testing::AssertionSuccess() << message;
}

}  // namespace

std::string describe(af::dtype type, const af::dim4& dims) {
    std::ostringstream text;
    text << nameOf(type) << ' ' << dims[0] << 'x' << dims[1] << 'x' << dims[2] << 'x' << dims[3];
    return text.str();
}

testing::AssertionResult matches(const Host& actual, const Host& expected, const Tolerance& tolerance) {
    const af::dtype type = expected.type();
    if (actual.type() != type || actual.dims() != expected.dims()) {
        return testing::AssertionFailure() << "is " << describe(actual.type(), actual.dims())
                                           << " instead of " << describe(type, expected.dims());
    }
    if (actual.bytes() == expected.bytes()) return testing::AssertionSuccess();

    std::ostringstream report;
    dim_t mismatches = 0;
    for (dim_t i = 0, count = expected.elements(); i < count; ++i) {
        const Number got = actual[i];
        const Number wanted = expected[i];
        if (got == wanted && !tolerance.signedZeros) continue;
        if (isClose(got, wanted, type, tolerance) || ++mismatches > mismatchesShown) continue;
        report << "\n  element " << i << ", at " << testing::PrintToString(expected.coordinatesOf(i))
               << ", is " << print(got, type) << " instead of " << print(wanted, type);
    }
    if (mismatches == 0) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << mismatches << " elements of " << describe(type, expected.dims()) << " differ" << report.str();
}

testing::AssertionResult matches(const af::array& actual, const Host& expected, const Tolerance& tolerance) {
    return matches(Host(actual), expected, tolerance);
}

testing::AssertionResult matches(const af::array& actual, const af::array& expected,
                                 const Tolerance& tolerance) {
    return matches(Host(actual), Host(expected), tolerance);
}

void evaluateTogether(std::vector<af::array>& arrays) {
    std::vector<af::array*> pointers(arrays.size());
    std::ranges::transform(arrays, pointers.begin(), [](af::array& array) { return &array; });
    af::eval(static_cast<int>(pointers.size()), pointers.data());
}

testing::AssertionResult allAgreeWithOracle(const std::function<std::vector<af::array>()>& compute,
                                            const Tolerance& tolerance) {
    std::vector<Host> expected;
    {
        const BackendScope scope(oracle);
        for (const af::array& result : compute()) expected.emplace_back(result);
    }
    std::vector<af::array> actual = compute();
    evaluateTogether(actual);
    for (std::size_t i = 0; i < expected.size(); ++i) {
        testing::AssertionResult result = matches(actual.at(i), expected[i], tolerance);
        if (!result) return result << "\n  in result " << i << ", against the oracle";
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult agreesWithOracle(const std::function<af::array()>& compute,
                                          const Tolerance& tolerance) {
    return allAgreeWithOracle([&] { return std::vector{compute()}; }, tolerance);
}

void Batch::add(std::string label, af::array actual, Host expected, const Tolerance& tolerance) {
    results_.push_back(std::move(actual));
    expectations_.push_back({std::move(label), std::move(expected), tolerance});
}

testing::AssertionResult Batch::allMatch() {
    if (results_.empty()) return testing::AssertionFailure() << "the batch is empty";
    evaluateTogether(results_);
    std::string report;
    for (std::size_t i = 0; i < results_.size(); ++i) {
        const auto& [label, values, tolerance] = expectations_[i];
        const testing::AssertionResult result = matches(results_[i], values, tolerance);
        if (!result) report += "\n" + label + ": " + result.message();
    }
    return testing::AssertionResult(report.empty()) << report;
}

testing::AssertionResult throws(af_err code, const std::vector<std::string>& words,
                                const std::function<void()>& call) {
    try {
        call();
    } catch (af::exception& error) {
        return isError(error.err(), error.what(), code, words);
    }
    return testing::AssertionFailure() << "nothing was thrown";
}

testing::AssertionResult failed(af_err code, const std::vector<std::string>& words, af_err returned) {
    return isError(returned, takeLastError(), code, words);
}

}  // namespace kiln::test
