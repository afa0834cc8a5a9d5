// The sinks Reduce and Reduce by key.
#include "large/large.hpp"

namespace kiln::test {
namespace {

KILN_LARGE_SUITE(LargeReduce, bothSizes);

TEST_P(LargeReduce, AllElements) {
    KILN_NEEDS_BYTES_EACH(1);
    const af::array in = sawtooth();
    EXPECT_EQ(af::sum<dim_t>(in.as(s64)), sumOfSawtooth(0, elements()));
    EXPECT_EQ(af::mean<double>(in), (period - 1) / 2);
    EXPECT_EQ(af::var<double>(in, AF_VARIANCE_POPULATION), (period * period - 1) / 12);
}

TEST_P(LargeReduce, Counts) {
    KILN_NEEDS_BYTES_EACH(1);
    // At each size this count fits in u32, although the number of elements may not.
    const dim_t zeros = elements() / period;
    EXPECT_TRUE(matches(af::count(sawtooth()), Host::column(u32, {Number(elements() - zeros)})));
    EXPECT_EQ(af::count<dim_t>(stored(af::constant(1, elements(), u8))), elements());
}

TEST_P(LargeReduce, AlongEachAxisOfAMatrix) {
    KILN_NEEDS_BYTES_EACH(1.2);
    // Without its first column, so that the rows have different sums.
    const dim_t width = columns() - 1;
    const af::array in = asMatrix(sawtooth())(af::span, between(1, columns()));
    EXPECT_TRUE(matches(af::sum(in, 0), Host::generate(u32, {1, width}, [&](dim_t column) {
                            return sumOfSawtooth((column + 1) * rows(), rows());
                        })));
    EXPECT_TRUE(matches(af::sum(in, 1), Host::generate(u32, {rows()}, [&](dim_t row) {
                            return sumOfSawtooth(rows() + row, width, rows());
                        })));
}

TEST_P(LargeReduce, AResultForEachElement) {
    KILN_NEEDS_BYTES_EACH(2);
    const af::array pairs = sawtooth() + Host(u8, {1, 2}, {3, 1}).upload();
    EXPECT_TRUE(repeats(af::max(pairs, 1), elements(), [](dim_t value) { return value + 3; }));
}

TEST_P(LargeReduce, PositionsOfExtremes) {
    KILN_NEEDS_BYTES_EACH(1);
    const dim_t last = std::min(elements(), mostPositions) - 1;
    af::array whole = sawtooth();
    whole(between(last, last + 1)) = 255;
    const af::array in = numberedPart(whole);
    af::array value, position;
    af::max(value, position, in);
    EXPECT_TRUE(matches(position, Host::column(u32, {Number(last)})));
    af::min(value, position, in);
    EXPECT_TRUE(matches(position, Host::column(u32, {Number(last - 1 - (last - 1) % period)})));
    af::max(value, position, in, af::constant(last + 1, 1, u32), 0);
    EXPECT_TRUE(matches(position, Host::column(u32, {Number(last)})));
    af::max(value, position, in, af::constant(last, 1, u32), 0);
    EXPECT_TRUE(matches(position, Host::column(u32, {period - 1})));

    af::max(value, position, asMatrix(whole), 0);
    EXPECT_TRUE(matches(position, Host::generate(u32, {1, columns()}, [&](dim_t column) {
                            return column == last / rows() ? last % rows()
                                                           : period - 1 - column * rows() % period;
                        })));
}

// A reduction by key takes room for a run at each element.

TEST_P(LargeReduce, LongRunsOfKeys) {
    KILN_NEEDS_BYTES_EACH(elements() > mostPositions ? 13 : 9);
    af::array keys, counts;
    af::countByKey(keys, counts, stairs(s32), af::constant(1, elements(), u8));
    EXPECT_TRUE(matches(keys, Host::generate(s32, {stairCount()}, [](dim_t i) { return i; })));
    EXPECT_TRUE(matches(counts, Host::generate(u32, {stairCount()}, [&](dim_t i) {
                            return std::min(stairLength(), elements() - i * stairLength());
                        })));
}

TEST_P(LargeReduce, OneRunIsCountedOrRefused) {
    KILN_NEEDS_BYTES_EACH(elements() > mostPositions ? 13 : 9);
    af::array keys, counts;
    const auto count = [&] {
        af::countByKey(keys, counts, af::constant(7, elements(), s32), af::constant(1, elements(), u8));
    };
    if (elements() > mostPositions) {
        EXPECT_TRUE(throws(AF_ERR_SIZE, {"countByKey", std::to_string(elements()), "u32"}, count));
        return;
    }
    count();
    EXPECT_TRUE(matches(counts, Host::column(u32, {Number(elements())})));
}

TEST_P(LargeReduce, ARunForEachElement) {
    KILN_NEEDS_BYTES_EACH(6.5);
    af::array keys, values;
    af::maxByKey(keys, values, positions().as(u32), sawtooth());
    EXPECT_TRUE(matchesAtLandmarks(keys, u32, elements(), [](dim_t i) { return i & mostPositions; }));
    EXPECT_TRUE(repeats(values, elements(), [](dim_t value) { return value; }));
}

TEST_P(LargeReduce, ByKeyAlongEachAxisOfAMatrix) {
    KILN_NEEDS_BYTES_EACH(2);
    const af::array in = asMatrix(sawtooth());
    for (const int axis : {0, 1}) {
        const dim_t length = in.dims(axis);
        const dim_t split = length / 3;
        af::array keys, sums;
        af::sumByKey(keys, sums, (af::range(length) >= split).as(s32), in, axis);
        af::dim4 dims = in.dims();
        dims[axis] = 2;
        Host expected(u32, dims);
        for (dim_t i = 0; i < expected.elements(); ++i) {
            Coordinates start = expected.coordinatesOf(i);
            start[axis] *= split;
            const dim_t count = start[axis] == 0 ? split : length - split;
            expected.set(i, sumOfSawtooth(start[0] + start[1] * rows(), count, axis == 0 ? 1 : rows()));
        }
        EXPECT_TRUE(matches(sums, expected)) << "along axis " << axis;
    }
}

}  // namespace
}  // namespace kiln::test
