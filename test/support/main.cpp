#include <gtest/gtest.h>

#include <cstdlib>

#include "support/backends.hpp"

int main(int argc, char** argv) {
    const std::filesystem::path build = kiln::test::buildDirectory();
    setenv("KILN_BACKEND_PATH", (build / "lib" / "oracle").c_str(), 1);
    setenv("KILN_KERNEL_CACHE", (build / "kernel-cache").c_str(), 0);

    // A plain fork would leave the child with a GPU context and a thread pool that no longer work.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
