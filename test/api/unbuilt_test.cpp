// The families that are declared but not built.
#include "support/support.hpp"

namespace kiln::test {
namespace {

testing::AssertionResult refuses(const std::string& name, const std::function<void()>& call) {
    return throws(AF_ERR_NOT_SUPPORTED, {name + ": not supported"}, call);
}

testing::AssertionResult refused(const std::string& name, af_err returned) {
    return failed(AF_ERR_NOT_SUPPORTED, {name + ": not supported"}, returned);
}

TEST(Unbuilt, EachFamilyThrowsUnderTheFunctionsName) {
    const af::array in;
    EXPECT_TRUE(refuses("rotate", [&] { af::rotate(in, 1); }));
    EXPECT_TRUE(refuses("harris", [&] { af::harris(in); }));
    EXPECT_TRUE(refuses("features", [&] { const af::features points; }));
    EXPECT_TRUE(refuses("Window", [&] { const af::Window window(4, 3); }));
    EXPECT_TRUE(refuses("exampleFunction", [&] { af::exampleFunction(in, AF_ID); }));
}

TEST(Unbuilt, EachFamilyFailsInCAndLeavesItsOutputs) {
    const af::array empty;
    af_array in = empty.get();
    void* out = &in;
    EXPECT_TRUE(refused("af_gradient", af_gradient(&out, &out, in)));
    EXPECT_TRUE(refused("af_dog", af_dog(&out, in, 1, 2)));
    EXPECT_TRUE(refused("af_create_features", af_create_features(&out, 1)));
    EXPECT_TRUE(refused("af_create_window", af_create_window(&out, 4, 3, "")));
    EXPECT_TRUE(refused("af_example_function", af_example_function(&out, in, AF_ID)));
    EXPECT_EQ(out, &in);
}

TEST(Unbuilt, ImageFilesAreSaidToBeUnavailable) {
    bool available = true;
    EXPECT_EQ(af_is_image_io_available(&available), AF_SUCCESS);
    EXPECT_FALSE(available);
    EXPECT_FALSE(af::isImageIOAvailable());
}

}  // namespace
}  // namespace kiln::test
