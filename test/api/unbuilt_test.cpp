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
    EXPECT_TRUE(refuses("inverse", [&] { af::inverse(in); }));
    EXPECT_TRUE(refuses("det", [&] { af::det<af::cfloat>(in); }));
    EXPECT_TRUE(refuses("convolve2", [&] { af::convolve2(in, in); }));
    EXPECT_TRUE(refuses("fftR2C", [&] { af::fftR2C<3>(in); }));
    EXPECT_TRUE(refuses("sparse", [&] { af::sparse(in); }));
    EXPECT_TRUE(refuses("convolve2GradientNN",
                        [&] { af::convolve2GradientNN(in, in, in, in, 1, 0, 1, AF_CONV_GRADIENT_DATA); }));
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
    EXPECT_TRUE(refused("af_lu", af_lu(&out, &out, &out, in)));
    EXPECT_TRUE(refused("af_ifft", af_ifft(&out, in, 1, 0)));
    EXPECT_TRUE(refused("af_sparse_to_dense", af_sparse_to_dense(&out, in)));
    EXPECT_TRUE(refused("af_convolve2_gradient_nn",
                        af_convolve2_gradient_nn(&out, in, in, in, in, 0, nullptr, 0, nullptr, 0, nullptr,
                                                 AF_CONV_GRADIENT_DATA)));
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
