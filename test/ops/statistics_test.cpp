#include <cmath>
#include <numeric>

#include "ops/lines.hpp"

namespace kiln::test {
namespace {

constexpr af_var_bias sample = AF_VARIANCE_SAMPLE;
constexpr af_var_bias population = AF_VARIANCE_POPULATION;

af::dtype statisticType(af::dtype type) { return isFloating(type) ? type : sizeOf(type) == 8 ? f64 : f32; }

Tolerance closeIn(af::dtype type) { return {.ulps = 1, .relative = sizeOf(type) >= 8 ? 1e-13 : 1e-9}; }

Host ones(const af::dim4& dims) {
    return Host::generate(f64, dims, [](dim_t) { return 1; });
}
Host flat(const Host& in) { return model::reshape(in, {in.elements()}); }

struct Moments {
    Host mean;
    Host variance;
    Host deviation;
};

/// The definitions, in long double. Measuring from each line's first element keeps them exact far from zero.
Moments momentsOf(const Host& in, int axis, af_var_bias bias, const Host& weights = ones({1})) {
    const Host stretched = model::map(f64, in, weights, [](Number, Number weight) { return weight; });
    const Host shape(statisticType(in.type()), withExtent(in.dims(), axis, 1));
    Moments moments{shape, shape, shape};
    dim_t result = 0;
    for (const Line& line : linesOf(in.dims(), axis)) {
        const Number origin = in[line[0]];
        long double size = 0, squares = 0;
        Number total = 0;
        for (const dim_t i : line) {
            size += stretched[i].real();
            total += stretched[i].real() * (in[i] - origin);
        }
        for (const dim_t i : line) squares += stretched[i].real() * std::norm(in[i] - origin - total / size);
        const long double variance = squares / (bias == sample ? size - 1 : size);
        moments.mean.set(result, origin + total / size);
        moments.variance.set(result, variance);
        moments.deviation.set(result++, std::sqrt(variance));
    }
    return moments;
}

testing::AssertionResult hasMoments(const Operand& in, int axis, af_var_bias bias,
                                    const af::array& weights = {}) {
    const Moments expected = momentsOf(in.host, axis, bias, weights.isempty() ? ones({1}) : Host(weights));
    af::array mean, variance;
    af::meanvar(mean, variance, in.array, weights, bias, axis);
    const Tolerance tolerance = closeIn(expected.mean.type());
    testing::AssertionResult result = matches(variance, expected.variance, tolerance) << " (variance)";
    if (result) result = matches(mean, expected.mean, tolerance);
    return result << "\n  along " << axis << " of " << describe(in.host.type(), in.host.dims());
}

Operand positive(af::dtype type, const af::dim4& dims, View view = View::dense) {
    return makeOperand(Host::random(type, dims, 1, 1, 100), view);
}

af::array weightsOf(af::dtype type, const af::dim4& dims) {
    return Host::random(type, dims, 2, 0.5, 3).upload();
}

KILN_SUITE(Statistics, everyBackend());
KILN_SUITE_OVER(StatisticsType, everyBackend(), allTypes);
KILN_SUITE_OVER(StatisticsView, everyBackend(), allViews);

TEST_P(Statistics, OnlyTheSampleFormDividesByOneLess) {
    const af::array a = Host(f32, {1, 4}, {1, 3, 5, 7}).upload();
    for (const af_var_bias bias : {AF_VARIANCE_DEFAULT, population, sample}) {
        const float expected = bias == sample ? 20.0F / 3 : 5;
        EXPECT_FLOAT_EQ(af::var(a, bias).scalar<float>(), expected);
        EXPECT_FLOAT_EQ(af::var<float>(a, bias), expected);
        EXPECT_FLOAT_EQ(af::stdev(a, bias).scalar<float>(), std::sqrt(expected));
        EXPECT_FLOAT_EQ(af::stdev<float>(a, bias), std::sqrt(expected));
        EXPECT_FLOAT_EQ(af::cov(a.T(), a.T(), bias).scalar<float>(), expected);
    }
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
TEST_P(Statistics, TheOldFlagAsksForTheSampleForm) {
    const af::array a = Host::column(f32, {1, 3, 5, 7}).upload();
    double real = 0;
    for (const bool flag : {false, true}) {
        const float expected = flag ? 20.0F / 3 : 5;
        EXPECT_FLOAT_EQ(af::var(a, flag).scalar<float>(), expected);
        EXPECT_FLOAT_EQ(af::var<float>(a, flag), expected);
        EXPECT_FLOAT_EQ(af::cov(a, a, flag).scalar<float>(), expected);
        EXPECT_FLOAT_EQ(resultOf(af_var, a.get(), flag, 0).scalar<float>(), expected);
        EXPECT_FLOAT_EQ(resultOf(af_cov, a.get(), a.get(), flag).scalar<float>(), expected);
        check(af_var_all(&real, nullptr, a.get(), flag));
        EXPECT_FLOAT_EQ(real, expected);
    }
    check(af_stdev_all(&real, nullptr, a.get()));
    for (const double deviation : {real, af::stdev<double>(a), af::sum<double>(af::stdev(a)),
                                   af::sum<double>(resultOf(af_stdev, a.get(), 0))}) {
        EXPECT_FLOAT_EQ(deviation, std::sqrt(5.0F));
    }
}
#pragma GCC diagnostic pop

TEST_P(StatisticsType, MeanAndVariance) { EXPECT_TRUE(hasMoments(positive(subject(), {67, 21}), 0, sample)); }

TEST_P(StatisticsView, BothAxes) {
    for (const int axis : {0, 1})
        EXPECT_TRUE(hasMoments(positive(f32, {37, 21, 2}, subject()), axis, population));
}

TEST_P(Statistics, EveryAxis) {
    const auto [in, a] = positive(f32, {9, 7, 5, 3});
    const af::array weights = weightsOf(f32, in.dims());
    for (int axis = 0; axis < 4; ++axis) {
        const Moments plain = momentsOf(in, axis, sample);
        EXPECT_TRUE(matches(af::var(a, sample, axis), plain.variance, closeIn(f32)));
        EXPECT_TRUE(matches(af::stdev(a, sample, axis), plain.deviation, closeIn(f32)));
        const Moments weighted = momentsOf(in, axis, population, Host(weights));
        EXPECT_TRUE(matches(af::mean(a, weights, axis), weighted.mean, closeIn(f32)));
        EXPECT_TRUE(matches(af::var(a, weights, axis), weighted.variance, closeIn(f32)));
    }
}

TEST_P(Statistics, ManyTiles) {
    for (const af::dim4& dims : {af::dim4(20001, 3), af::dim4(301, 211)}) {
        for (const int axis : {0, 1}) EXPECT_TRUE(hasMoments(positive(f32, dims), axis, sample));
    }
}

TEST_P(Statistics, OfAllElements) {
    const auto [in, a] = positive(f64, {131, 77, 3});
    const af::array weights = weightsOf(f32, in.dims());
    const auto isNear = [](double actual, const Host& expected) {
        return matches(Host::column(f64, {actual}), expected, closeIn(f64));
    };
    const Moments plain = momentsOf(flat(in), 0, sample);
    EXPECT_TRUE(isNear(af::var<double>(a, sample), plain.variance));
    EXPECT_TRUE(isNear(af::stdev<double>(a, sample), plain.deviation));
    EXPECT_TRUE(matches(af::mean<af::array>(a), plain.mean, closeIn(f64)));
    const Moments weighted = momentsOf(flat(in), 0, population, flat(Host(weights)));
    EXPECT_TRUE(isNear(af::mean<double>(a, weights), weighted.mean));
    EXPECT_TRUE(isNear(af::mean<double>(a, af::flat(weights)), weighted.mean));
    EXPECT_TRUE(isNear(af::var<double>(a, weights), weighted.variance));
}

TEST_P(Statistics, AWeightIsARepeatCount) {
    af::array mean, variance;
    af::meanvar(mean, variance, Host::column(s32, {1, 1000, 4}).upload(),
                Host::column(f64, {2, 0, 1}).upload(), sample);
    EXPECT_TRUE(matches(mean, Host::column(f32, {2})));
    EXPECT_TRUE(matches(variance, Host::column(f32, {3})));
}

TEST_P(Statistics, WeightsStretch) {
    const Operand in = positive(f32, {37, 21});
    for (const af::dim4& dims : {af::dim4(37, 1), af::dim4(1, 21), af::dim4(1, 1)})
        EXPECT_TRUE(hasMoments(in, 0, sample, weightsOf(f64, dims)));
    EXPECT_TRUE(hasMoments(positive(c32, {37, 21}), 0, sample, weightsOf(f32, {37})));
}

TEST_P(Statistics, AccurateFarFromZero) {
    for (const auto& [type, centre] : {std::pair{f32, 1e6}, {s32, 1e9}, {f64, 1e9}, {f64, 1e14}}) {
        const Operand in = makeOperand(Host::random(type, {20001}, 1, centre - 2, centre + 2), View::dense);
        EXPECT_TRUE(hasMoments(in, 0, sample)) << centre;
        EXPECT_TRUE(hasMoments(in, 0, sample, weightsOf(f64, {20001}))) << centre;
    }
}

TEST_P(Statistics, KeepsTheLowBitsOfWideIntegers) {
    constexpr long long nanoseconds = 1'700'000'000'000'000'123;
    EXPECT_NEAR(af::var<double>(af::range(5).as(s64) - nanoseconds, population), 2, 1e-9);
    EXPECT_NEAR(af::var<double>(af::range(5).as(u64) + nanoseconds, population), 2, 1e-9);
    EXPECT_EQ(af::var<double>(af::constant(nanoseconds, 7, s64), population), 0);
}

TEST_P(Statistics, EqualValuesHaveNoVarianceAtAll) {
    const Host levels = Host::random(f64, {1, 50}, 1, -1e9, 1e9);
    for (const af::dtype type : {f32, f64}) {
        for (const dim_t length : {7, 3001}) {
            const af::array a = model::tile(model::convert(type, levels), {length}).upload();
            EXPECT_TRUE(matches(af::var(a, sample), Host(type, {1, 50})));
            EXPECT_TRUE(matches(af::var(a, weightsOf(f64, {length})), Host(type, {1, 50})));
        }
    }
    EXPECT_EQ(af::stdev<double>(af::constant(0.1, 100003, f64), population), 0);
}

TEST_P(Statistics, SquaresDoNotOverflowTheType) {
    EXPECT_EQ(af::stdev<float>(Host::column(f32, {-1e30F, 1e30F}).upload(), population), 1e30F);
    const af::array halves = Host::column(f16, {-1000, 1000}).upload();
    EXPECT_EQ(af::var<float>(halves, population), 1e6F);
    EXPECT_TRUE(matches(af::var(halves, af::constant(1, 2)), Host::column(f32, {1e6})));
}

TEST_P(Statistics, ComplexVarianceIsASquaredDistance) {
    const auto variance = af::var<af::cfloat>(Host::column(c32, {{1, 2}, {1, -2}}).upload(), population);
    EXPECT_EQ(variance.real, 4);
    EXPECT_EQ(variance.imag, 0);
}

TEST_P(Statistics, NanStaysInItsLine) {
    const af::array a = Host(f32, {2, 3}, {1, NAN, 1, 3, INFINITY, 1}).upload();
    EXPECT_TRUE(matches(af::var(a, population), Host(f32, {1, 3}, {NAN, 1, NAN})));
    EXPECT_TRUE(matches(af::mean(a, af::constant(2, 2)), Host(f32, {1, 3}, {NAN, 2, INFINITY})));
}

TEST_P(Statistics, OneElementHasNoSampleVariance) {
    const af::array a = Host::column(f32, {1, 2}).upload();
    EXPECT_TRUE(matches(af::var(a, population, 1), Host::column(f32, {0, 0})));
    EXPECT_TRUE(matches(af::var(a, sample, 1), Host::column(f32, {NAN, NAN})));
}

TEST_P(Statistics, TakesPendingWorkAndStoresNoWideCopy) {
    constexpr dim_t length = 100001;
    const af::array a = Host::generate(f32, {length}, [](dim_t i) { return i; }).upload();
    const auto before = counters().bytesStored;
    EXPECT_FLOAT_EQ(af::var<float>(a + a, population), 4.0 * (length * length - 1) / 12);
    EXPECT_LT(counters().bytesStored - before, a.bytes() + 1000);
}

TEST_P(Statistics, EmptyInEmptyOut) {
    const af::array none(af::dim4(0, 3), s64);
    EXPECT_TRUE(matches(af::var(none, sample, 1), Host(f64, {0, 1})));
    EXPECT_TRUE(matches(af::var(none, af::constant(1, 1, 3), 1), Host(f64, {0, 1})));
    EXPECT_TRUE(af::stdev(none, sample, 0).isempty());
    EXPECT_TRUE(af::mean(af::array(), af::array()).isempty());
    EXPECT_TRUE(af::cov(none, none, sample).isempty());
    EXPECT_TRUE(throws(AF_ERR_ARG, {"var", "empty"}, [&] { af::var<float>(none, sample); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"stdev", "empty"}, [&] { af::stdev<float>(none, sample); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"corrcoef", "empty"}, [&] { af::corrcoef<float>(none, none); }));
}

TEST_P(Statistics, RefusesBadArguments) {
    const af::array a = af::constant(1, 6, 2);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"var", "dim", "4"}, [&] { af::var(a, sample, 4); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"bias", "3"}, [&] { af::var(a, static_cast<af_var_bias>(3)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"mean", "weights", "s32"}, [&] { af::mean(a, a.as(s32)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"weights", "3x2", "6x2"}, [&] { af::mean(a, af::constant(1, 3, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"weights", "0x1"}, [&] { af::mean<float>(a, af::array()); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"stdev", "c32"}, [&] { af::stdev(a.as(c32), sample); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"cov", "c32"}, [&] { af::cov(a.as(c32), a.as(c32), sample); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"cov", "6x2", "2x6"}, [&] { af::cov(a, a.T(), sample); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"corrcoef", "f32", "f64"}, [&] { af::corrcoef<float>(a, a.as(f64)); }));
    const af::array cube = af::constant(1, 2, 2, 2);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"cov", "2x2x2"}, [&] { af::cov(cube, cube, sample); }));

    af_array mean = nullptr;
    EXPECT_TRUE(failed(AF_ERR_ARG, {"var"}, af_meanvar(&mean, nullptr, a.get(), nullptr, sample, 0)));
    EXPECT_EQ(mean, nullptr);
}

/// For each column, the sum of the products of deviations from its means.
std::vector<long double> comoments(const Host& x, const Host& y) {
    const auto deviations = [](const Host& in) {
        std::vector<long double> values(in.elements());
        for (dim_t i = 0; i < in.elements(); ++i) values[i] = (in[i] - in[0]).real();
        const dim_t rows = in.dims()[0];
        for (auto column = values.begin(); column != values.end(); column += rows) {
            const long double mean = std::accumulate(column, column + rows, 0.0L) / rows;
            std::for_each(column, column + rows, [&](long double& value) { value -= mean; });
        }
        return values;
    };
    const std::vector dx = deviations(x), dy = deviations(y);
    std::vector<long double> sums(x.elements() / x.dims()[0]);
    for (dim_t i = 0; i < x.elements(); ++i) sums[i / x.dims()[0]] += dx[i] * dy[i];
    return sums;
}

/// Noisy, and falling as `x` rises.
Host responseTo(const Host& x, long double centre) {
    return model::map(x.type(), x, Host::random(f64, x.dims(), 3),
                      [&](Number value, Number noise) { return 2 * centre - value + noise; });
}

TEST_P(Statistics, CovarianceAndCorrelationFarFromZero) {
    constexpr dim_t length = 20001;
    for (const auto& [type, centre] : {std::pair{f32, 1e6}, {s32, 1e9}, {f64, 1e9}}) {
        const Host x = Host::random(type, {length}, 1, centre - 8, centre + 8);
        const Host y = responseTo(x, centre);
        const long double product = comoments(x, y)[0];
        const af::dtype result = statisticType(type);
        EXPECT_TRUE(matches(af::cov(x.upload(), y.upload(), sample),
                            Host::column(result, {product / (length - 1)}), closeIn(result)));
        EXPECT_TRUE(
            matches(Host::column(result, {af::corrcoef<double>(x.upload(), y.upload())}),
                    Host::column(result, {product / std::sqrt(comoments(x, x)[0] * comoments(y, y)[0])}),
                    closeIn(result)));
    }
}

TEST_P(Statistics, CovarianceOfMatricesIsThatOfTheirColumns) {
    const auto [x, a] = positive(f32, {37, 21}, View::stepped);
    const Host y = responseTo(x, 50);
    const std::vector sums = comoments(x, y);
    EXPECT_TRUE(matches(af::cov(a, y.upload(), population),
                        Host::generate(f32, {1, 21}, [&](dim_t i) { return sums[i] / 37; }), closeIn(f32)));
}

TEST_P(Statistics, CorrelationIsNanWhereSquaresOverflow) {
    const af::array steps = af::range(5).as(f64);
    EXPECT_TRUE(std::isnan(af::corrcoef<double>(steps * 1e155, steps)));
}

TEST_P(Statistics, CorrelationIsWithinOneAndUndefinedForAConstant) {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        const af::array a = Host::random(f64, {97, 13, 3}, seed).upload();
        const auto opposed = af::corrcoef<double>(a, 1 - 3 * a);
        EXPECT_GE(opposed, -1);
        EXPECT_NEAR(opposed, -1, 1e-14);
        EXPECT_TRUE(std::isnan(af::corrcoef<double>(a, af::constant(0.1 * seed, a.dims(), f64))));
    }
}

}  // namespace
}  // namespace kiln::test
