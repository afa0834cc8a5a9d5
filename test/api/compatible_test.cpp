// What is exported only for the sake of programs written for ArrayFire.
#include "support/support.hpp"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace af {
int getMaxJitLen();
void setMaxJitLen(int jitLen);
}  // namespace af

namespace kiln::test {
namespace {

KILN_SUITE(Compatible, everyBackend());

TEST_P(Compatible, OldNamesMeanTheNewFunctions) {
    const af::array in = Host(s32, {2, 2}, {3, 0, 3, 2}).upload();
    const af::array other = Host::column(s32, {2, 7}).upload();
    EXPECT_EQ(af::devicecount(), af::getDeviceCount());
    EXPECT_EQ(af::deviceget(), af::getDevice());
    EXPECT_TRUE(matches(af::alltrue(in), Host(b8, {1, 2}, {0, 1})));
    EXPECT_TRUE(matches(af::mul(in, 1), Host::column(s32, {9, 0})));
    EXPECT_FALSE(af::alltrue<bool>(in));
    EXPECT_TRUE(af::anytrue<bool>(in));
    EXPECT_EQ(af::mul<int>(other), 14);
    EXPECT_TRUE(matches(af::setunique(af::flat(in)), Host::column(s32, {0, 2, 3})));
    EXPECT_TRUE(matches(af::setunion(af::flat(in), other), Host::column(s32, {0, 2, 3, 7})));
    EXPECT_TRUE(matches(af::setintersect(af::flat(in), other), Host::column(s32, {2})));
}

TEST_P(Compatible, MaxJitLenLimitsPendingWork) {
    const auto launchesForSteps = [] {
        af::array sum = Host::column(s32, {1, 2}).upload();
        const auto before = counters().launches;
        for (int step = 0; step < 8; ++step) sum = sum + sum;
        EXPECT_TRUE(matches(sum, Host::column(s32, {256, 512})));
        return counters().launches - before;
    };
    const int usual = af::getMaxJitLen();
    EXPECT_EQ(launchesForSteps(), 1);
    af::setMaxJitLen(1);
    EXPECT_EQ(launchesForSteps(), 8);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"setMaxJitLen", "jitLen is 0"}, [] { af::setMaxJitLen(0); }));
    EXPECT_EQ(af::getMaxJitLen(), 1);
    af::setMaxJitLen(usual + 1);
    EXPECT_EQ(af::getMaxJitLen(), usual);
}

}  // namespace
}  // namespace kiln::test
