#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <random>
#include <thread>

#include "core/meter.hpp"
#include "core/scalar/random.hpp"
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
constexpr std::array<std::uint32_t, 2> seedWords{0xa4093822, 0x299f31d0};

/// The bytes of a counter-based stream of that seed from a block on, read as an integer type.
Host streamOf(af::dtype type, const af::dim4& dims, std::uint32_t firstBlock = 0,
              af::randomEngineType generator = AF_RANDOM_ENGINE_PHILOX) {
    Host host(type, dims);
    std::vector<Block> blocks(host.bytes().size() / sizeof(Block) + 1);
    for (std::uint32_t i = 0; i < blocks.size(); ++i) {
        const std::uint32_t block = firstBlock + i;
        blocks[i] = generator == AF_RANDOM_ENGINE_PHILOX
                        ? philox({block}, seedWords)
                        : std::bit_cast<Block>(std::array{scalar::threefry2x32<16>(seed, 2 * block),
                                                          scalar::threefry2x32<16>(seed, 2 * block + 1)});
    }
    std::memcpy(host.data(), blocks.data(), host.bytes().size());
    return host;
}

constexpr std::uint32_t mersenneStreams = 1024;

/// The seed sequence of one Mersenne stream: every 1024th Philox word, from block 2^63 on.
struct MersenneSeeds {
    using result_type = std::uint32_t;
    std::uint32_t stream;

    template <class Iterator>
    void generate(Iterator first, Iterator last) const {
        for (std::uint32_t word = stream; first != last; word += mersenneStreams)
            *first++ = philox({word / 4, 0x80000000}, seedWords)[word % 4];
    }
};

/// The words of that seed's Mersenne engine, by the standard library. They go well past the engine's window.
const std::vector<std::uint32_t>& mersenneWords() {
    static const auto words = [] {
        std::vector<std::uint32_t> interleaved(mersenneStreams * 4000);
        for (std::uint32_t stream = 0; stream < mersenneStreams; ++stream) {
            MersenneSeeds seeds{stream};
            std::mt19937 twister(seeds);
            for (std::size_t i = stream; i < interleaved.size(); i += mersenneStreams)
                interleaved[i] = twister();
        }
        return interleaved;
    }();
    return words;
}

/// Those words from `first` on, as u32 or u64.
Host mersenneStreamOf(af::dtype type, const af::dim4& dims, dim_t first = 0) {
    Host host(type, dims);
    std::memcpy(host.data(), &mersenneWords()[first], host.bytes().size());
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

struct Generator {
    const char* name;
    af::randomEngineType type;
};

constexpr std::array<Generator, 3> generators{{{"philox", AF_RANDOM_ENGINE_PHILOX},
                                               {"threefry", AF_RANDOM_ENGINE_THREEFRY},
                                               {"mersenne", AF_RANDOM_ENGINE_MERSENNE}}};

using test::nameOf;
const char* nameOf(const Generator& generator) { return generator.name; }

/// The first words of a new engine.
Host firstWords(af::randomEngineType type, dim_t count, std::uint64_t engineSeed = seed) {
    af::randomEngine engine(type, engineSeed);
    return Host(af::randu(count, u32, engine));
}

KILN_SUITE(Random, everyTarget());
KILN_SUITE(Mersenne, everyBackend());
KILN_SUITE(Engines, everyBackend());
KILN_SUITE_OVER(EachEngine, everyBackend(), generators);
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

// tests/kat_vectors of Random123 has no row for the 16 rounds that the engine uses; these bracket it.
TEST(Threefry, GivesTheKnownAnswersOfRandom123) {
    using Words = std::array<std::uint32_t, 2>;
    const auto answers = [](auto generate) {
        const auto of = [&](Words counter, Words key) {
            return std::bit_cast<Words>(
                generate(std::bit_cast<scalar::u64>(key), std::bit_cast<scalar::u64>(counter)));
        };
        return std::vector{of({0, 0}, {0, 0}), of({~0U, ~0U}, {~0U, ~0U}),
                           of({0x243f6a88, 0x85a308d3}, {0x13198a2e, 0x03707344})};
    };
    EXPECT_EQ(
        answers(scalar::threefry2x32<13>),
        (std::vector<Words>{{0x9d1c5ec6, 0x8bd50731}, {0xfd36d048, 0x2d17272c}, {0xba3e4725, 0xf27d669e}}));
    EXPECT_EQ(
        answers(scalar::threefry2x32<20>),
        (std::vector<Words>{{0x6b200159, 0x99ba4efe}, {0x1cb996fc, 0xbb002be7}, {0xc4923a9c, 0x483df7a0}}));
    EXPECT_EQ(
        answers(scalar::threefry2x32<32>),
        (std::vector<Words>{{0xcee3d47e, 0xa23dfd5c}, {0x6e2fe0d0, 0xb1b76f82}, {0xe2827716, 0xc3c05cdf}}));
}

TEST_P(Random, ThreefryEncryptsItsCountersInTurn) {
    af::randomEngine engine(AF_RANDOM_ENGINE_THREEFRY, seed);
    const af::array first = af::randu(5, u32, engine);
    const af::array second = af::randu({331, 31, 3}, u32, engine);
    EXPECT_TRUE(matches(second, streamOf(u32, {331, 31, 3}, 2, AF_RANDOM_ENGINE_THREEFRY)));
    EXPECT_TRUE(matches(first, streamOf(u32, {5}, 0, AF_RANDOM_ENGINE_THREEFRY)));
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
    for (const af::randomEngineType type : {AF_RANDOM_ENGINE_PHILOX, AF_RANDOM_ENGINE_THREEFRY}) {
        EXPECT_TRUE(agreesWithOracle([&] {
            af::randomEngine engine(type, seed);
            af::randu(3, u8, engine);
            return af::randu(9001, subject(), engine);
        })) << type;
    }
}

TEST_P(RandomType, MersenneTakesTheHighestBitsOfItsWords) {
    const af::dtype type = subject();
    const int partBytes = static_cast<int>(sizeOf(type)) / (isComplex(type) ? 2 : 1);
    const int bits = isFloating(type) ? 1 - std::ilogb(epsilonOf(type)) : type == b8 ? 1 : 8 * partBytes;
    const auto part = [&](dim_t i) {
        const std::uint64_t low = partBytes == 8 ? mersenneWords()[2 * i] : 0;
        const std::uint64_t high = mersenneWords()[partBytes == 8 ? 2 * i + 1 : i];
        const auto whole = static_cast<long double>((high << 32U | low) >> (64 - bits));
        return isFloating(type) ? std::ldexp(whole, -bits) : whole;
    };
    const Host expected = Host::generate(type, {101, 3, 5, 7}, [&](dim_t i) {
        return isComplex(type) ? Number(part(2 * i), part(2 * i + 1)) : part(i);
    });
    af::randomEngine engine(AF_RANDOM_ENGINE_MERSENNE, seed);
    EXPECT_TRUE(matches(af::randu(expected.dims(), type, engine), expected));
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

void expectStandardNormal(const std::vector<double>& samples) {
    EXPECT_TRUE(averagesTo(samples, 0, 1, [](double x, double) { return x; }));
    EXPECT_TRUE(averagesTo(samples, 1, 2, [](double x, double) { return x * x; }));
    EXPECT_TRUE(averagesTo(samples, 0, 15, [](double x, double) { return x * x * x; }));
    EXPECT_TRUE(averagesTo(samples, 3, 96, [](double x, double) { return x * x * x * x; }));
    EXPECT_TRUE(averagesTo(samples, 0, 1, [](double x, double y) { return x * y; }));
    const double tail = std::erfc(3 / std::numbers::sqrt2);
    EXPECT_TRUE(averagesTo(samples, tail, tail, [](double x, double) -> double { return std::abs(x) > 3; }));
}

TEST_P(RandomFloating, NormalValuesHaveTheRightMoments) {
    af::setSeed(seed);
    expectStandardNormal(samplesOf(af::randn(manySamples, subject())));
}

TEST_P(RandomFloating, MersenneTransformsPairsOfUniformValues) {
    const af::dtype type = subject();
    const af::dtype partType = type == f64 || type == c64 ? f64 : f32;
    constexpr dim_t count = 5003;
    af::randomEngine engine(AF_RANDOM_ENGINE_MERSENNE, seed);
    const std::vector<double> uniform = samplesOf(af::randu(4 * count, partType, engine));
    const auto part = [&](dim_t i) {
        return std::sqrt(-2 * std::log1p(-uniform[2 * i])) *
               std::cos(2 * std::numbers::pi * (uniform[2 * i + 1] - 0.5));
    };
    const Host expected = Host::generate(type, {count}, [&](dim_t i) {
        return isComplex(type) ? Number(part(2 * i), part(2 * i + 1)) : part(i);
    });
    engine.setSeed(seed);
    EXPECT_TRUE(
        matches(af::randn(count, type, engine), expected, {.ulps = 8, .absolute = 16 * epsilonOf(partType)}));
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

TEST_P(Mersenne, InterleavesStandardStreamsWhateverTheSizesOfItsDraws) {
    af::randomEngine engine(AF_RANDOM_ENGINE_MERSENNE, seed);
    constexpr dim_t round = 227 * mersenneStreams;
    dim_t drawn = 0;
    for (const dim_t count : {dim_t{1}, round - 1, dim_t{1}, 7 * round - 1, dim_t{1030}, 9 * round + 7}) {
        EXPECT_TRUE(matches(af::randu(count, u32, engine), mersenneStreamOf(u32, {count}, drawn))) << drawn;
        drawn += count;
    }
}

TEST_P(Mersenne, StartsAWideNumberAtAnEvenWord) {
    af::randomEngine engine(AF_RANDOM_ENGINE_MERSENNE, seed);
    af::randu(3, u32, engine);
    EXPECT_TRUE(matches(af::randu({1001, 1001}, u64, engine), mersenneStreamOf(u64, {1001, 1001}, 4)));
}

TEST_P(Mersenne, FillsAtTheCallAndASmallDrawIsOneLaunch) {
    af::randomEngine engine(AF_RANDOM_ENGINE_MERSENNE, seed);
    af::randu(1, f32, engine);
    const Meter meter;
    af::array drawn = af::randu(100, f32, engine);
    EXPECT_EQ(meter.launches(), 1);
    drawn.eval();
    EXPECT_EQ(meter.bytesStored(), drawn.bytes());
}

TEST_P(Engines, OnlyAMersenneEngineThatHasDrawnHoldsMemory) {
    const Meter meter;
    const auto buffersAfterDraw = [&](af::randomEngine& engine) {
        af::randu(10, u32, engine);
        return meter.usedBuffers();
    };
    {
        af::randomEngine engine(AF_RANDOM_ENGINE_MERSENNE);
        EXPECT_EQ(meter.usedBuffers(), 0);
        EXPECT_EQ(buffersAfterDraw(engine), 1);
        af::randomEngine copy = engine;
        EXPECT_EQ(buffersAfterDraw(copy), 1);
        copy.setType(AF_RANDOM_ENGINE_PHILOX);
        engine.setType(AF_RANDOM_ENGINE_THREEFRY);
        EXPECT_EQ(buffersAfterDraw(engine), 0);
        engine.setType(AF_RANDOM_ENGINE_MERSENNE);
        EXPECT_EQ(buffersAfterDraw(engine), 1);
    }
    EXPECT_EQ(meter.usedBuffers(), 0);
}

TEST_P(Engines, ACopyHasATypeOfItsOwnAndSharesTheCounter) {
    af::randomEngine engine(AF_RANDOM_ENGINE_PHILOX, seed);
    af::randomEngine copy = engine;
    copy.setType(AF_RANDOM_ENGINE_THREEFRY);
    EXPECT_EQ(engine.getType(), AF_RANDOM_ENGINE_PHILOX);
    EXPECT_EQ(copy.getType(), AF_RANDOM_ENGINE_THREEFRY);
    EXPECT_TRUE(matches(af::randu(8, u32, copy), streamOf(u32, {8}, 0, AF_RANDOM_ENGINE_THREEFRY)));
    EXPECT_TRUE(matches(af::randu(8, u32, engine), streamOf(u32, {8}, 2)));
}

TEST_P(Engines, RefuseBadArguments) {
    af::randomEngine engine(AF_RANDOM_ENGINE_MERSENNE, seed);
    const auto unknown = static_cast<af::randomEngineType>(7);
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"randomEngine", "rtype is 7"}, [&] { engine = af::randomEngine(unknown); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"setType", "rtype is 7"}, [&] { engine.setType(unknown); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"rtype is 7"}, [&] { af::setDefaultRandomEngineType(unknown); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"randn", "s32"}, [&] { af::randn(3, s32, engine); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"randu", "negative"}, [&] { af::randu(-3, f32, engine); }));

    af_array out = nullptr;
    af_random_engine none = nullptr;
    const dim_t length = 3;
    const auto isNull = [](af_err error) { return failed(AF_ERR_ARG, {"engine is null"}, error); };
    EXPECT_TRUE(isNull(af_create_random_engine(nullptr, AF_RANDOM_ENGINE_PHILOX, 0)));
    EXPECT_TRUE(isNull(af_retain_random_engine(&none, none)));
    EXPECT_TRUE(isNull(af_release_random_engine(none)));
    EXPECT_TRUE(isNull(af_random_engine_set_seed(nullptr, 1)));
    EXPECT_TRUE(isNull(af_random_engine_set_type(&none, AF_RANDOM_ENGINE_PHILOX)));
    EXPECT_TRUE(isNull(af_random_uniform(&out, 1, &length, f32, none)));
    EXPECT_TRUE(matches(af::randu(8, u32, engine), mersenneStreamOf(u32, {8})));
}

TEST_P(Engines, TheDefaultOneSurvivesARelease) {
    af_random_engine lent = nullptr;
    check(af_get_default_random_engine(&lent));
    check(af_random_engine_set_seed(&lent, seed));
    check(af_release_random_engine(lent));
    EXPECT_TRUE(matches(af::randu(8, u32), streamOf(u32, {8})));
}

TEST_P(EachEngine, CopiesContinueOneStreamAndRestartTogether) {
    const Host expected = firstWords(subject().type, 16);
    af::randomEngine copy;
    {
        af::randomEngine engine(subject().type, 1);
        af::randu(8, u32, engine);
        copy = engine;
        copy.setSeed(seed);
        EXPECT_EQ(engine.getSeed(), seed);
        EXPECT_TRUE(matches(af::randu(8, u32, engine), model::slice(expected, {{{0, 8}}})));
    }
    EXPECT_EQ(copy.getType(), subject().type);
    EXPECT_TRUE(matches(af::randu(8, u32, copy), model::slice(expected, {{{8, 8}}})));
}

TEST_P(EachEngine, EveryBitOfTheSeedCounts) {
    const Host words = firstWords(subject().type, 8);
    for (const int bit : {0, 31, 32, 63})
        EXPECT_FALSE(matches(firstWords(subject().type, 8, seed ^ (std::uint64_t{1} << bit)), words)) << bit;
}

TEST_P(EachEngine, CanBeTheDefault) {
    af::setDefaultRandomEngineType(subject().type);
    af::setSeed(seed);
    const af::array first = af::randu(8, u32);
    af::randomEngine copy = af::getDefaultRandomEngine();
    af::setDefaultRandomEngineType(AF_RANDOM_ENGINE_DEFAULT);
    EXPECT_TRUE(matches(af::join(0, first, af::randu(8, u32, copy)), firstWords(subject().type, 16)));
}

TEST_P(EachEngine, ContinuesOnAnotherDevice) {
    af::randomEngine engine(subject().type, seed);
    const af::array first = af::randu(8, u32, engine);
    af::array second;
    {
        const BackendScope elsewhere(oracle);
        second = af::randu(8, u32, engine);
    }
    EXPECT_EQ(af::getBackendId(second), oracle);
    const af::array rest = af::randu(300000, u32, engine);
    EXPECT_TRUE(
        matches(af::join(0, first, kiln::to(second, backend()), rest), firstWords(subject().type, 300016)));
}

TEST_P(EachEngine, AnEmptyOrFailedDrawTakesNothing) {
    af::randomEngine engine(subject().type, seed);
    const af::array empty = af::randn(af::dim4(0, 3), c64, engine);
    EXPECT_TRUE(empty.isempty() && empty.type() == c64);
    EXPECT_TRUE(throws(AF_ERR_NO_MEM, {"randu"}, [&] { af::randu(dim_t{1} << 50, f32, engine); }));
    EXPECT_TRUE(matches(af::randu(8, u32, engine), firstWords(subject().type, 8)));
}

TEST_P(EachEngine, GivesNormalValues) {
    af::randomEngine engine(subject().type, seed);
    expectStandardNormal(samplesOf(af::randn(manySamples, f32, engine)));
}

TEST_P(EachEngine, ThreadsShareOutTheStream) {
    constexpr dim_t threadCount = 4;
    constexpr dim_t rounds = 60;
    constexpr dim_t length = 1000;
    af::randomEngine engine(subject().type, seed);
    std::vector<std::vector<std::uint32_t>> drawn(threadCount * rounds, std::vector<std::uint32_t>(length));
    {
        std::vector<std::jthread> threads;
        threads.reserve(threadCount);
        for (dim_t thread = 0; thread < threadCount; ++thread) {
            threads.emplace_back([&, thread] {
                af::setBackend(backend());
                for (dim_t round = 0; round < rounds; ++round) {
                    af::randomEngine copy = engine;
                    af::randu(length, u32, round % 2 == 0 ? copy : engine)
                        .host(drawn[thread * rounds + round].data());
                }
            });
        }
    }
    auto inTurn = drawn;
    engine.setSeed(seed);
    for (auto& words : inTurn) af::randu(length, u32, engine).host(words.data());
    std::ranges::sort(drawn);
    std::ranges::sort(inTurn);
    EXPECT_TRUE(drawn == inTurn);
}

}  // namespace
}  // namespace kiln::test
