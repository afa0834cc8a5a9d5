// The floating-point functions, against <cmath> and <complex> in long double.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "ops/maths_functions.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

Host randomBits(af::dtype type, dim_t count, std::uint64_t seed) {
    Host host(type, {count});
    std::mt19937_64 engine(seed);
    std::generate_n(static_cast<unsigned char*>(host.data()), host.bytes().size(), engine);
    // C leaves signalling NaNs unspecified, and a conversion makes them quiet.
    return model::convert(type, host);
}

/// Special values, all magnitudes, and many more where the functions do most, up to exp's overflow.
Host argumentsOf(af::dtype type) {
    if (type == f16) return Host::everyValue(f16);
    Host all = model::join(0, Host::column(type, specialValues(type)), randomBits(type, 4000, 1));
    for (const double limit : {1, 10, 110, 750}) {
        all = model::join(0, all, Host::random(type, {3000}, 2, -limit, limit));
    }
    return all;
}

/// Every pair of special values, and random pairs.
std::pair<Host, Host> argumentPairsOf(af::dtype type) {
    const Host specials = Host::column(type, specialValues(type));
    const dim_t count = specials.elements();
    const auto side = [&](const Host& grid, std::uint64_t seed) {
        return model::join(
            0, model::join(0, model::reshape(grid, {count * count}), randomBits(type, 3000, seed)),
            Host::random(type, {6000}, seed, -20, 20));
    };
    const Host grid = model::tile(specials, {1, count});
    return {side(grid, 1), side(model::transpose(grid), 2)};
}

Host apply(Real (*function)(Real), af::dtype type, const Host& in) {
    return model::map(type, in, [&](Number x) { return function(x.real()); });
}

/// f16 is computed in f32, whose error is far below one of its own units.
Tolerance within(double ulps, af::dtype type) {
    return {.ulps = type == f16 ? std::min(ulps, 1.0) : ulps, .signedZeros = true};
}

KILN_SUITE(Maths, everyTarget());
KILN_SUITE_OVER(RealMaths, everyTarget(), realTypes);
KILN_SUITE_OVER(ComplexMaths, everyTarget(), complexTypes);

TEST_P(RealMaths, OfOneArgument) {
    const Host in = argumentsOf(subject());
    const af::array a = in.upload();
    Batch batch;
    for (const UnaryFunction& function : unaryFunctions) {
        batch.add(function.name, function.actual(a), apply(function.expected, subject(), in),
                  within(onGpu() ? function.ulpsOnGpu : function.ulps, subject()));
    }
    batch.add("pow2", af::pow2(a), apply(std::exp2, subject(), in), within(accurate, subject()));
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(RealMaths, LogGamma) {
    const Host in = argumentsOf(subject());
    const Host far = model::map(subject(), in,
                                [&](Number x) { return onGpu() && isAmongLogGammaZeros(x.real()) ? 1 : x; });
    Tolerance tolerance = within(onGpu() ? logGammaOnGpu : accurate, subject());
    EXPECT_TRUE(matches(af::lgamma(far.upload()), apply(std::lgamma, subject(), far), tolerance));
    tolerance.absolute = 64 * epsilonOf(subject());
    EXPECT_TRUE(matches(af::lgamma(in.upload()), apply(std::lgamma, subject(), in), tolerance));
}

TEST_P(RealMaths, OfTwoArguments) {
    const auto [x, y] = argumentPairsOf(subject());
    const af::array a = x.upload();
    const af::array b = y.upload();
    Batch batch;
    for (const BinaryFunction& function : binaryFunctions) {
        batch.add(function.name, resultOf(function.actual, a.get(), b.get(), false),
                  model::map(subject(), x, y,
                             [&](Number l, Number r) { return function.expected(l.real(), r.real()); }),
                  within(function.ulps, subject()));
    }
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(RealMaths, ComparesAndClassifiesSpecialValues) {
    const auto [x, y] = argumentPairsOf(subject());
    const af::array a = x.upload();
    const af::array b = y.upload();
    const auto each = [&, &x = x, &y = y](af::dtype type, Real (*function)(Real, Real)) {
        return model::map(type, x, y, [&](Number l, Number r) { return function(l.real(), r.real()); });
    };
    Batch batch;
    batch.add("<", a < b, each(b8, inDouble<std::less<>>));
    batch.add("<=", a <= b, each(b8, inDouble<std::less_equal<>>));
    batch.add(">", a > b, each(b8, inDouble<std::greater<>>));
    batch.add(">=", a >= b, each(b8, inDouble<std::greater_equal<>>));
    batch.add("==", a == b, each(b8, inDouble<std::equal_to<>>));
    batch.add("!=", a != b, each(b8, inDouble<std::not_equal_to<>>));
    batch.add("&&", a && b, each(b8, inDouble<std::logical_and<>>));
    batch.add("||", a || b, each(b8, inDouble<std::logical_or<>>));
    batch.add("isNaN", af::isNaN(a), apply([](Real v) -> Real { return std::isnan(v); }, b8, x));
    batch.add("isInf", af::isInf(a), apply([](Real v) -> Real { return std::isinf(v); }, b8, x));
    batch.add("iszero", af::iszero(a), apply([](Real v) -> Real { return v == 0; }, b8, x));
    batch.add("-", -a, apply([](Real v) { return -v; }, subject(), x), {.signedZeros = true});
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(RealMaths, RootsAndFactorials) {
    const af::dtype type = subject();
    const af::array a = Host::column(type, {0, 1, 2, 3, 4, 7}).upload();
    Batch batch;
    batch.add("factorial", af::factorial(a), Host::column(type, {1, 1, 2, 6, 24, 5040}), {.ulps = accurate});
    batch.add("root", af::root(4, a * a * a * a), Host(a), {.ulps = accurate});
    batch.add("root of a scalar", af::root(a + 1, 1), Host::column(type, {1, 1, 1, 1, 1, 1}));
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(RealMaths, PowersWithAScalarExponent) {
    const Host in = argumentPairsOf(subject()).first;
    for (const double exponent : {2.0, 3.0, 0.5, -1.0, 1.0, 0.0, -2.5}) {
        EXPECT_TRUE(matches(af::pow(in.upload(), exponent),
                            model::map(subject(), in, [&](Number x) { return std::pow(x.real(), exponent); }),
                            within(accurate, subject())))
            << exponent;
    }
}

// test/accuracy finds these only among many more samples than CI takes.
TEST_P(Maths, MendsWhatTheCLibraryGetsWrong) {
    const af::array multiples =
        Host::column(f64, {1.2282487002349063e-274, -1.2282487002349063e-274}).upload();
    EXPECT_TRUE(matches(af::rem(multiples, 0x1p-1074), Host::column(f64, {0.0, -0.0}), within(exact, f64)));
    if (onGpu()) return;
    const Host x = Host::column(f64, {-3.9269224610435178});
    EXPECT_TRUE(matches(af::lgamma(x.upload()), apply(std::lgamma, f64, x), within(accurate, f64)));
}

TEST_P(Maths, IntegersAreComputedInF32) {
    for (const af::dtype type : allTypes) {
        if (isFloating(type)) continue;
        const af::array a = af::constant(1, 3, type);
        for (const UnaryFunction& function : unaryFunctions) {
            EXPECT_EQ(function.actual(a).type(), f32) << function.name << " of " << nameOf(type);
        }
        const Host in = Host::randomWhole(type, {100}, 1, -100, 100);
        Batch batch;
        batch.add("abs", af::abs(in.upload()), apply(std::abs, f32, in));
        batch.add("sqrt", af::sqrt(in.upload()), apply(roundedSqrt, f32, in));
        EXPECT_TRUE(batch.allMatch()) << nameOf(type);
    }
}

TEST_P(Maths, HalvesConvertExactly) {
    const Host halves = Host::everyValue(f16);
    const Tolerance sameBits{.signedZeros = true};
    for (const af::dtype wide : {f32, f64}) {
        const Host widened = model::convert(wide, halves);
        EXPECT_TRUE(matches(halves.upload().as(wide), widened, sameBits));

        // Each point halfway between two halves, and its neighbours in the wide type.
        const Host around = Host::generate(wide, {3, 65536}, [&](dim_t i) {
            const Real below = halves[i / 3].real();
            const Real above =
                std::abs(below) == 65504 ? std::copysign(65536, below) : halves[(i / 3 + 1) % 65536].real();
            return (below + above) / 2 * (1 + static_cast<Real>(i % 3 - 1) * epsilonOf(wide));
        });
        EXPECT_TRUE(matches(around.upload().as(f16), model::convert(f16, around), sameBits));
    }
}

/// Every quadrant at each of these magnitudes.
Host complexArguments(af::dtype type, std::initializer_list<double> limits) {
    Host all(type, {0});
    for (const double limit : limits) all = model::join(0, all, Host::random(type, {500}, 1, -limit, limit));
    return all;
}

constexpr Tolerance complexAccuracy{.ulps = accurateComplex};

testing::AssertionResult complexFunctionsMatch(const Host& in) {
    const af::array a = in.upload();
    Batch batch;
    for (const ComplexFunction& function : complexFunctions) {
        batch.add(function.name, function.actual(a), model::map(in.type(), in, function.expected),
                  complexAccuracy);
    }
    return batch.allMatch();
}

TEST_P(ComplexMaths, OfOneArgument) {
    EXPECT_TRUE(complexFunctionsMatch(complexArguments(subject(), {1e-25, 1e-4, 0.3, 1.5, 5, 80})));

    // Around 1, where the logarithm's real part cancels.
    EXPECT_TRUE(complexFunctionsMatch(model::map(
        subject(), complexArguments(subject(), {1e-6, 1e-3, 0.1, 0.5}), [](Number z) { return z + 1.0L; })));

    // The sign of a zero part chooses the side of a branch cut.
    std::vector<Number> onAxes{0};
    for (const Real value : {0.25L, -0.25L, 0.96875L, 1.03125L, -1.03125L, 3.0L, -3.0L, 50.0L, -50.0L}) {
        onAxes.insert(onAxes.end(), {{value, 0.0L}, {value, -0.0L}, {0.0L, value}, {-0.0L, value}});
    }
    EXPECT_TRUE(complexFunctionsMatch(model::tile(Host::column(subject(), onAxes), {80})));
}

TEST_P(ComplexMaths, LargeAndSmallValuesDoNotOverflowOnTheWay) {
    const double large = subject() == c32 ? 1e30 : 1e300;
    const Host in = complexArguments(subject(), {1 / large, large});
    const af::array a = in.upload();
    const af::dtype part = subject() == c32 ? f32 : f64;
    Batch batch;
    batch.add("abs", af::abs(a), model::map(part, in, [](Number z) { return std::abs(z); }), complexAccuracy);
    for (const ComplexFunction& function : complexFunctions) {
        const std::string name = function.name;
        if (name != "sqrt" && name != "log" && name[0] != 'a') continue;
        batch.add(name, function.actual(a), model::map(subject(), in, function.expected), complexAccuracy);
    }
    const Host divisor = Host::generate(subject(), in.dims(), [&](dim_t i) { return in[i ^ 1]; });
    batch.add("div", a / divisor.upload(), model::map(subject(), in, divisor, std::divides()),
              complexAccuracy);
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(ComplexMaths, Arithmetic) {
    const af::dtype type = subject();
    const Host x = Host::random(type, {1001}, 1, -2, 2);
    const Host y = Host::random(type, {1001}, 2, -2, 2);
    const af::array a = x.upload();
    const af::array b = y.upload();
    Batch batch;
    batch.add("add", a + b, model::map(type, x, y, std::plus()), {.ulps = 1});
    batch.add("sub", a - b, model::map(type, x, y, std::minus()), {.ulps = 1});
    batch.add("mul", a * b, model::map(type, x, y, std::multiplies()), {.ulps = accurate});
    batch.add("div", a / b, model::map(type, x, y, std::divides()), {.ulps = accurate});
    batch.add("negate", -a, model::map(type, x, std::negate()));
    // The error of y log x, which reaches 12 here, is the relative error of the power.
    batch.add("pow", af::pow(a, b), model::map(type, x, y, [](Number l, Number r) { return std::pow(l, r); }),
              {.ulps = 12 * accurate});
    EXPECT_TRUE(batch.allMatch());
    EXPECT_TRUE(matches(af::pow(Host(type, {2}).upload(), Host::column(type, {0, 2}).upload()),
                        Host::column(type, {1, 0})));
}

TEST_P(ComplexMaths, PartsAndComparisons) {
    const af::dtype type = subject();
    const af::dtype part = type == c32 ? f32 : f64;
    const Host x = Host::randomWhole(type, {1001}, 1, -2, 2);
    const Host y = Host::randomWhole(type, {1001}, 2, -2, 2);
    const af::array a = x.upload();
    const af::array b = y.upload();
    const auto byMagnitude = [&](auto compare) {
        return model::map(b8, x, y, [&](Number l, Number r) { return compare(std::norm(l), std::norm(r)); });
    };
    Batch batch;
    batch.add("real", af::real(a), model::map(part, x, [](Number z) { return z.real(); }));
    batch.add("imag", af::imag(a), model::map(part, x, [](Number z) { return z.imag(); }));
    batch.add("conjg", af::conjg(a), model::map(type, x, [](Number z) { return std::conj(z); }));
    batch.add("arg", af::arg(a), model::map(part, x, [](Number z) { return std::arg(z); }),
              {.ulps = accurate});
    batch.add("complex", af::complex(af::real(a), af::imag(b)),
              model::map(type, x, y, [](Number l, Number r) { return Number(l.real(), r.imag()); }));
    batch.add("==", a == b, model::map(b8, x, y, std::equal_to()));
    batch.add("!=", a != b, model::map(b8, x, y, std::not_equal_to()));
    batch.add("<", a < b, byMagnitude(std::less()));
    batch.add(">=", a >= b, byMagnitude(std::greater_equal()));
    batch.add("iszero", af::iszero(a), model::map(b8, x, [](Number z) { return z == Number(0); }));
    EXPECT_TRUE(batch.allMatch());

    const Host odd = Host::column(type, {{1, NAN}, {NAN, 1}, {1, -INFINITY}, {INFINITY, 0}, {-3, 4}});
    const af::array c = odd.upload();
    const af::array small = Host::column(type, {{1, 1}, {-9, 0}}).upload();
    Batch edges;
    edges.add("isNaN", af::isNaN(c), Host::column(b8, {1, 1, 0, 0, 0}));
    edges.add("isInf", af::isInf(c), Host::column(b8, {0, 0, 1, 1, 0}));
    edges.add("min", af::min(small, c(4)), Host::column(type, {{1, 1}, {-3, 4}}));
    edges.add("max", af::max(small, c(4)), Host::column(type, {{-3, 4}, {-9, 0}}));
    EXPECT_TRUE(edges.allMatch());
}

TEST_P(Maths, ARealArrayHasNoImaginaryPart) {
    const Host in = Host::column(f32, {2, -3});
    const af::array a = in.upload();
    EXPECT_TRUE(matches(af::real(a), in));
    EXPECT_TRUE(matches(af::conjg(a), in));
    EXPECT_TRUE(matches(af::imag(a), Host(f32, {2})));
    EXPECT_TRUE(matches(af::complex(a), model::convert(c32, in)));
    EXPECT_TRUE(matches(af::complex(a.as(f64), 1), Host::column(c64, {{2, 1}, {-3, 1}})));
}

TEST_P(ComplexMaths, RealOnlyFunctionsRefuse) {
    const af::array a = af::constant(1, 3, subject());
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sign", nameOf(subject())}, [&] { af::sign(a); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"round", nameOf(subject())}, [&] { af::round(a); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"trunc", nameOf(subject())}, [&] { af::trunc(a); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"floor", nameOf(subject())}, [&] { af::floor(a); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"ceil", nameOf(subject())}, [&] { af::ceil(a); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"mod", nameOf(subject())}, [&] { af::mod(a, a); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"rem", nameOf(subject())}, [&] { af::rem(a, a); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"atan2", nameOf(subject())}, [&] { af::atan2(a, a); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"hypot", nameOf(subject())}, [&] { af::hypot(a, a); }));
}

}  // namespace
}  // namespace kiln::test
