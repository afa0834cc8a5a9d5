#include "image/filter_models.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

Host filled(const dim4& dims) {
    return Host::generate(f32, dims, [](dim_t) { return 1; });
}

void expectExtremes(const Host& in, const Host& mask, const array& given) {
    SCOPED_TRACE(describe(in.type(), in.dims()) + " under " + describe(mask.type(), mask.dims()));
    const bool isVolume = mask.dims()[2] > 1;
    EXPECT_TRUE(
        matches((isVolume ? af::dilate3 : af::dilate)(in.upload(), given), model::extremes(in, mask, true)));
    EXPECT_TRUE(
        matches((isVolume ? af::erode3 : af::erode)(in.upload(), given), model::extremes(in, mask, false)));
}

void expectExtremes(const Host& in, const Host& mask) { expectExtremes(in, mask, mask.upload()); }

KILN_SUITE(Morphology, everyBackend());

TEST_P(Morphology, ADotGrowsIntoASquareAndShrinksBack) {
    const auto square = [](dim_t reach) {
        return Host::generate(b8, {11, 9}, [=](dim_t i) {
            return std::abs(i % 11 - 6) <= reach && std::abs(i / 11 - 4) <= reach ? 1 : 0;
        });
    };
    const array mask = af::constant(1, 5, 5);
    EXPECT_TRUE(matches(af::dilate(square(0).upload(), mask), square(2)));
    EXPECT_TRUE(matches(af::erode(square(2).upload(), mask), square(0)));
}

TEST_P(Morphology, MatchesTheDefinitionUnderAnyMask) {
    const Host in = Host::random(f32, {13, 11, 4, 2}, 1, -9, -1);
    for (const dim4& dims :
         {dim4(1), dim4(2, 3), dim4(3), dim4(5, 5), dim4(6, 7), dim4(29, 2), dim4(3, 3, 3), dim4(4, 3, 5)})
        expectExtremes(in, Host::randomWhole(s32, dims, 2, -1, 2));
}

TEST_P(Morphology, MatchesTheDefinitionUnderABox) {
    const Host in = Host::random(f32, {17, 9, 3}, 3);
    for (const dim4& dims : {dim4(3, 3), dim4(4, 2), dim4(9, 10), dim4(40), dim4(4, 4, 4)})
        expectExtremes(in, filled(dims), af::constant(0.5, dims));
    expectExtremes(Host::random(f32, {700}, 4), filled({521}), af::constant(1, 521));
}

TEST_P(Morphology, KeepsEveryRealType) {
    const Host mask(f32, {3, 2}, {1, 0, 0, 0, 0, 0});
    for (const af::dtype type : {b8, s8, u8, u16, s32, u64, f16, f64}) {
        expectExtremes(Host::random(type, {7, 6}, 5, 0, 100), mask);
        expectExtremes(Host::random(type, {7, 6}, 5, 0, 100), Host::randomWhole(u8, {7, 5}, 6, 0, 1));
    }
}

TEST_P(Morphology, SkipsNan) {
    const Host in =
        Host::generate(f32, {9, 9}, [](dim_t i) { return i % 9 < 4 || i % 5 == 0 ? NAN : i * 1.0F; });
    expectExtremes(in, filled({3, 3}));
    expectExtremes(in, filled({3, 3}), af::constant(1, 3, 3));
    expectExtremes(in, filled({5, 7}));
    expectExtremes(in, filled({5, 7}), af::constant(1, 5, 7));
}

TEST_P(Morphology, MinAndMaxFiltersAreBoxes) {
    const Host in = Host::random(f32, {12, 10, 2}, 7);
    EXPECT_TRUE(matches(af::minfilt(in.upload(), 2, 5), model::extremes(in, filled({2, 5}), false)));
    EXPECT_TRUE(
        matches(af::maxfilt(in.upload(), 7, 7, AF_PAD_SYM), model::extremes(in, filled({7, 7}), true)));
    const dim_t absurd = dim_t{1} << 62;
    EXPECT_TRUE(
        matches(af::maxfilt(in.upload(), absurd, absurd), model::extremes(in, filled({25, 21}), true)));
}

TEST_P(Morphology, RefusesBadArguments) {
    const array in = af::constant(1, 4, 4);
    EXPECT_TRUE(
        throws(AF_ERR_SIZE, {"dilate", "mask", "3x3x3"}, [&] { af::dilate(in, af::constant(1, 3, 3, 3)); }));
    EXPECT_TRUE(
        throws(AF_ERR_SIZE, {"erode3", "mask", "3x3"}, [&] { af::erode3(in, af::constant(1, 3, 3)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"erode", "mask"}, [&] { af::erode(in, array()); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"erode", "in", "c32"}, [&] { af::erode(af::complex(in), in); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"minfilt", "window", "0x3"}, [&] { af::minfilt(in, 0, 3); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"maxfilt", "edge_pad"}, [&] { af::maxfilt(in, 3, 3, AF_PAD_PERIODIC); }));
    EXPECT_TRUE(af::dilate(array(), in).isempty());
}

}  // namespace
}  // namespace kiln::test
