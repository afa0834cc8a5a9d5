#include <cmath>
#include <limits>

#include "ops/ordering.hpp"

namespace kiln::test {
namespace {

constexpr std::array sortableOfEachSize{s8, s16, f32, f64};

/// With and without positions. Those also say which of two zeros, or NaNs, comes first.
void expectSorts(const Operand& in, int axis, bool ascending) {
    SCOPED_TRACE(describe(in.host.type(), in.host.dims()) + " along " + std::to_string(axis) +
                 (ascending ? ", ascending" : ", descending"));
    const Host expectedPositions = sortedPositions(in.host, axis, ascending);
    const Host expected = takeAlong(in.host, axis, expectedPositions);
    EXPECT_TRUE(matches(af::sort(in.array, axis, ascending), expected));
    af::array values, positions;
    af::sort(values, positions, in.array, axis, ascending);
    EXPECT_TRUE(matches(positions, expectedPositions));
    EXPECT_TRUE(Host(values).bytes() == expected.bytes());
}

void expectSorts(const Operand& in, int axis) {
    for (const bool ascending : {true, false}) expectSorts(in, axis, ascending);
    EXPECT_TRUE(matches(in.array, in.host));
}

KILN_SUITE_OVER(SortOfType, everyBackend(), orderedTypes);

TEST_P(SortOfType, OrdersTheWholeRange) {
    for (const af::dim4& dims : std::vector<af::dim4>{1, 2, 63, 64, 257, 2047, 2048, 2049, {37, 11}}) {
        expectSorts(makeOperand(randomBits(subject(), dims, 1), View::dense), 0);
    }
    const Host ends =
        Host::column(subject(), {highestOf(subject()), 0, lowestOf(subject()), 1, highestOf(subject())});
    expectSorts(makeOperand(ends, View::dense), 0);
    expectSorts(makeOperand(model::tile(ends, {90, 3}), View::dense), 0);
}

TEST_P(SortOfType, KeepsTiesInOrder) {
    for (const af::dim4& dims : std::vector<af::dim4>{7, 1001, {45, 9}})
        expectSorts(makeOperand(randomTies(subject(), dims, 6), View::dense), 0);
}

KILN_SUITE_OVER(SortOfSize, everyBackend(), sortableOfEachSize);

// On a GPU: one radix sort, one for each of a few long lines, and segments too short for a warp or too long
// for shared memory.
TEST_P(SortOfSize, SortsFewLongLinesAndManyShortOnes) {
    for (const af::dim4& dims : std::vector<af::dim4>{140001, {16385, 2}, {3, 4099}, {70, 600}, {9001, 3}}) {
        SCOPED_TRACE(describe(subject(), dims));
        const Host in = randomBits(subject(), dims, 2);
        EXPECT_TRUE(allAgreeWithOracle([&] {
            std::vector<af::array> results{af::sort(in.upload(), 0, dims[1] != 2), {}, {}};
            af::sort(results[1], results[2], in.upload(), 0, dims[1] != 2);
            return results;
        }));
    }
}

KILN_SUITE(LongSort, everyBackend());

// The CPU deals these into buckets, some of which stay empty or hold one key many times.
TEST_P(LongSort, TakesKeysOfAnySpread) {
    const dim_t length = 66003;
    expectSorts(makeOperand(randomTies(f32, {length, 2}, 7), View::dense), 0, false);
    expectSorts(makeOperand(Host::randomWhole(s32, length, 8, -5000, 5000), View::dense), 0, true);
    const auto mostlyHighest = [](dim_t i) { return i % 7 == 0 ? length - i : highestOf(u32); };
    expectSorts(makeOperand(Host::generate(u32, length, mostlyHighest), View::dense), 0, true);
}

// Each half of a 64-bit key has a round of its own on a GPU, and the CPU sorts the lowest bits last.
TEST_P(LongSort, TellsApartWideKeysThatDifferInFewBits) {
    for (const af::dim4& dims : std::vector<af::dim4>{66003, {500, 7}}) {
        const Host high = Host::randomWhole(s64, dims, 9, -500, 500);
        const Host low = Host::randomWhole(s64, dims, 10, 0, 40);
        const Host in = model::map(s64, high, low, [](Number a, Number b) { return a * 0x1p54L + b; });
        expectSorts(makeOperand(in, View::dense), 0, dims[1] == 1);
    }
}

KILN_SUITE(Sort, everyTarget());

TEST_P(Sort, SortsAlongAnyAxisOfAnyView) {
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        const Operand in = makeOperand(randomBits(f32, {5, 7, 3, 4}, 3), view);
        for (int axis = 0; axis < 4; ++axis) expectSorts(in, axis);
        expectSorts(makeOperand(randomBits(f32, {1, 300}, 4), view), 1);
        expectSorts(makeOperand(randomBits(f32, 300, 5), view), 0);
    }
}

TEST_P(Sort, PutsNanLastAndNegativeZeroBelowZero) {
    const long double inf = INFINITY;
    const long double nan = NAN;
    for (const af::dtype type : {f32, f64}) {
        const long double tiny = type == f32 ? std::numeric_limits<float>::denorm_min()
                                             : std::numeric_limits<double>::denorm_min();
        const Host in = Host::column(type, {nan, 0.0L, inf, -nan, -tiny, -0.0L, -inf, tiny, 0.0L});
        const Host up = Host::column(type, {-inf, -tiny, -0.0L, 0.0L, 0.0L, tiny, inf, nan, nan});
        const Host down = Host::column(type, {inf, tiny, 0.0L, 0.0L, -0.0L, -tiny, -inf, nan, nan});
        for (const dim_t lines : {1, 3}) {
            const af::array values = model::tile(in, {1, lines}).upload();
            EXPECT_TRUE(matches(af::sort(values), model::tile(up, {1, lines}), {.signedZeros = true}));
            EXPECT_TRUE(
                matches(af::sort(values, 0, false), model::tile(down, {1, lines}), {.signedZeros = true}));
        }
    }
}

TEST_P(Sort, MovesValuesOfAnyTypeWithTheirKeys) {
    const af::dim4 dims(5, 7, 3, 4);
    const Host keys = randomTies(f32, dims, 11);
    for (std::size_t i = 0; i < typeOfEachSize.size(); ++i) {
        const int axis = static_cast<int>(i % 4);
        const bool ascending = i % 2 == 0;
        const Operand values = makeOperand(Host::random(typeOfEachSize.at(i), dims, 12), allViews.at(i));
        const Host positions = sortedPositions(keys, axis, ascending);
        af::array sortedKeys = keys.upload();
        af::array sortedValues = values.array;
        af::sort(sortedKeys, sortedValues, sortedKeys, sortedValues, axis, ascending);
        EXPECT_TRUE(matches(sortedKeys, takeAlong(keys, axis, positions), {.signedZeros = true}));
        EXPECT_TRUE(matches(sortedValues, takeAlong(values.host, axis, positions)));
    }
}

TEST_P(Sort, TakesPendingKeysAndValues) {
    af::array keys, values;
    af::sort(keys, values, af::range(5, 1, 1, 1, 0, s32) % 2, af::range(5) * 2);
    EXPECT_TRUE(matches(keys, Host::column(s32, {0, 0, 0, 1, 1})));
    EXPECT_TRUE(matches(values, Host::column(f32, {0, 4, 8, 2, 6})));
}

TEST_P(Sort, TakesEmptyInputAndRefusesBadInput) {
    af::array first, second;
    EXPECT_TRUE(matches(af::sort(af::array(0, 3, s32)), Host(s32, {0, 3})));
    af::sort(first, second, af::array(0, 3, s32));
    EXPECT_TRUE(matches(first, Host(s32, {0, 3})));
    EXPECT_TRUE(matches(second, Host(u32, {0, 3})));
    af::sort(first, second, af::array(0, 3, s32), af::array(0, 3, c32), 1);
    EXPECT_TRUE(matches(second, Host(c32, {0, 3})));

    const af::array three = af::constant(1, 3);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sort", "dim is 4"}, [&] { af::sort(three, 4); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"sort", "c32"}, [&] { af::sort(three.as(c32)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"keys is c32"}, [&] { af::sort(first, second, three.as(c32), three); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"keys is 3x1", "values is 1x3"},
                       [&] { af::sort(first, second, three, three.T()); }));
    EXPECT_TRUE(
        throws(AF_ERR_SIZE, {"u32"}, [&] { af::sort(first, second, af::constant(1, dim_t{1} << 32)); }));
    af_array out = nullptr;
    EXPECT_TRUE(failed(AF_ERR_ARG, {"af_sort_index", "indices is null"},
                       af_sort_index(&out, nullptr, three.get(), 0, true)));
    EXPECT_EQ(out, nullptr);
}

}  // namespace
}  // namespace kiln::test
