#include <cmath>

#include "ops/reductions.hpp"

namespace kiln::test {
namespace {

constexpr std::array sweptTypes{u8, f32, s64};

testing::AssertionResult scansLikeTheModel(const Host& values, int axis, View view = View::dense) {
    const auto [in, a] = makeOperand(values, view);
    return matches(af::accum(a, axis), model::accumulate(in, axis)) << "\n  along " << axis;
}

KILN_SUITE(Accum, everyTarget());
KILN_SUITE_OVER(AccumType, everyTarget(), allTypes);
KILN_SUITE_OVER(AccumSweep, everyTarget(), sweptTypes);
KILN_SUITE_OVER(AccumView, everyTarget(), allViews);

TEST_P(Accum, IsInclusiveAndDefaultsToTheFirstAxis) {
    const af::array a = Host(s16, {2, 3}, {1, 2, 3, 4, 5, 6}).upload();
    EXPECT_TRUE(matches(af::accum(a), Host(s32, {2, 3}, {1, 3, 3, 7, 5, 11})));
    EXPECT_TRUE(matches(af::accum(a, 1), Host(s32, {2, 3}, {1, 2, 4, 6, 9, 12})));
    EXPECT_TRUE(matches(af::accum(a, 3), Host(s32, {2, 3}, {1, 2, 3, 4, 5, 6})));
}

TEST_P(AccumType, VectorsAndMatrices) {
    EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(subject(), {20001}, 1), 0));
    EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(subject(), {301, 37}, 2), 0));
    EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(subject(), {301, 37}, 3), 1));
}

TEST_P(AccumSweep, EveryLength) {
    for (const dim_t length : edgeSizes()) {
        EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(subject(), {length}, length, 1, 7), 0));
    }
}

TEST_P(Accum, EveryShape) {
    for (const af::dim4& dims : edgeMatrices()) {
        const Host in = Host::randomWhole(f32, dims, 1, 1, 7);
        EXPECT_TRUE(scansLikeTheModel(in, 0));
        EXPECT_TRUE(scansLikeTheModel(in, 1));
    }
}

TEST_P(Accum, EachLineStartsAfresh) {
    for (const dim_t length : edgeSizes(1, 65537)) {
        EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(f32, {length, 3}, length, 1, 7), 0));
        EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(f32, {3, length}, length, 1, 7), 1));
    }
}

TEST_P(AccumView, EveryAxis) {
    EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(f32, {20001}, 1), 0, subject()));
    for (int axis = 0; axis < 4; ++axis) {
        EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(f32, {70, 37, 3, 2}, 1), axis, subject()));
    }
}

TEST_P(Accum, LongRowsKeepTheirSmallTerms) {
    constexpr dim_t columns = 4000000;
    const af::array totals = af::accum(af::constant(0.1F, 2, columns), 1);
    EXPECT_NEAR(totals(1, af::end).scalar<float>(), 0.1 * columns, 1e-4 * 0.1 * columns);
}

TEST_P(Accum, AHugeVector) {
    EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(s32, {hugeLength}, 1, 1, 7), 0));
}

TEST_P(Accum, NanAndInfinityReachOnlyLaterElements) {
    Host in = Host::randomWhole(f32, {30000}, 1);
    in.set(9001, INFINITY);
    in.set(20003, NAN);
    EXPECT_TRUE(scansLikeTheModel(in, 0));
}

TEST_P(Accum, AgreesWithTheOracleOnFusedWork) {
    const Host in = Host::random(f64, {5003, 3}, 1);
    for (const int axis : {0, 1}) {
        EXPECT_TRUE(agreesWithOracle([&] { return af::accum(af::exp(af::flip(in.upload(), 0) / 8), axis); },
                                     {.relative = 1e-13}));
    }
}

TEST_P(Accum, EmptyInEmptyOut) { EXPECT_TRUE(af::accum(af::array()).isempty()); }

TEST_P(Accum, RefusesABadAxis) {
    EXPECT_TRUE(throws(AF_ERR_ARG, {"accum", "dim", "4"}, [] { af::accum(af::constant(1, 3), 4); }));
}

}  // namespace
}  // namespace kiln::test
