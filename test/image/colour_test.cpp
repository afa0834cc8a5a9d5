#include "core/meter.hpp"

namespace kiln::test {
namespace {

using af::array;
using Pixels = std::vector<std::array<double, 3>>;

Host imageOf(const Pixels& pixels, af::dtype type = f32) {
    const auto count = std::ssize(pixels);
    return Host::generate(type, {count, 1, 3}, [&](dim_t i) { return pixels[i % count][i / count]; });
}

constexpr Tolerance close{.ulps = 4, .absolute = 1e-6};

KILN_SUITE(Colour, everyBackend());

TEST_P(Colour, GreyIsAWeightedSum) {
    const Host rgb = imageOf({{255, 0, 0}, {0, 100, 0}, {10, 10, 10}}, u8);
    EXPECT_TRUE(matches(af::rgb2gray(rgb.upload()), Host::column(f32, {54.213, 71.52, 10}), close));
    EXPECT_TRUE(matches(af::rgb2gray(rgb.upload().as(f64), 1, 2, 4), Host::column(f64, {255, 200, 70})));
}

TEST_P(Colour, GreyGoesToEachChannelByItsOwnFactor) {
    const array gray = Host::column(u8, {1, 10}).upload();
    EXPECT_TRUE(matches(af::gray2rgb(gray), imageOf({{1, 1, 1}, {10, 10, 10}}, u8)));
    EXPECT_TRUE(matches(af::gray2rgb(gray, 2, 3, 0.5), imageOf({{2, 3, 0.5}, {20, 30, 5}})));
}

TEST_P(Colour, HueGoesRoundTheWheel) {
    const Host rgb = imageOf({{1, 0, 0},
                              {1, 1, 0},
                              {0, 0.5, 0},
                              {0, 1, 1},
                              {0.5, 0.5, 1},
                              {1, 0, 1},
                              {1, 0, 0.5},
                              {0.3, 0.3, 0.3},
                              {0, 0, 0}});
    const Host hsv = imageOf({{0, 1, 1},
                              {1. / 6, 1, 1},
                              {2. / 6, 1, 0.5},
                              {0.5, 1, 1},
                              {4. / 6, 0.5, 1},
                              {5. / 6, 1, 1},
                              {11. / 12, 1, 1},
                              {0, 0, 0.3},
                              {0, 0, 0}});
    EXPECT_TRUE(matches(af::rgb2hsv(rgb.upload()), hsv, close));
    EXPECT_TRUE(matches(af::hsv2rgb(hsv.upload()), rgb, close));
    EXPECT_TRUE(
        matches(af::hsv2rgb(imageOf({{1, 1, 1}, {-0.5, 1, 1}}).upload()), imageOf({{1, 0, 0}, {0, 1, 1}})));
}

TEST_P(Colour, YCbCrHasTheLevelsOfColourBars) {
    const array bars = imageOf({{1, 1, 1}, {0, 0, 0}, {1, 0, 0}, {0, 0, 1}}).upload();
    const auto expectLevels = [&](af::YCCStd standard, std::array<double, 3> red,
                                  std::array<double, 3> blue) {
        EXPECT_TRUE(matches(af::rgb2ycbcr(bars, standard),
                            imageOf({{235, 128, 128}, {16, 128, 128}, red, blue}), {.absolute = 0.5}));
    };
    expectLevels(AF_YCC_601, {81, 90, 240}, {41, 240, 110});
    expectLevels(AF_YCC_709, {63, 102, 240}, {32, 240, 118});
    expectLevels(AF_YCC_2020, {74, 97, 240}, {29, 240, 119});
}

TEST_P(Colour, ABatchComesBackFromEachSpaceAndEachWayIsOneKernel) {
    const auto [host, rgb] = makeOperand(Host::random(f64, {67, 65, 3, 2}, 1, 0, 1), View::offset);
    const Meter meter;
    const array hsv = af::rgb2hsv(rgb * 1);
    const array coded = af::rgb2ycbcr(af::hsv2rgb(hsv), AF_YCC_709);
    const array back = af::ycbcr2rgb(coded, AF_YCC_709);
    EXPECT_EQ(meter.launches(), 4U);
    EXPECT_TRUE(matches(back, host, {.absolute = 1e-13}));
    EXPECT_TRUE(matches(af::colorSpace(hsv, AF_YCbCr, AF_HSV), af::rgb2ycbcr(rgb), {.absolute = 1e-11}));
    EXPECT_TRUE(matches(af::colorSpace(rgb, AF_GRAY, AF_RGB), af::rgb2gray(rgb), {.absolute = 1e-7}));
}

TEST_P(Colour, RefusesBadArguments) {
    const array rgb = af::constant(1, 4, 4, 3);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"rgb2gray", "4x4x4", "3 channels"},
                       [] { af::rgb2gray(af::constant(1, 4, 4, 4)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"gray2rgb", "1 channel"}, [&] { af::gray2rgb(rgb); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"rgb2hsv", "u8"}, [&] { af::rgb2hsv(rgb.as(u8)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"ycbcr2rgb", "standard"}, [&] { af::ycbcr2rgb(rgb, af::YCCStd{}); }));
    EXPECT_TRUE(af::hsv2rgb(array()).isempty());
}

}  // namespace
}  // namespace kiln::test
