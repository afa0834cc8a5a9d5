#include <cmath>

#include "support/support.hpp"

namespace kiln::test {
namespace {

Host nonzeroPositions(const Host& in) {
    std::vector<Number> positions;
    for (dim_t i = 0; i < in.elements(); ++i) {
        if (in[i] != Number(0)) positions.emplace_back(i);
    }
    return Host::column(u32, positions);
}

testing::AssertionResult findsLikeALoop(const Host& values, View view = View::dense) {
    const auto [in, a] = makeOperand(values, view);
    return matches(af::where(a), nonzeroPositions(in));
}

KILN_SUITE(Where, everyTarget());
KILN_SUITE_OVER(WhereType, everyBackend(), allTypes);
KILN_SUITE_OVER(WhereView, everyBackend(), allViews);

TEST_P(WhereType, GivesAColumnOfPositions) {
    EXPECT_TRUE(findsLikeALoop(Host::randomWhole(subject(), {7, 5, 3, 2}, 1, -1, 1)));
}

TEST_P(WhereView, CountsInTheOrderOfTheView) {
    EXPECT_TRUE(findsLikeALoop(Host::randomWhole(f32, {131, 70, 2}, 1, -1, 1), subject()));
}

TEST_P(Where, FewOrAllOfManyTiles) {
    for (const dim_t step : {1, 3, 50021}) {
        EXPECT_TRUE(findsLikeALoop(Host::generate(b8, {150001}, [&](dim_t i) { return i % step == 0; })));
    }
}

TEST_P(Where, AnythingButZeroCounts) {
    EXPECT_TRUE(
        matches(af::where(Host::column(f32, {0.25, -0.0, NAN, 0}).upload()), Host::column(u32, {0, 2})));
    EXPECT_TRUE(matches(af::where(Host::column(c32, {0, {0, 1}}).upload()), Host::column(u32, {1})));
    EXPECT_TRUE(matches(af::where(Host::column(b8, {2, 0, -128}).upload()), Host::column(u32, {0, 2})));
}

TEST_P(Where, NeverStoresAPendingMask) {
    const af::array a = Host::generate(f32, {100001}, [](dim_t i) { return i; }).upload();
    const auto before = counters().bytesStored;
    EXPECT_TRUE(matches(af::where(a > 99998), Host::column(u32, {99999, 100000})));
    EXPECT_LT(counters().bytesStored - before, 1000U);
}

TEST_P(Where, NothingFoundIsEmpty) {
    EXPECT_TRUE(matches(af::where(af::constant(0, 9, 2)), Host(u32, {0})));
    EXPECT_TRUE(matches(af::where(af::array()), Host(u32, {0})));
}

TEST_P(Where, RefusesMorePositionsThanU32Holds) {
    EXPECT_TRUE(
        throws(AF_ERR_SIZE, {"where", "u32"}, [] { af::where(af::constant(0, 1 << 16, 1 << 17, b8)); }));
}

TEST_P(Where, RefusesToRunInsideGfor) {
    gfor(af::seq i, 3) {
        EXPECT_TRUE(throws(AF_ERR_RUNTIME, {"where", "gfor"}, [&] { af::where(af::array(i)); }));
    }
}

}  // namespace
}  // namespace kiln::test
