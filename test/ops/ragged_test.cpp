#include <algorithm>
#include <cmath>

#include "ops/lines.hpp"

namespace kiln::test {
namespace {

struct Found {
    af::array values;
    af::array positions;
};

Found raggedMax(const af::array& in, const af::array& lengths, int axis) {
    Found found;
    af::max(found.values, found.positions, in, lengths, axis);
    return found;
}

/// Some of the lengths pass the end of their line.
testing::AssertionResult findsLikeALoop(const Host& data, int axis, View view = View::dense) {
    const Operand operand = makeOperand(data, view);
    const Host& in = operand.host;
    const af::dim4 dims = withExtent(in.dims(), axis, 1);
    const auto [lengths, lengthArray] =
        makeOperand(Host::randomWhole(u32, dims, 2, 1, static_cast<int>(in.dims()[axis]) + 2), view);
    const auto rank = [&](dim_t i) { return isComplex(in.type()) ? std::norm(in[i]) : in[i].real(); };

    Host values(in.type(), dims), positions(u32, dims);
    dim_t result = 0;
    for (const Line& line : linesOf(in.dims(), axis)) {
        const auto end =
            line.begin() + std::min<dim_t>(std::ssize(line), std::llround(lengths[result].real()));
        const auto best =
            std::max_element(line.begin(), end, [&](dim_t i, dim_t j) { return rank(i) < rank(j); });
        values.copy(result, in, *best);
        positions.set(result++, best - line.begin());
    }
    const Found found = raggedMax(operand.array, lengthArray, axis);
    testing::AssertionResult same = matches(found.positions, positions) << " (positions)";
    if (same) same = matches(found.values, values);
    return same << "\n  along " << axis;
}

constexpr std::array raggedTypes{b8, s8, u64, f16, f64, c32};

KILN_SUITE(RaggedMax, everyBackend());
KILN_SUITE_OVER(RaggedMaxType, everyBackend(), raggedTypes);
KILN_SUITE_OVER(RaggedMaxView, everyBackend(), allViews);

TEST_P(RaggedMaxType, TakesTheFirstOfEqualValues) {
    EXPECT_TRUE(findsLikeALoop(Host::randomWhole(subject(), {37, 21}, 1), 0));
}

TEST_P(RaggedMaxView, OfValuesAndLengths) {
    for (const int axis : {0, 1})
        EXPECT_TRUE(findsLikeALoop(Host::random(f32, {37, 21, 2}, 1), axis, subject()));
}

TEST_P(RaggedMax, EveryAxis) {
    for (int axis = 0; axis < 4; ++axis)
        EXPECT_TRUE(findsLikeALoop(Host::random(f32, {9, 7, 1, 5}, 1), axis));
}

TEST_P(RaggedMax, LinesOfManyTiles) {
    EXPECT_TRUE(findsLikeALoop(Host::random(f32, {40001, 3}, 1), 0));
    EXPECT_TRUE(findsLikeALoop(Host::random(f32, {3, 40001}, 1), 1));
}

TEST_P(RaggedMax, NeverPointsPastALength) {
    const af::array lengths = Host(u32, {1, 3}, {2, 0, 2}).upload();
    const Found reals = raggedMax(Host(f32, {3, 3}, {NAN, NAN, 1, 2, 3, 4, NAN, -5, 6}).upload(), lengths, 0);
    EXPECT_TRUE(matches(reals.values, Host(f32, {1, 3}, {-INFINITY, -INFINITY, -5})));
    EXPECT_TRUE(matches(reals.positions, Host(u32, {1, 3}, {0, 0, 1})));

    const Found lowest = raggedMax(af::constant(-128, 3, 3, s8), lengths, 0);
    EXPECT_TRUE(matches(lowest.values, Host(s8, {1, 3}, {-128, -128, -128})));
    EXPECT_TRUE(matches(lowest.positions, Host(u32, {1, 3})));
}

TEST_P(RaggedMax, EmptyInEmptyOut) {
    const Found found = raggedMax(af::array(), af::array(0, u32), 0);
    EXPECT_TRUE(found.values.isempty());
    EXPECT_TRUE(found.positions.isempty());
}

TEST_P(RaggedMax, RefusesBadLengths) {
    const af::array a = af::constant(1, 6, 2);
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"ragged_len", "2x1", "1x2"}, [&] { raggedMax(a, af::constant(1, 2, u32), 0); }));
    EXPECT_TRUE(
        throws(AF_ERR_TYPE, {"ragged_len", "s32"}, [&] { raggedMax(a, af::constant(1, 6, s32), 1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"dim", "4"}, [&] { raggedMax(a, af::constant(1, 6, u32), 4); }));
}

}  // namespace
}  // namespace kiln::test
