// ArrayFire's Python bindings release the arrays that features only lend.
#include "support/support.hpp"

namespace kiln::test {
namespace {

KILN_SUITE(LentArrays, everyTarget());

TEST_P(LentArrays, SurviveARelease) {
    const af::features found(3);
    for (const auto lend : {af_get_features_xpos, af_get_features_ypos, af_get_features_score,
                            af_get_features_orientation, af_get_features_size}) {
        af_array lent = nullptr;
        ASSERT_EQ(lend(&lent, found.get()), AF_SUCCESS);
        EXPECT_EQ(af_release_array(lent), AF_SUCCESS);
        af_array kept = nullptr;
        ASSERT_EQ(af_retain_array(&kept, lent), AF_SUCCESS);
        EXPECT_TRUE(matches(af::array(kept), Host(f32, {3})));
    }
}

TEST_P(LentArrays, CanBeReleasedAfterTheirFeatures) {
    af_array lent = nullptr;
    ASSERT_EQ(af_get_features_xpos(&lent, af::features(3).get()), AF_SUCCESS);
    const af::features next(2);
    dim_t held = -1;
    EXPECT_TRUE(
        failed(AF_ERR_INVALID_ARRAY, {"features that have been released"}, af_get_elements(&held, lent)));
    EXPECT_EQ(af_release_array(lent), AF_SUCCESS);
    EXPECT_TRUE(matches(next.getX(), Host(f32, {2})));
}

}  // namespace
}  // namespace kiln::test
