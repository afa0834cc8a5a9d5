#include <cmath>

#include "ops/lines.hpp"

namespace kiln::test {
namespace {

Host differences(const Host& in, int axis) {
    const af::dim4 dims = withExtent(in.dims(), axis, in.dims()[axis] - 1);
    const Host shape(in.type(), dims);
    return Host::generate(in.type(), dims, [&](dim_t i) {
        Coordinates at = shape.coordinatesOf(i);
        const Number earlier = in[in.indexOf(at)];
        ++at[axis];
        return in[in.indexOf(at)] - earlier;
    });
}

testing::AssertionResult differsLikeALoop(const Host& values, int axis, View view = View::dense) {
    const auto [in, a] = makeOperand(values, view);
    testing::AssertionResult result = matches(af::diff1(a, axis), differences(in, axis)) << " (diff1)";
    if (result) result = matches(af::diff2(a, axis), differences(differences(in, axis), axis));
    return result << "\n  along " << axis;
}

KILN_SUITE(Diff, everyBackend());
KILN_SUITE_OVER(DiffType, everyBackend(), allTypes);
KILN_SUITE_OVER(DiffView, everyBackend(), allViews);

TEST_P(DiffType, KeepsItsTypeAndWraps) {
    EXPECT_TRUE(differsLikeALoop(Host::randomWhole(subject(), {77}, 1), 0));
}

TEST_P(DiffView, EveryAxis) {
    for (int axis = 0; axis < 4; ++axis)
        EXPECT_TRUE(differsLikeALoop(Host::randomWhole(f32, {9, 7, 5, 3}, 1), axis, subject()));
}

TEST_P(Diff, ManyTilesWithNan) {
    Host in = Host::randomWhole(f32, {301, 157}, 1);
    in.set(20003, NAN);
    for (const int axis : {0, 1}) EXPECT_TRUE(differsLikeALoop(in, axis));
}

TEST_P(Diff, ASecondDifferenceKeepsItsDigitsFarFromZero) {
    const af::array a = Host::column(f32, {0x1p24 - 4, 0x1p24 - 3, 0x1p24 - 1}).upload();
    EXPECT_TRUE(matches(af::diff2(a), Host::column(f32, {1})));
}

TEST_P(Diff, FusesWithWhatReadsIt) {
    const af::array squares = Host::generate(f64, {50001}, [](dim_t i) { return i * i; }).upload();
    const auto before = counters().launches;
    EXPECT_EQ(af::sum<double>(af::diff2(squares)), 2 * 49999);
    EXPECT_EQ(counters().launches - before, 1U);
}

TEST_P(Diff, TakesPendingWork) {
    const af::array a = Host::column(s32, {1, 2, 3, 5}).upload();
    EXPECT_TRUE(matches(af::diff1(a * a), Host::column(s32, {3, 5, 16})));
}

TEST_P(Diff, TooShortAnAxisGivesNothing) {
    const af::array a = af::constant(1, 5, 2, s16);
    EXPECT_TRUE(matches(af::diff1(a, 2), Host(s16, {0})));
    EXPECT_TRUE(matches(af::diff2(a, 1), Host(s16, {0})));
    EXPECT_TRUE(af::diff1(af::array(af::dim4(5, 0, 1))).isempty());
}

TEST_P(Diff, RefusesABadAxis) {
    EXPECT_TRUE(throws(AF_ERR_ARG, {"diff1", "dim", "-1"}, [] { af::diff1(af::constant(1, 3), -1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"diff2", "dim", "4"}, [] { af::diff2(af::constant(1, 3), 4); }));
}

}  // namespace
}  // namespace kiln::test
