// One draw of very many numbers.
#include "core/scalar/random.hpp"

#include <cmath>

#include "large/large.hpp"

namespace kiln::test {
namespace {

KILN_LARGE_SUITE(LargeRandom, bothSizes);

constexpr std::uint64_t seed = 0x299f31d0a4093822;
constexpr dim_t blockBytes = 16;

/// Six standard errors of a mean.
double allowance(double deviation, dim_t count) { return 6 * deviation / std::sqrt(count); }

TEST_P(LargeRandom, CountersGoOn) {
    KILN_NEEDS_BYTES_EACH(1);
    for (const auto& [type, generator] : {std::pair(AF_RANDOM_ENGINE_PHILOX, &scalar::philox),
                                          std::pair(AF_RANDOM_ENGINE_THREEFRY, &scalar::threefry)}) {
        SCOPED_TRACE(type);
        const auto byteAt = [blockAt = generator](dim_t i) {
            return scalar::uniform<scalar::u8>(blockAt(seed, i / blockBytes)).values[i % blockBytes];
        };
        af::randomEngine engine(type, seed);
        const af::array bytes = af::randu(elements(), u8, engine);
        EXPECT_TRUE(matchesAtLandmarks(bytes, u8, elements(), byteAt));
        EXPECT_NEAR(af::mean<double>(bytes), 127.5, allowance(74, elements()));
        const dim_t next = (elements() + blockBytes - 1) / blockBytes * blockBytes;
        EXPECT_TRUE(matches(af::randu(40, u8, engine),
                            Host::generate(u8, {40}, [&](dim_t i) { return byteAt(next + i); })));
    }
}

TEST_P(LargeRandom, NormalNumbers) {
    KILN_NEEDS_BYTES_EACH(4);
    af::randomEngine engine(AF_RANDOM_ENGINE_PHILOX, seed);
    const af::array numbers = af::randn(elements(), f32, engine);
    const auto numberAt = [](dim_t i) {
        return scalar::normal<float>(scalar::philox(seed, i / 4)).values[i % 4];
    };
    EXPECT_TRUE(matchesAtLandmarks(numbers, f32, elements(), numberAt, {.absolute = 1e-4}));
    EXPECT_NEAR(af::mean<double>(numbers * numbers), 1, allowance(std::sqrt(2), elements()));
}

TEST_P(LargeRandom, MersenneDrawsWhatItWouldInPieces) {
    KILN_NEEDS_BYTES_EACH(1.4);
    af::randomEngine atOnce(AF_RANDOM_ENGINE_MERSENNE, seed), inPieces(AF_RANDOM_ENGINE_MERSENNE, seed);
    const af::array bytes = af::randu(elements(), u8, atOnce);
    for (dim_t first = 0; first < elements(); first += 4 * stairLength()) {
        const dim_t count = std::min(4 * stairLength(), elements() - first);
        EXPECT_TRUE(equalsEverywhere(bytes(between(first, first + count)), af::randu(count, u8, inPieces)))
            << first;
    }
}

}  // namespace
}  // namespace kiln::test
