// The functions that <complex> lacks, against their definitions in long double.
#include <cmath>
#include <numbers>

#include "ops/maths_functions.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

KILN_SUITE_OVER(Continuations, everyTarget(), complexTypes);

/// The sum of z^n / n! times `weight(n)`.
Number series(Number z, Real (*weight)(int)) {
    Number sum = 0;
    Number term = 1;
    for (int n = 0; n < 120; ++n) {
        sum += term * weight(n);
        term *= z / static_cast<Real>(n + 1);
    }
    return sum;
}

Number erfOf(Number z) {
    return 2 * std::numbers::inv_sqrtpi_v<Real> * z *
           series(-z * z, [](int n) { return 1.0L / (2 * n + 1); });
}

/// Euler's integral over log t, by the trapezoid rule, at a point where it does not cancel.
Number gammaOf(Number z) {
    Number divisor = 1;
    for (; z.real() < 20; z += 1) divisor *= z;
    Number sum = 0;
    for (int step = 0; step < 6 * 32; ++step) sum += std::exp(z * (step / 32.0L) - std::exp(step / 32.0L));
    // Below t = 1 lies less than 1 / 20! of the whole.
    return sum / 32.0L / divisor;
}

TEST_P(Continuations, OfElementaryFunctions) {
    for (const double limit : {1e-25, 1e-4, 0.4, 2.0}) {
        const Host in = Host::random(subject(), {500}, 1, -limit, limit);
        const af::array a = in.upload();
        Batch batch;
        const auto add = [&](const char* name, const af::array& actual, Number (*expected)(Number)) {
            batch.add(name, actual, model::map(subject(), in, expected), {.ulps = accurateComplex});
        };
        add("log2", af::log2(a), [](Number z) { return std::log(z) / std::log(2.0L); });
        add("log10", af::log10(a), [](Number z) { return std::log10(z); });
        add("log1p", af::log1p(a), [](Number z) { return 2.0L * std::atanh(z / (z + 2.0L)); });
        add("expm1", af::expm1(a), [](Number z) { return 2.0L * std::exp(z / 2.0L) * std::sinh(z / 2.0L); });
        add("rsqrt", af::rsqrt(a), [](Number z) { return std::pow(z, -0.5L); });
        add("cbrt", af::cbrt(a), [](Number z) { return std::pow(z, 1 / 3.0L); });
        add("sigmoid", af::sigmoid(a), [](Number z) { return (std::tanh(z / 2.0L) + 1.0L) / 2.0L; });
        EXPECT_TRUE(batch.allMatch()) << limit;
    }
}

TEST_P(Continuations, OfTheErrorFunction) {
    for (const double limit : {1e-25, 0.4, 2.0}) {
        const Host in = Host::random(subject(), {500}, 1, -limit, limit);
        EXPECT_TRUE(matches(af::erf(in.upload()), model::map(subject(), in, erfOf),
                            {.ulps = 32, .absolute = limit * 1e-14}));
        EXPECT_TRUE(matches(af::erfc(in.upload()),
                            model::map(subject(), in, [](Number z) { return 1.0L - erfOf(z); }),
                            {.ulps = 32, .absolute = 1e-14}));
    }
    // The tail keeps its digits.
    const Host far = Host::column(subject(), {3, 5, 8, 20, 1e30, INFINITY, -9});
    EXPECT_TRUE(matches(af::erfc(far.upload()),
                        model::map(subject(), far, [](Number z) { return std::erfc(z.real()); }),
                        {.ulps = 32}));
}

TEST_P(Continuations, OfTheGammaFunction) {
    const Host in = Host::random(subject(), {300}, 1, -6, 6);
    const Tolerance tolerance{.ulps = 1, .relative = 1e-13};
    EXPECT_TRUE(matches(af::tgamma(in.upload()), model::map(subject(), in, gammaOf), tolerance));
    EXPECT_TRUE(matches(af::factorial(Host::column(subject(), {4, {0.5, -2}}).upload()),
                        Host::column(subject(), {24, gammaOf({1.5, -2})}), tolerance));

    // The principal branch is the one on which the recurrence holds without multiples of 2 pi i.
    const auto logGamma = [](Number z) {
        Number sum = 0;
        for (; z.real() < 20; z += 1) sum -= std::log(z);
        const Real roughPhase = ((z - 0.5L) * std::log(z) - z).imag();
        return sum + Number(0, roughPhase) + std::log(gammaOf(z) * std::polar(1.0L, -roughPhase));
    };
    const Host all = model::join(0, in, Host::column(subject(), {{-2.5, 0.0}, {-2.5, -0.0}, 1, 2}));
    EXPECT_TRUE(matches(af::lgamma(all.upload()), model::map(subject(), all, logGamma),
                        {.ulps = 1, .absolute = 1e-13}));
}

TEST_P(Continuations, AtTheEdges) {
    const auto at = [&](Number z) { return Host::column(subject(), {z}); };
    const Tolerance tolerance{.ulps = accurateComplex};
    const Number vast{highestOf(subject() == c32 ? f32 : f64), -highestOf(subject() == c32 ? f32 : f64)};
    EXPECT_TRUE(matches(af::cbrt(at(vast).upload()), at(std::pow(vast, 1 / 3.0L)), tolerance));
    EXPECT_TRUE(matches(af::cbrt(at({-8, -0.0}).upload()), at({1, -std::sqrt(3.0L)}), tolerance));
    EXPECT_TRUE(matches(af::log1p(at({-2, -0.0}).upload()), at({0, -std::numbers::pi_v<Real>}), tolerance));
    EXPECT_TRUE(matches(af::cbrt(at(INFINITY).upload()), at(INFINITY)));
    EXPECT_TRUE(matches(af::lgamma(Host::column(subject(), {1, 2, INFINITY}).upload()),
                        Host::column(subject(), {0, 0, INFINITY})));
    EXPECT_EQ(Host(af::erf(at({0, 3}).upload()))[0].real(), 0);
    EXPECT_TRUE(matches(af::log2(at(0).upload()), at(-INFINITY)));
    EXPECT_TRUE(matches(af::sigmoid(at({-1000, 1}).upload()), at(0)));
    EXPECT_TRUE(matches(af::sigmoid(at({1000, 1}).upload()), at(1)));
    EXPECT_TRUE(matches(af::erf(af::array(0, 3, subject())), Host(subject(), {0, 3})));
}

}  // namespace
}  // namespace kiln::test
