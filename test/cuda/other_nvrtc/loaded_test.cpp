#include <dlfcn.h>
#include <gtest/gtest.h>
#include <nvrtc.h>

#include <filesystem>

TEST(OtherNvrtc, IsTheOneThatCompiles) {
    Dl_info library{};
    ASSERT_NE(dladdr(reinterpret_cast<const void*>(&nvrtcCompileProgram), &library), 0);
    EXPECT_TRUE(std::filesystem::equivalent(library.dli_fname, KILN_NVRTC)) << library.dli_fname;
}
