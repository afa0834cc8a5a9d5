// The sinks Scan, Scan with an operator, and Compact.
#include "large/large.hpp"

namespace kiln::test {
namespace {

KILN_LARGE_SUITE(LargeScan, bothSizes);

af::array add(const af::array& a, const af::array& b) { return a + b; }

/// Of a matrix, in the wrapping arithmetic of the sums' type.
testing::AssertionResult areRunningSums(const af::array& sums, const af::array& terms, int axis) {
    const auto part = [&](const af::array& in, dim_t first, dim_t last) -> af::array {
        return axis == 0 ? in(between(first, last), af::span) : in(af::span, between(first, last));
    };
    const testing::AssertionResult result = equalsEverywhere(part(sums, 0, 1), part(terms, 0, 1));
    if (!result) return result;
    const dim_t length = terms.dims(axis);
    return equalsEverywhere(part(sums, 1, length) - part(sums, 0, length - 1), part(terms, 1, length));
}

TEST_P(LargeScan, OneLine) {
    KILN_NEEDS_BYTES_EACH(4.1);
    const af::array sums = af::accum(stairs(u8));
    EXPECT_TRUE(matchesAtLandmarks(sums, u32, elements(), [&](dim_t i) {
        const dim_t stair = i / stairLength();
        return (stair * (stair - 1) / 2 * stairLength() + stair * (i % stairLength() + 1)) & mostPositions;
    }));
    EXPECT_TRUE(areRunningSums(sums, stairs(u8), 0));
}

TEST_P(LargeScan, AlongEachAxisOfAMatrix) {
    KILN_NEEDS_BYTES_EACH(4.1);
    for (const int axis : {0, 1})
        EXPECT_TRUE(areRunningSums(af::accum(asMatrix(stairs(u8)), axis), asMatrix(stairs(u8)), axis))
            << axis;
}

TEST_P(LargeScan, ExclusiveAndByKey) {
    KILN_NEEDS_BYTES_EACH(9);
    const af::array sums =
        af::scanByKey(stairs(s32), af::constant(1, elements(), u8), 0, AF_BINARY_ADD, false);
    EXPECT_TRUE(matchesAtLandmarks(sums, u32, elements(), [&](dim_t i) { return i % stairLength(); }));
    EXPECT_TRUE(equalsEverywhere(sums, positions() & (stairLength() - 1)));
}

TEST_P(LargeScan, RunningCountsFitOrAreRefused) {
    KILN_NEEDS_BYTES_EACH(elements() > mostPositions ? 12.1 : 4.1);
    EXPECT_TRUE(matchesAtLandmarks(af::accum((positions() & 1) == 1), u32, elements(),
                                   [](dim_t i) { return (i + 1) / 2; }));
    if (elements() <= mostPositions) return;
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"accum", std::to_string(elements()), "u32"},
                       [&] { af::accum(af::constant(1, elements(), b8)); }));
}

TEST_P(LargeScan, AnOperator) {
    KILN_NEEDS_BYTES_EACH(2);
    const af::array in = sawtooth();
    const af::array sums = scan(in, add);
    EXPECT_TRUE(
        matchesAtLandmarks(sums, u8, elements(), [](dim_t i) { return sumOfSawtooth(0, i + 1) % 256; }));
    EXPECT_TRUE(areRunningSums(sums, in, 0));
    EXPECT_TRUE(matches(reduce(in, add), Host::column(u8, {Number(sumOfSawtooth(0, elements()) % 256)})));
}

TEST_P(LargeScan, AnOperatorWithARunForEachElement) {
    KILN_NEEDS_BYTES_EACH(4.1);
    const af::array in = sawtooth();
    af::array keys, values;
    reduceByKey(keys, values, in, ~in, add);
    EXPECT_TRUE(repeats(keys, elements(), [](dim_t value) { return value; }));
    EXPECT_TRUE(repeats(values, elements(), [](dim_t value) { return 255 - value; }));
}

// Compact takes room to keep every element.

TEST_P(LargeScan, WhereFindsSome) {
    KILN_NEEDS_BYTES_EACH(5.3);
    const af::array in = numberedPart(sawtooth());
    const af::array found = af::where(in == 0);
    const dim_t count = (in.elements() - 1) / period + 1;
    ASSERT_EQ(found.elements(), count);
    EXPECT_TRUE(equalsEverywhere(found, af::range(af::dim4(count), 0, s64) * period));
}

TEST_P(LargeScan, WhereFindsAll) {
    KILN_NEEDS_BYTES_EACH(4.2);
    const af::array found = af::where(numberedPart(af::constant(1, elements(), b8)));
    EXPECT_TRUE(
        matchesAtLandmarks(found, u32, std::min(elements(), mostPositions), [](dim_t i) { return i; }));
    EXPECT_TRUE(equalsEverywhere(found, numberedPart(positions())));
}

TEST_P(LargeScan, AMaskOfEveryElementNeedsNoPositions) {
    KILN_NEEDS_BYTES_EACH(2.2);
    af::array in = sawtooth();
    EXPECT_TRUE(repeats(in(positions() >= 3 && positions() < elements() - (period - 3)), elements() - period,
                        [](dim_t value) { return (value + 3) % period; }));
    in(in == 7) = 255;
    EXPECT_TRUE(repeats(in, elements(), [](dim_t value) { return value == 7 ? 255 : value; }));
}

}  // namespace
}  // namespace kiln::test
