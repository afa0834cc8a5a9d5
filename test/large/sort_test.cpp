// Sorts, and what is built on them. A GPU sorts keys of at least 4 bytes, and needs two copies of them.
#include "large/large.hpp"

namespace kiln::test {
namespace {

KILN_LARGE_SUITE(LargeSort, bothSizes);
KILN_LARGE_SUITE(LargeStableSort, std::array{past31Bits});

/// Of the sawtooth, once sorted: each column has one value.
af::dim4 tiesSideBySide(dim_t elements) { return {elements / period, period}; }

TEST_P(LargeSort, OneLineOfBytes) {
    KILN_NEEDS_BYTES_EACH(onGpu() ? 10.5 : 2);
    const af::dim4 ties = tiesSideBySide(elements());
    const af::array sorted = af::sort(sawtooth());
    EXPECT_TRUE(matchesAtLandmarks(sorted, u8, elements(), [&](dim_t i) { return i / ties[0]; }));
    EXPECT_TRUE(equalsEverywhere(af::moddims(sorted, ties), af::range(ties, 1, u8)));
}

TEST_P(LargeSort, OneLineOfRealsDescending) {
    KILN_NEEDS_BYTES_EACH(onGpu() ? 12.5 : 9.1);
    const af::dim4 ties = tiesSideBySide(elements());
    const af::array in = stored(100 - sawtooth().as(f32));
    const af::array sorted = af::sort(in, 0, false);
    EXPECT_TRUE(matchesAtLandmarks(sorted, f32, elements(), [&](dim_t i) { return 100 - i / ties[0]; }));
    EXPECT_TRUE(equalsEverywhere(af::moddims(sorted, ties), 100 - af::range(ties, 1)));
}

TEST_P(LargeSort, ManyLinesWithPositions) {
    KILN_NEEDS_BYTES_EACH(onGpu() ? 6 + 18e9 / static_cast<double>(elements()) : 6);
    af::array sorted, places;
    af::sort(sorted, places, asMatrix(sawtooth()), 0);
    const af::array starts =
        Host::generate(u32, {1, columns()}, [&](dim_t i) { return i * rows() % period; }).upload();
    EXPECT_TRUE(equalsEverywhere(sorted, (places + starts) % unsigned{period}));
    EXPECT_EQ(af::max<dim_t>(places), rows() - 1);
    // Then no place comes twice, and ties are in order.
    const auto ranks = [&](dim_t first) {
        const af::seq part = between(first, first + rows() - 1);
        return sorted(part, af::span) * static_cast<unsigned>(rows()) + places(part, af::span);
    };
    EXPECT_TRUE(af::allTrue<bool>(ranks(0) < ranks(1)));
}

TEST_P(LargeSort, TheMedian) {
    KILN_NEEDS_BYTES_EACH(onGpu() ? 10.5 : 2);
    EXPECT_EQ(af::median<double>(sawtooth()), (period - 1) / 2);
}

TEST_P(LargeSort, TheGreatestFew) {
    KILN_NEEDS_BYTES_EACH(1.1);
    const dim_t last = std::min(elements(), mostPositions) - 1;
    const dim_t inLastWholeBlocks = last - last / 100'000;
    af::array in = sawtooth();
    in(between(last, last + 1)) = 254;
    in(between(inLastWholeBlocks, inLastWholeBlocks + 1)) = 255;
    af::array values, places;
    af::topk(values, places, numberedPart(in), 3);
    EXPECT_TRUE(matches(values, Host::column(u8, {255, 254, period - 1})));
    EXPECT_TRUE(matches(places, Host::column(u32, {Number(inLastWholeBlocks), Number(last), period - 1})));
}

TEST_P(LargeSort, SearchesAndSets) {
    KILN_NEEDS_BYTES_EACH(2.2);
    const af::array whole = stored(stairs(u8));
    const af::array sorted = numberedPart(whole);
    const af::array sought = af::range(af::dim4(64), 0, u8);
    EXPECT_TRUE(matches(searchSorted(sorted, sought), Host::generate(u32, {64}, [&](dim_t i) {
                            return std::min(i * stairLength(), sorted.elements());
                        })));
    const auto firstNumbers = [](dim_t count) {
        return Host::generate(u8, {count}, [](dim_t i) { return i; });
    };
    EXPECT_TRUE(matches(af::setUnique(whole, true), firstNumbers(stairCount())));
    EXPECT_TRUE(matches(af::setIntersect(sought, sorted, true),
                        firstNumbers((sorted.elements() - 1) / stairLength() + 1)));
}

TEST_P(LargeStableSort, OneLine) {
    KILN_NEEDS_BYTES_EACH(onGpu() ? 23 : 8);
    const af::dim4 ties = tiesSideBySide(elements());
    af::array sorted, places;
    af::sort(sorted, places, sawtooth());
    EXPECT_TRUE(equalsEverywhere(af::moddims(sorted, ties), af::range(ties, 1, u8)));
    EXPECT_TRUE(matchesAtLandmarks(places, u32, elements(),
                                   [&](dim_t i) { return i % ties[0] * period + i / ties[0]; }));
    EXPECT_TRUE(equalsEverywhere(af::moddims(places, ties),
                                 af::range(ties, 0, s64) * period + af::range(ties, 1, s64)));
}

TEST_P(LargeStableSort, AGroupOfNearlyAll) {
    KILN_NEEDS_BYTES_EACH(16);
    af::array keys, counts;
    groupBy(keys, counts, (positions() < 5).as(u8), af::constant(0, elements(), u8), KILN_GROUP_COUNT);
    EXPECT_TRUE(matches(keys, Host::column(u8, {0, 1})));
    EXPECT_TRUE(matches(counts, Host::column(u32, {Number(elements() - 5), 5})));
}

}  // namespace
}  // namespace kiln::test
