#include <algorithm>
#include <climits>

#include "support/support.hpp"

namespace kiln::test {
namespace {

/// Every element differs from its neighbours, so a wrong index shows.
Host numbered(af::dtype type, const af::dim4& dims) {
    return Host::generate(type, dims, [](dim_t i) { return Number(i % 2039, -(i % 7)); });
}

KILN_SUITE(Rearrange, everyTarget());
KILN_SUITE_OVER(RearrangeType, everyTarget(), allTypes);
KILN_SUITE_OVER(RearrangeSize, everyTarget(), typeOfEachSize);
KILN_SUITE_OVER(RearrangeView, everyTarget(), allViews);

TEST_P(Rearrange, SmallExamples) {
    const af::array a = Host(s32, {2, 3}, {1, 2, 3, 4, 5, 6}).upload();
    EXPECT_TRUE(matches(af::transpose(a), Host(s32, {3, 2}, {1, 3, 5, 2, 4, 6})));
    EXPECT_TRUE(matches(af::flip(a, 1), Host(s32, {2, 3}, {5, 6, 3, 4, 1, 2})));
    EXPECT_TRUE(matches(af::shift(a, 0, 1), Host(s32, {2, 3}, {5, 6, 1, 2, 3, 4})));
    EXPECT_TRUE(matches(af::reorder(a, 2, 0, 1), Host(s32, {1, 2, 3}, {1, 2, 3, 4, 5, 6})));
    EXPECT_TRUE(matches(af::tile(a, 2), Host(s32, {4, 3}, {1, 2, 1, 2, 3, 4, 3, 4, 5, 6, 5, 6})));
    EXPECT_TRUE(matches(af::flat(a.T()), Host::column(s32, {1, 3, 5, 2, 4, 6})));
    EXPECT_TRUE(matches(af::join(0, a, a.row(0)), Host(s32, {3, 3}, {1, 2, 1, 3, 4, 3, 5, 6, 5})));
}

TEST_P(RearrangeType, KeepsEveryValue) {
    const Host in = Host::random(subject(), {6, 6}, 1);
    const af::array a = in.upload();
    EXPECT_TRUE(matches(af::shift(af::flip(af::tile(a.T(), 2), 1), 1, 2),
                        model::shift(model::flip(model::tile(model::transpose(in), {2}), 1), {1, 2})));
    EXPECT_TRUE(matches(af::join(1, a, a), model::join(1, in, in)));
}

TEST_P(RearrangeView, Reshape) {
    const auto [in, a] = makeOperand(numbered(f32, {6, 5, 4}), subject());
    EXPECT_TRUE(matches(af::flat(a), model::reshape(in, {120})));
    for (const af::dim4& dims : {af::dim4(6, 20), af::dim4(30, 4), af::dim4(3, 2, 5, 4), af::dim4(5, 6, 4),
                                 af::dim4(1, 6, 1, 20), af::dim4(1, 1, 1, 120)}) {
        EXPECT_TRUE(matches(af::moddims(a, dims), model::reshape(in, dims)));
    }
}

TEST_P(RearrangeView, Tile) {
    const auto [in, a] = makeOperand(numbered(f32, {5, 3, 1, 2}), subject());
    for (const af::dim4& repeats :
         {af::dim4(1), af::dim4(7), af::dim4(1, 4), af::dim4(1, 1, 3), af::dim4(2, 3, 2, 3)}) {
        EXPECT_TRUE(matches(af::tile(a, repeats), model::tile(in, repeats)));
    }
}

TEST_P(RearrangeView, FlipAndTranspose) {
    const auto [in, a] = makeOperand(numbered(f32, {35, 34, 3, 2}), subject());
    for (int axis = 0; axis < 4; ++axis) EXPECT_TRUE(matches(af::flip(a, axis), model::flip(in, axis)));
    EXPECT_TRUE(matches(af::transpose(a), model::transpose(in)));
    EXPECT_TRUE(matches(af::reorder(a, 2, 3, 0, 1), model::reorder(in, {2, 3, 0, 1})));
}

TEST_P(RearrangeView, Shift) {
    const auto [in, a] = makeOperand(numbered(f32, {7, 5, 3, 2}), subject());
    for (const std::array<int, 4>& by :
         {std::array{1, 0, 0, 0}, {0, -2, 0, 0}, {7, 5, 3, 2}, {-15, 11, 1, -1}, {INT_MAX, INT_MIN, 2, 1}}) {
        EXPECT_TRUE(matches(af::shift(a, by[0], by[1], by[2], by[3]), model::shift(in, by)))
            << testing::PrintToString(by);
    }
}

TEST_P(RearrangeView, Join) {
    const auto [first, a] = makeOperand(numbered(f32, {5, 4, 3, 2}), subject());
    for (int axis = 0; axis < 4; ++axis) {
        af::dim4 dims = first.dims();
        dims[axis] = 7;
        const Host second = Host::random(f32, dims, axis);
        EXPECT_TRUE(matches(af::join(axis, a, second.upload()), model::join(axis, first, second)));
        EXPECT_TRUE(matches(af::join(axis, second.upload(), a), model::join(axis, second, first)));
    }
}

TEST_P(RearrangeSize, TransposesEveryShape) {
    for (const af::dim4& dims : edgeMatrices()) {
        const Host in = numbered(subject(), dims);
        EXPECT_TRUE(matches(af::transpose(in.upload()).copy(), model::transpose(in)));
    }
}

TEST_P(RearrangeSize, FlipsShiftsAndJoinsEveryLength) {
    for (const dim_t length : edgeSizes(1, 8193)) {
        const Host in = numbered(subject(), {length});
        const af::array a = in.upload();
        EXPECT_TRUE(matches(af::flip(a, 0), model::flip(in, 0)));
        EXPECT_TRUE(matches(af::shift(a, 3), model::shift(in, {3})));
        EXPECT_TRUE(matches(af::join(0, a, a), model::join(0, in, in)));
    }
}

TEST_P(Rearrange, TilesAndShiftsEveryShape) {
    for (const af::dim4& dims : edgeMatrices()) {
        const Host in = numbered(s32, dims);
        const af::array a = in.upload();
        EXPECT_TRUE(matches(af::tile(a, 2, 2), model::tile(in, {2, 2})));
        EXPECT_TRUE(matches(af::shift(a, -1, 4), model::shift(in, {-1, 4})));
    }
}

TEST_P(Rearrange, MixesAnArrayWithItsTranspose) {
    for (const dim_t side : {2, 31, 32, 33, 64, 257}) {
        const Host in = numbered(s32, {side, side, 3});
        const af::array a = in.upload();
        EXPECT_TRUE(matches(a - a.T(), model::map(s32, in, model::transpose(in), std::minus())));
    }
}

TEST_P(Rearrange, ReordersByEveryPermutation) {
    const Host in = numbered(s32, {33, 2, 35, 5});
    const af::array a = in.upload();
    std::array<unsigned, 4> order{0, 1, 2, 3};
    do {
        EXPECT_TRUE(
            matches(af::reorder(a, order[0], order[1], order[2], order[3]), model::reorder(in, order)))
            << testing::PrintToString(order);
    } while (std::ranges::next_permutation(order).found);
}

TEST_P(Rearrange, ConjugatesOnlyWhenAsked) {
    const Host in = Host::random(c32, {5, 3}, 1);
    const Host transposed = model::transpose(in);
    const Host adjoint = model::map(c32, transposed, [](Number z) { return std::conj(z); });
    const af::array a = in.upload();
    EXPECT_TRUE(matches(a.T(), transposed));
    EXPECT_TRUE(matches(a.H(), adjoint));
    EXPECT_TRUE(matches(af::transpose(a, true), adjoint));

    const Host real = numbered(s32, {5, 3});
    EXPECT_TRUE(matches(real.upload().H(), model::transpose(real)));
}

TEST_P(Rearrange, ComposesWrappingMaps) {
    const Host in = numbered(s32, {7, 4});
    const af::array a = in.upload();
    EXPECT_TRUE(matches(af::shift(af::shift(a, 3, 1), 5, -2), model::shift(in, {8, -1})));
    EXPECT_TRUE(matches(af::tile(af::tile(a, 2), 3, 2), model::tile(in, {6, 2})));
    EXPECT_TRUE(matches(af::tile(af::shift(a, 2), 3), model::tile(model::shift(in, {2}), {3})));
    EXPECT_TRUE(matches(af::flip(af::shift(a, 2), 0), model::flip(model::shift(in, {2}), 0)));

    const Host cut = model::slice(model::tile(in, {3}), {{{2, 9, 2}, {0, 4}}});
    const af::array b = af::tile(a, 3)(af::seq(2, 18, 2), af::span);
    EXPECT_TRUE(matches(af::shift(b, 4), model::shift(cut, {4})));
    EXPECT_TRUE(matches(af::tile(b, 2), model::tile(cut, {2})));
    EXPECT_TRUE(matches(af::moddims(b, 6, 6), model::reshape(cut, {6, 6})));
}

TEST_P(Rearrange, JoinsSeveralAndSkipsEmptyParts) {
    const Host x = Host::random(f64, {3, 2}, 1);
    const Host y = Host::random(f64, {3, 5}, 2);
    const af::array a = x.upload();
    const af::array b = y.upload();
    const Host both = model::join(1, x, y);
    EXPECT_TRUE(matches(af::join(1, a, b, a), model::join(1, both, x)));
    EXPECT_TRUE(matches(af::join(1, a, b, a, b), model::join(1, both, both)));
    EXPECT_TRUE(matches(af::join(1, a, af::array(0, f64), b), both));
    EXPECT_TRUE(matches(af::join(0, af::array(), b), y));
}

TEST_P(Rearrange, EmptyInEmptyOut) {
    const af::array none(0, s16);
    for (const af::array& result :
         {af::flat(none), af::tile(none, 2, 3), af::reorder(none, 1, 0), af::transpose(none),
          af::flip(none, 0), af::shift(none, 1), af::join(0, none, none), af::moddims(none, 0, 4)}) {
        EXPECT_TRUE(result.isempty());
        EXPECT_EQ(result.type(), s16);
    }
}

TEST_P(Rearrange, ModdimsToNoShapeKeepsTheArray) {
    const Host in = numbered(f32, {3, 4});
    const af::array a = in.upload();
    EXPECT_TRUE(matches(af::moddims(a, af::dim4()), in));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"moddims", "3x4", "0x4"}, [&] { af::moddims(a, af::dim4(0, 4)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"moddims", "3x4", "0x0x0x0"}, [&] { af::moddims(a, 0, 0, 0, 0); }));
}

TEST_P(Rearrange, RefusesBadArguments) {
    const Host in = numbered(f32, {3, 4});
    const af::array a = in.upload();
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"moddims", "3x4", "5x2"}, [&] { af::moddims(a, 5, 2); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"moddims", "negative"}, [&] { af::moddims(a, -3, -4); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"flip", "dim", "4"}, [&] { af::flip(a, 4); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"reorder"}, [&] { af::reorder(a, 1, 1, 2, 3); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"reorder", "7"}, [&] { af::reorder(a, 7, 1, 2, 3); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"tile"}, [&] { af::tile(a, UINT_MAX, UINT_MAX, UINT_MAX, UINT_MAX); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"join", "3x4", "4x3"}, [&] { af::join(0, a, a.T()); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"join", "dim"}, [&] { af::join(-1, a, a); }));
    EXPECT_TRUE(matches(a, in));
}

}  // namespace
}  // namespace kiln::test
