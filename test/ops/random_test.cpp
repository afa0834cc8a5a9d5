#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using Block = std::array<std::uint32_t, 4>;

/// Philox4x32-10, as Salmon, Moraes, Dror and Shaw describe it.
Block philox(Block counter, std::array<std::uint32_t, 2> key) {
    const auto high = [](std::uint64_t product) { return static_cast<std::uint32_t>(product >> 32U); };
    for (int round = 0; round < 10; ++round) {
        const std::uint64_t a = std::uint64_t{0xD2511F53} * counter[0];
        const std::uint64_t b = std::uint64_t{0xCD9E8D57} * counter[2];
        counter = {high(b) ^ counter[1] ^ key[0], static_cast<std::uint32_t>(b),
                   high(a) ^ counter[3] ^ key[1], static_cast<std::uint32_t>(a)};
        key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
    }
    return counter;
}

constexpr std::uint64_t seed = 0x299f31d0a4093822;

/// The bytes of that seed's stream from a block on, read as an integer type.
Host streamOf(af::dtype type, const af::dim4& dims, std::uint32_t firstBlock = 0) {
    Host host(type, dims);
    std::vector<Block> blocks(host.bytes().size() / sizeof(Block) + 1);
    for (std::uint32_t i = 0; i < blocks.size(); ++i)
        blocks[i] = philox({firstBlock + i}, {0xa4093822, 0x299f31d0});
    std::memcpy(host.data(), blocks.data(), host.bytes().size());
    return host;
}

/// Real and imaginary parts alike.
std::vector<double> samplesOf(const af::array& array) {
    const Host host(array);
    std::vector<double> samples;
    for (dim_t i = 0; i < host.elements(); ++i) {
        samples.push_back(static_cast<double>(host[i].real()));
        if (isComplex(host.type())) samples.push_back(static_cast<double>(host[i].imag()));
    }
    return samples;
}

/// The average of a statistic of each sample and the next lies within five standard errors of its mean.
testing::AssertionResult averagesTo(const std::vector<double>& samples, double mean, double variance,
                                    double (*statistic)(double, double)) {
    double total = 0;
    for (std::size_t i = 1; i < samples.size(); ++i) total += statistic(samples[i - 1], samples[i]);
    const auto count = static_cast<double>(samples.size() - 1);
    return testing::AssertionResult(std::abs(total / count - mean) < 5 * std::sqrt(variance / count))
           << "the average is " << total / count << " instead of " << mean;
}

constexpr std::array floatingTypes{f16, f32, f64, c32, c64};
constexpr dim_t manySamples = 200001;

KILN_SUITE(Random, everyTarget());
KILN_SUITE_OVER(RandomType, everyTarget(), allTypes);
KILN_SUITE_OVER(RandomInteger, everyTarget(), integerTypes);
KILN_SUITE_OVER(RandomFloating, everyTarget(), floatingTypes);

TEST(PhiloxModel, GivesTheKnownAnswersOfRandom123) {
    EXPECT_EQ(philox({0, 0, 0, 0}, {0, 0}), (Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
    EXPECT_EQ(philox({~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}),
              (Block{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
    EXPECT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}),
              (Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST_P(Random, SeedZeroStartsWithTheKnownAnswer) {
    af::setSeed(0);
    EXPECT_TRUE(
        matches(af::randu(4, u32), Host::column(u32, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8})));
}

TEST_P(RandomInteger, UsesEveryByteOfTheStream) {
    af::setSeed(seed);
    EXPECT_TRUE(matches(af::randu(33, 31, 5, subject()), streamOf(subject(), {33, 31, 5})));
}

TEST_P(Random, EveryLength) {
    for (const dim_t length : edgeSizes()) {
        af::setSeed(seed);
        EXPECT_TRUE(matches(af::randu(length, u32), streamOf(u32, {length})));
    }
}

TEST_P(Random, EachDrawStartsAtTheNextBlock) {
    af::setSeed(seed);
    const af::array first = af::randu(5, u32);
    const af::array second = af::randu(9, u32);
    EXPECT_TRUE(matches(second, streamOf(u32, {9}, 2)));
    EXPECT_TRUE(matches(first, streamOf(u32, {5})));
    EXPECT_EQ(af::getSeed(), seed);
}

TEST_P(RandomType, EveryBackendDrawsTheSameUniformValues) {
    EXPECT_TRUE(agreesWithOracle([&] {
        af::setSeed(seed);
        af::randu(3, u8);
        return af::randu(9001, subject());
    }));
}

TEST_P(RandomFloating, APendingDrawFollowsAnIndexMap) {
    const model::Region region{{{35, 12, -3}, {1, 19}}};
    for (const bool isNormal : {false, true}) {
        const auto draw = [&] {
            af::setSeed(seed);
            return isNormal ? af::randn(37, 20, subject()) : af::randu(37, 20, subject());
        };
        const Host expected = model::transpose(model::slice(Host(draw()), region));
        const af::array picked = draw()(region[0].seq(), region[1].seq()).T();
        EXPECT_TRUE(matches(picked, expected));
    }
}

TEST_P(RandomFloating, UniformValuesFillTheUnitInterval) {
    af::setSeed(seed);
    const std::vector<double> samples = samplesOf(af::randu(manySamples, subject()));
    const auto [least, greatest] = std::ranges::minmax(samples);
    EXPECT_TRUE(least >= 0 && least < 1e-3) << least;
    EXPECT_TRUE(greatest < 1 && greatest > 1 - 1e-3) << greatest;
    EXPECT_TRUE(averagesTo(samples, 1 / 2.0, 1 / 12.0, [](double x, double) { return x; }));
    EXPECT_TRUE(averagesTo(samples, 1 / 3.0, 4 / 45.0, [](double x, double) { return x * x; }));
    EXPECT_TRUE(averagesTo(samples, 0, 1 / 144.0, [](double x, double y) { return (x - 0.5) * (y - 0.5); }));
}

TEST_P(RandomFloating, NormalValuesHaveTheRightMoments) {
    af::setSeed(seed);
    const std::vector<double> samples = samplesOf(af::randn(manySamples, subject()));
    EXPECT_TRUE(averagesTo(samples, 0, 1, [](double x, double) { return x; }));
    EXPECT_TRUE(averagesTo(samples, 1, 2, [](double x, double) { return x * x; }));
    EXPECT_TRUE(averagesTo(samples, 0, 15, [](double x, double) { return x * x * x; }));
    EXPECT_TRUE(averagesTo(samples, 3, 96, [](double x, double) { return x * x * x * x; }));
    EXPECT_TRUE(averagesTo(samples, 0, 1, [](double x, double y) { return x * y; }));
    const double tail = std::erfc(3 / std::numbers::sqrt2);
    EXPECT_TRUE(averagesTo(samples, tail, tail, [](double x, double) -> double { return std::abs(x) > 3; }));
}

TEST_P(RandomFloating, NormalValuesAgreeWithTheOracle) {
    EXPECT_TRUE(agreesWithOracle(
        [&] {
            af::setSeed(seed);
            return af::randn(manySamples / 20, subject());
        },
        {.ulps = 8, .absolute = epsilonOf(subject())}));
}

TEST_P(Random, BooleansAreFairCoins) {
    af::setSeed(seed);
    const std::vector<double> samples = samplesOf(af::randu(manySamples, b8));
    EXPECT_TRUE(std::ranges::all_of(samples, [](double x) { return x == 0 || x == 1; }));
    EXPECT_TRUE(averagesTo(samples, 0.5, 0.25, [](double x, double) { return x; }));
}

TEST_P(RandomInteger, HasNoNormalDistribution) {
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"randn", nameOf(subject())}, [&] { af::randn(3, subject()); }));
}

}  // namespace
}  // namespace kiln::test
