#include <cmath>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;

KILN_SUITE(Histogram, everyBackend());

TEST_P(Histogram, CountsEachPlaneOfAnyTypeAndLayout) {
    const auto expectCounts = [](af::dtype type, View view) {
        const auto [host, in] = makeOperand(Host::randomWhole(type, {67, 65, 2, 2}, 1, 0, 99), view);
        Host expected(u32, {10, 1, 2, 2});
        for (dim_t i = 0; i < host.elements(); ++i) {
            const dim_t bin = std::clamp<dim_t>((std::lround(host[i].real()) - 10) / 8, 0, 9);
            const dim_t place = bin + i / (dim_t{67} * 65) * 10;
            expected.set(place, expected[place] + 1.0L);
        }
        EXPECT_TRUE(matches(af::histogram(in, 10, 10, 90), expected)) << nameOf(type) << ' ' << nameOf(view);
    };
    for (const af::dtype type : {u8, s16, u64, f16, f64}) expectCounts(type, View::dense);
    for (const View view : allViews) expectCounts(f32, view);
}

TEST_P(Histogram, GivesEachByteItsOwnBin) {
    const array bytes = af::range(af::dim4(256), 0, u8);
    EXPECT_TRUE(matches(af::histogram(bytes, 256), af::constant(1, 256, u32)));
    EXPECT_TRUE(matches(af::histogram(bytes, 256, 0, 256), af::constant(1, 256, u32)));
}

TEST_P(Histogram, SkipsNanAndPutsInfinitiesAtTheEnds) {
    const array in = Host::column(f32, {NAN, -INFINITY, 0, 1, 2, 3, INFINITY, NAN}).upload();
    EXPECT_TRUE(matches(af::histogram(in, 3), Host::column(u32, {2, 1, 3})));
    EXPECT_TRUE(matches(af::histogram(af::constant(NAN, 3), 2), Host::column(u32, {0, 0})));
    EXPECT_TRUE(matches(af::histogram(af::constant(7, 3), 2), Host::column(u32, {3, 0})));
}

TEST_P(Histogram, TellsApartWhatSinglePrecisionCannot) {
    const array large = Host::column(s32, {2'000'000'000, 2'000'000'001, 2'000'000'003}).upload();
    EXPECT_TRUE(matches(af::histogram(large, 4, 2e9, 2e9 + 4), Host::column(u32, {1, 1, 0, 1})));
    const array wide = Host::column(f32, {-3e38, -1e38, 1e38, 3e38}).upload();
    EXPECT_TRUE(matches(af::histogram(wide, 4), Host::column(u32, {1, 1, 1, 1})));
}

TEST_P(Histogram, EqualisingSpreadsTheLevelsEvenly) {
    const array in = Host(u8, {3, 2}, {0, 3, 3, 4, 4, 5}).upload();
    const array counts = af::histogram(in, 11, 0, 11);
    EXPECT_TRUE(matches(af::histEqual(in, counts), Host(u8, {3, 2}, {0, 4, 4, 8, 8, 10})));
    const array odd = Host::column(f32, {-5, 3.5, 1e9}).upload();
    EXPECT_TRUE(matches(af::histEqual(odd, counts), Host::column(f32, {0, 4, 10})));
    const array black = af::constant(0, 2, 2);
    EXPECT_TRUE(matches(af::histEqual(black, af::histogram(black, 4, 0, 4)), black));
}

TEST_P(Histogram, RefusesBadArguments) {
    const array in = af::constant(1, 4, 4);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"histogram", "nbins"}, [&] { af::histogram(in, 0); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"histogram", "maxval", "inf"}, [&] { af::histogram(in, 4, 0, INFINITY); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"histogram", "c32"}, [&] { af::histogram(af::complex(in), 4); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"histogram", "u32"},
                       [] { af::histogram(af::constant(0, 65536, 65536), 4, 0, 1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"histEqual", "hist"}, [&] { af::histEqual(in, in); }));
    EXPECT_TRUE(af::histogram(array(), 4).isempty());
}

}  // namespace
}  // namespace kiln::test
