// The floating-point types that are narrower than f32. `Host` has its own conversions, from the formats'
// definitions.
#include <cmath>
#include <map>

#include "support/scratch_directory.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;

constexpr Tolerance exactly{.signedZeros = true};

KILN_SUITE_OVER(Narrow, everyTarget(), narrowTypes);

TEST_P(Narrow, EveryValueWidensExactlyAndComesBack) {
    const Host all = Host::everyValue(subject());
    for (const af::dtype wide : {f32, f64}) {
        const array widened = all.upload().as(wide);
        EXPECT_TRUE(matches(widened, model::convert(wide, all), exactly));
        EXPECT_TRUE(matches(widened.as(subject()), all, exactly));
    }
    for (const af::dtype other : narrowTypes)
        EXPECT_TRUE(matches(all.upload().as(other), model::convert(other, all), exactly)) << nameOf(other);
}

TEST_P(Narrow, RoundsToNearestEvenOnBothSidesOfEveryTie) {
    for (const af::dtype wide : {f32, f64}) {
        const Host near = Host::aroundEveryTie(subject(), wide);
        EXPECT_TRUE(matches(near.upload().as(subject()), model::convert(subject(), near), exactly));
    }
}

TEST_P(Narrow, RoundsAnIntegerOnce) {
    // Through f32 or f64 these would first become ties, and then round the wrong way.
    for (const af::dtype type : {s32, u32, s64, u64}) {
        const long double base = std::ldexp(1.0L, 8 * static_cast<int>(sizeOf(type)) - 2);
        const long double step = base * epsilonOf(subject()) / 2;
        const long double sign = lowestOf(type) < 0 ? -1 : 1;
        const Host in =
            Host::column(type, {base + step + 1, base + step, base + 3 * step - 1, sign * (base + step + 1),
                                sign * (base + 3 * step - 1), 0, 7, 257, highestOf(type)});
        EXPECT_TRUE(matches(in.upload().as(subject()), model::convert(subject(), in))) << nameOf(type);
    }
}

TEST_P(Narrow, ArithmeticRoundsEachResultOnce) {
    const Host a = Host::random(subject(), 5000, 1);
    const Host b = Host::random(subject(), 5000, 2, 1, 4);
    const auto each = [&](auto function) { return model::map(subject(), a, b, function); };
    Batch batch;
    batch.add("+", a.upload() + b.upload(), each(std::plus()));
    batch.add("*", a.upload() * b.upload(), each(std::multiplies()));
    batch.add("/", a.upload() / b.upload(), each(std::divides()));
    batch.add("sqrt", af::sqrt(b.upload()), each([](Number, Number y) { return std::sqrt(y); }));
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(Narrow, SumsAreKeptInF32) {
    const Host in = Host::randomWhole(subject(), {3001, 3}, 1, 0, 7);
    EXPECT_TRUE(
        matches(af::sum(in.upload(), 0), model::reduce(model::Reduction::sum, model::convert(f32, in), 0)));
    EXPECT_TRUE(matches(af::accum(in.upload(), 0), model::accumulate(model::convert(f32, in), 0)));
    EXPECT_NEAR(af::mean<double>(in.upload()), af::mean<double>(in.upload().as(f64)), 1e-5);
}

TEST_P(Narrow, SortsEveryValueAsF32Does) {
    const array all =
        af::tile(af::flip(Host::everyValue(subject()).upload(), 0), sizeOf(subject()) == 1 ? 300 : 1);
    for (const bool ascends : {true, false}) {
        EXPECT_TRUE(matches(af::sort(all, 0, ascends).as(f32), af::sort(all.as(f32), 0, ascends), exactly));
        array sorted[2];
        array places[2];
        af::sort(sorted[0], places[0], all, 0, ascends);
        af::sort(sorted[1], places[1], all.as(f32), 0, ascends);
        EXPECT_TRUE(matches(places[0], places[1]));
    }
}

TEST_P(Narrow, UniformNumbersFillTheirGridBelowOne) {
    for (const af::randomEngineType kind : {AF_RANDOM_ENGINE_PHILOX, AF_RANDOM_ENGINE_MERSENNE}) {
        af::randomEngine engine(kind, 1);
        const auto points = static_cast<dim_t>(2 / epsilonOf(subject()));
        const array drawn = af::randu(100'000, subject(), engine);
        EXPECT_TRUE(matches(af::setUnique(drawn.as(f32)), af::range(af::dim4(points)) / points));
        EXPECT_NEAR(af::mean<double>(af::pow(af::randn(100'000, subject(), engine).as(f32), 2)), 1, 0.03);
    }
}

using Function = array (*)(const array&);

/// Each takes a 40x9 matrix of small whole numbers.
const std::map<std::string, Function>& functions() {
    static const std::map<std::string, Function> all{
        {"transpose", [](const array& x) { return x.T(); }},
        {"shift", [](const array& x) { return af::shift(x, 3, -2); }},
        {"join", [](const array& x) { return af::join(1, x, -x); }},
        {"lower", [](const array& x) { return af::lower(x, true); }},
        {"mask", [](const array& x) { return array(x(x > 2)); }},
        {"select", [](const array& x) { return af::select(x > 0, x, 0.5); }},
        {"min", [](const array& x) { return af::min(x, 1); }},
        {"mean", [](const array& x) { return af::mean(x, 0); }},
        {"var", [](const array& x) { return af::var(x, AF_VARIANCE_SAMPLE, 0); }},
        {"stdev", [](const array& x) { return af::stdev(x, AF_VARIANCE_SAMPLE, 0); }},
        {"median", [](const array& x) { return af::median(x, 0); }},
        {"diff1", [](const array& x) { return af::diff1(x, 0); }},
        {"diff2", [](const array& x) { return af::diff2(af::pow2(x), 0); }},
        {"factorial", [](const array& x) { return af::factorial(af::abs(x) * 2); }},
        {"root",
         [](const array& x) { return af::root(af::constant(3, x.dims(), x.type()), af::pow2(x) * 16); }},
        {"chain",
         [](const array& x) {
             return af::matmul(x(af::seq(2), af::seq(2)), x(af::seq(2), af::seq(3)), x(af::seq(3), 0));
         }},
        {"convolve2NN",
         [](const array& x) {
             return af::convolve2NN(x, x(af::seq(3), af::seq(3)), {1, 1}, {1, 1}, {1, 1});
         }},
        {"convolve2GradientNN",
         [](const array& x) {
             return af::convolve2GradientNN(x, x, x(af::seq(3), af::seq(3)), x, {1, 1}, {1, 1}, {1, 1},
                                            AF_CONV_GRADIENT_DATA);
         }},
        {"setUnique", [](const array& x) { return af::setUnique(af::flat(x)); }},
        {"medfilt", [](const array& x) { return af::medfilt(x, 3, 3); }},
        {"convolve1", [](const array& x) { return af::convolve1(x, x(af::seq(3), 0)); }},
        {"matmul", [](const array& x) { return af::matmulTN(x, x); }},
        {"dot", [](const array& x) { return af::dot(x.col(0), x.col(1)); }},
        {"einsum", [](const array& x) { return einsum("ij,ik->jk", x, x); }},
        {"scatter",
         [](const array& x) { return scatter(x, af::range(af::dim4(40), 0, s32) / 2, x, AF_BINARY_ADD, 0); }},
        {"searchSorted", [](const array& x) { return searchSorted(af::sort(x.col(0)), x); }},
        {"norm", [](const array& x) { return af::constant(af::norm(x), 1); }},
        {"range", [](const array& x) { return af::range(x.dims(), 0, x.type()); }},
    };
    return all;
}

KILN_SUITE_OVER(NarrowOperands, everyBackend(), narrowTypes);

TEST_P(NarrowOperands, GiveWhatF32DoesButForTheLastRounding) {
    const array x = Host::randomWhole(subject(), {40, 9}, 1, -4, 4).upload();
    for (const auto& [name, function] : functions()) {
        array result;
        ASSERT_NO_THROW(result = function(x)) << name;
        const Tolerance rounding{.ulps = result.type() == subject() ? 1.0 : 4.0};
        EXPECT_TRUE(matches(result, function(x.as(f32)).as(result.type()), rounding)) << name;
    }
}

TEST_P(NarrowOperands, AreSavedAndPrinted) {
    const ScratchDirectory scratch;
    const std::string path = scratch.path() / "all.af";
    const Host all = Host::everyValue(subject());
    af::saveArray("all", all.upload(), path.c_str());
    EXPECT_EQ(Host(af::readArray(path.c_str(), "all")).bytes(), all.bytes());

    const char* text = af::toString("x", Host::column(subject(), {-1.5, 0.25}).upload(), 2);
    EXPECT_NE(std::string(text).find("-1.50"), std::string::npos) << text;
    af::freeHost(text);
    EXPECT_TRUE(
        throws(AF_ERR_TYPE, {nameOf(subject())}, [&] { af::inverse(af::identity(2, 2, subject())); }));
}

KILN_SUITE(AddedTypes, everyBackend());

TEST_P(AddedTypes, HaveTheLimitsOfTheirStandards) {
    const array in = Host::column(f32, {1e30, -INFINITY, 464, 0x1p-9, 0x1p-10, 0x1p-16, 0x1p-133}).upload();
    EXPECT_TRUE(matches(in.as(f8e4m3).as(f32), Host::column(f32, {448, -448, 448, 0x1p-9, 0, 0, 0})));
    EXPECT_TRUE(matches(in.as(f8e5m2).as(f32),
                        Host::column(f32, {INFINITY, -INFINITY, 448, 0x1p-9, 0x1p-10, 0x1p-16, 0})));
    EXPECT_TRUE(matches(in.as(bf16).as(f32),
                        Host::column(f32, {0x1.94p99, -INFINITY, 464, 0x1p-9, 0x1p-10, 0x1p-16, 0x1p-133})));
    EXPECT_EQ(af::getSizeOf(bf16), 2U);
    EXPECT_EQ(af::getSizeOf(f8e4m3), 1U);
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"no af_dtype"}, [&] { in.as(static_cast<af::dtype>(63)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"no af_dtype"}, [&] { in.as(KILN_DEFAULT_TYPE); }));
}

TEST_P(AddedTypes, PromoteToATypeThatHoldsBoth) {
    const std::array<af::dtype, 3> rows[] = {{bf16, f16, f32},   {f8e4m3, f8e5m2, f16}, {f8e4m3, bf16, bf16},
                                             {f8e5m2, f16, f16}, {bf16, s64, bf16},     {f8e4m3, f64, f64},
                                             {bf16, c32, c32}};
    for (const auto& [a, b, promoted] : rows) {
        EXPECT_EQ((af::constant(1, 1, a) + af::constant(1, 1, b)).type(), promoted);
        EXPECT_EQ((af::constant(1, 1, b) + af::constant(1, 1, a)).type(), promoted);
    }
}

TEST_P(AddedTypes, GiveSumsOfFp8InF32) {
    const array x = Host::column(f8e4m3, {-40, 40}).upload();
    EXPECT_TRUE(matches(af::var(x, AF_VARIANCE_POPULATION), Host::column(f32, {1600})));
    for (const array& squares : {af::dot(x, x), af::matmulTN(x, x), einsum("i,i", x, x)})
        EXPECT_TRUE(matches(squares, Host::column(f32, {3200})));
    EXPECT_TRUE(matches(scatter(x, af::constant(0, 1024, s32), af::constant(0x1p-7, 1)),
                        Host::column(f8e4m3, {-32, 40})));
}

TEST_P(AddedTypes, KeepScalarsAndIntegersInF32) {
    array x = Host::column(f8e4m3, {256, 448}).upload();
    EXPECT_TRUE(matches(x / 1024, Host::column(f8e4m3, {0.25, 0.4375})));
    EXPECT_TRUE(matches(x < 449, Host::column(b8, {1, 1})));
    EXPECT_TRUE(matches(x / af::constant(1024, 2, u32), x / 1024));
    EXPECT_TRUE(matches(af::clamp(af::constant(600, 2), x, 1000.0), af::constant(600, 2)));
    EXPECT_TRUE(matches(x *= 0x1p-12, Host::column(f8e4m3, {0.0625, 0.109375})));
    x(0) *= 1024;
    EXPECT_TRUE(matches(x, Host::column(f8e4m3, {64, 0.109375})));
}

}  // namespace
}  // namespace kiln::test
