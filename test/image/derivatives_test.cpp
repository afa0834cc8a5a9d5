#include "image/filter_models.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

KILN_SUITE(Derivatives, everyBackend());

TEST_P(Derivatives, SobelOfARampIsEightTimesItsSlope) {
    const array ramp = 3 * af::range(dim4(7, 6), 0) - 4 * af::range(dim4(7, 6), 1);
    const auto inside = [](const array& image) { return array(image(af::seq(1, 5), af::seq(1, 4))); };
    array dx;
    array dy;
    af::sobel(dx, dy, ramp);
    EXPECT_TRUE(matches(inside(dx), af::constant(24, 5, 4)));
    EXPECT_TRUE(matches(inside(dy), af::constant(-32, 5, 4)));
    EXPECT_TRUE(matches(inside(af::sobel(ramp)), af::constant(40, 5, 4)));
    EXPECT_TRUE(matches(inside(af::sobel(ramp, 3, true)), af::constant(56, 5, 4)));
}

TEST_P(Derivatives, SobelWidensWhatCouldNotHoldIt) {
    for (const auto& [type, result] :
         {std::pair{b8, s32}, {u8, s32}, {u16, s32}, {u64, s64}, {f16, f32}, {f64, f64}}) {
        const Host in = Host::randomWhole(type, {9, 8, 2}, 1, 0, type == b8 ? 1 : 255);
        array dx;
        array dy;
        af::sobel(dx, dy, in.upload());
        EXPECT_TRUE(matches(dx, model::sobel(result, in, 0)));
        EXPECT_TRUE(matches(dy, model::sobel(result, in, 1)));
    }
    const Host step(u16, {3}, {0, 0, 65535});
    EXPECT_TRUE(matches(af::sobel(step.upload()), Host(f32, {3}, {0, 4 * 65535, 0}), {.ulps = 2}));
}

TEST_P(Derivatives, TheGradientIsCentralInsideAndOneSidedAtTheEdges) {
    for (const af::dtype type : {f32, c64}) {
        const array squares = Host(type, {4, 2}, {0, 1, 4, 9, 1, 3, 7, 13}).upload();
        array down;
        array across;
        af::grad(down, across, squares);
        EXPECT_TRUE(matches(down, Host(type, {4, 2}, {1, 2, 4, 5, 2, 3, 5, 6})));
        EXPECT_TRUE(matches(across, Host(type, {4, 2}, {1, 2, 3, 4, 1, 2, 3, 4})));
        af::grad(down, across, squares.row(1));
        EXPECT_TRUE(matches(down, Host(type, {1, 2})));
    }
}

TEST_P(Derivatives, AGaussianKernelIsANormalisedBell) {
    const auto bell = [](dim_t rows, dim_t columns, long double down, long double across) {
        const auto height = [=](dim_t i) {
            const long double x = (i % rows - (rows - 1) / 2.0L) / down;
            const dim_t column = i / rows;
            const long double y = (column - (columns - 1) / 2.0L) / across;
            return std::exp(-(x * x + y * y) / 2);
        };
        long double total = 0;
        for (dim_t i = 0; i < rows * columns; ++i) total += height(i);
        return Host::generate(f32, {rows, columns}, [&](dim_t i) { return height(i) / total; });
    };
    EXPECT_TRUE(matches(af::gaussianKernel(5, 4, 1.5, 0.7), bell(5, 4, 1.5, 0.7L), {.ulps = 4}));
    EXPECT_TRUE(matches(af::gaussianKernel(6, 1), bell(6, 1, 1.5, 1), {.ulps = 4}));
    EXPECT_TRUE(matches(af::gaussianKernel(4, 1, 1e-200), Host::column(f32, {0, 0.5, 0.5, 0})));
}

TEST_P(Derivatives, RefuseBadArguments) {
    const array in = af::constant(1, 4, 4);
    array dx;
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sobel", "ker_size", "5"}, [&] { af::sobel(in, 5); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"sobel", "img", "c32"}, [&] { af::sobel(af::complex(in)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"grad", "in"}, [&] { af::grad(dx, dx, array()); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"gaussianKernel", "cols", "-3"}, [] { af::gaussianKernel(3, -3); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"gaussianKernel", "sigma_r"}, [] { af::gaussianKernel(3, 3, NAN); }));
}

}  // namespace
}  // namespace kiln::test
