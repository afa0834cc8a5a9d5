#include <gtest/gtest.h>

#include "support/backends.hpp"

int main(int argc, char** argv) {
    kiln::test::useOwnBuild();

    // A plain fork would leave the child with a GPU context and a thread pool that no longer work.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
