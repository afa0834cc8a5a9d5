// The stubs, between this program and a mock of libkiln.
#include <gmock/gmock.h>

#include "mock/mock.hpp"

namespace {

using testing::ElementsAre;

TEST(Stubs, PreferTheBackendOnceBeforeEachCall) {
    const std::size_t before = mock::preferences().size();
    mock::widest(0);
    EXPECT_EQ(mock::preferences(), std::vector(before + 2, AF_BACKEND_OPENCL));
}

TEST(Stubs, PassArgumentsAndResultsIntact) {
    constexpr long high = 1L << 40U;
    // The first call also looks the function up.
    for (int call = 0; call < 2; ++call) {
        EXPECT_THAT(mock::integers(high, -high, 3, 4, 5, 6, 7, 8, 9, 10),
                    ElementsAre(high, -high, 3, 4, 5, 6, 7, 8, 9, 10));
        EXPECT_THAT(mock::reals(.1, .2, .3, .4, .5, .6, .7, .8, .9, 1.1),
                    ElementsAre(.1, .2, .3, .4, .5, .6, .7, .8, .9, 1.1));
        EXPECT_EQ(mock::widest(1.0L / 3), 1.0L / 3);
        EXPECT_EQ(mock::pair({.1, .2}), std::complex(.1, .2));
        EXPECT_THAT(mock::variadic(3, .1, .2, .3), ElementsAre(.1, .2, .3));
    }
}

TEST(Stubs, LetAnExceptionThrough) {
    EXPECT_THAT([] { mock::throws(7); }, testing::Throws<int>(7));
}

}  // namespace
