#include <algorithm>
#include <cmath>

#include "image/filter_models.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;
using model::mirrored;

constexpr std::array orderedTypes{b8, s8, u8, s16, u16, s32, u32, s64, u64, f16, f32, f64};

/// Odd and even counts, on each side of the 64 elements up to which a GPU keeps a window in registers.
const std::vector<dim4> windowOfEachKind{{3, 3}, {5, 3}, {2, 2}, {9, 9}, {7, 10}};

long double medianOf(std::vector<long double>& values, af::dtype type) {
    const auto nans =
        std::partition(values.begin(), values.end(), [](long double x) { return !std::isnan(x); });
    std::sort(values.data(), std::to_address(nans));
    const long double low = values[(values.size() - 1) / 2], high = values[values.size() / 2];
    if (isFloating(type)) return (low + high) / 2;
    // The sum of two 64-bit integers may not be exact, but their distance is.
    const long double step = std::floor((high - low) / 2);
    return low + high >= 0 ? low + step : high - step;
}

Host medians(const Host& in, const dim4& window, af::borderType border) {
    const dim_t rows = in.dims()[0], columns = in.dims()[1], length = window[0], width = window[1];
    std::vector<long double> values(length * width);
    return Host::generate(in.type(), in.dims(), [&](dim_t i) {
        const auto [row, column, z, w] = in.coordinatesOf(i);
        for (dim_t k = 0; k < length * width; ++k) {
            const dim_t x = row - length / 2 + k % length, y = column - width / 2 + k / length;
            const bool isZero = border == AF_PAD_ZERO && (x < 0 || x >= rows || y < 0 || y >= columns);
            values[k] = isZero ? 0 : in(mirrored(x, rows), mirrored(y, columns), z, w).real();
        }
        return medianOf(values, in.type());
    });
}

/// By medfilt1 if the window is a column.
void expectMedians(const Host& values, const dim4& window, View view = View::dense) {
    const Operand in = makeOperand(values, view);
    const Tolerance ofMean{.ulps = window.elements() % 2 == 0 ? 1.0 : 0.0};
    for (const af::borderType border : {AF_PAD_ZERO, AF_PAD_SYM}) {
        const array out = window[1] == 1 ? af::medfilt1(in.array, window[0], border)
                                         : af::medfilt2(in.array, window[0], window[1], border);
        EXPECT_TRUE(matches(out, medians(in.host, window, border), ofMean))
            << "window " << window << ", border " << border;
    }
}

Host samples(af::dtype type, const dim4& dims) { return Host::random(type, dims, 1, -100, 100); }

Host drawnFrom(const std::vector<long double>& choices, af::dtype type, const dim4& dims) {
    return model::map(type, Host::randomWhole(s32, dims, 2, 0, std::ssize(choices) - 1),
                      [&](Number choice) { return choices[static_cast<std::size_t>(choice.real())]; });
}

KILN_SUITE(MedfiltOnTarget, everyTarget());

TEST_P(MedfiltOnTarget, MatchesTheDefinition) {
    for (const af::dtype type : {u8, s16, f32, f64}) {
        for (const dim4& window : std::vector<dim4>{{3, 3}, {4, 3}})
            expectMedians(samples(type, {141, 4}), window);
    }
}

KILN_SUITE_OVER(MedfiltOfType, everyBackend(), orderedTypes);

TEST_P(MedfiltOfType, MatchesTheDefinition) {
    for (const dim4& window : windowOfEachKind) expectMedians(samples(subject(), {13, 9}), window);
}

TEST_P(MedfiltOfType, KeepsEveryBitOfExtremeValues) {
    const long double low = lowestOf(subject()), high = subject() == b8 ? 1 : highestOf(subject());
    for (const std::vector<long double>& choices :
         {std::vector{high, high - 1}, {low, low + 1}, {low, low + 1, high - 1, high}}) {
        for (const dim4& window : windowOfEachKind)
            expectMedians(drawnFrom(choices, subject(), {7, 6}), window);
    }
}

KILN_SUITE(Medfilt, everyBackend());

TEST_P(Medfilt, PlacesItsWindowAndTruncatesTowardsZero) {
    const array in{-9, 2, 7, 4};
    EXPECT_TRUE(matches(af::medfilt1(in), Host::column(s32, {0, 2, 4, 4})));
    EXPECT_TRUE(matches(af::medfilt1(in, 3, AF_PAD_SYM), Host::column(s32, {2, 2, 4, 7})));
    EXPECT_TRUE(matches(af::medfilt1(in, 2), Host::column(s32, {-4, -3, 4, 5})));
}

TEST_P(Medfilt, TakesAnyWindow) {
    for (const dim4& window :
         std::vector<dim4>{{1, 2}, {1, 5}, {3, 5}, {4, 3}, {4, 4}, {5, 5}, {6, 8}, {7, 7}, {8, 8}, {9, 9}}) {
        expectMedians(samples(f32, {35, 11}), window);
    }
    for (const dim_t length : {1, 2, 3, 4, 5, 16, 63, 64, 65, 101}) {
        expectMedians(samples(f32, {130, 2}), length);
    }
}

TEST_P(Medfilt, SlidesLongWindows) {
    expectMedians(samples(f32, {700, 2}), 129);
    expectMedians(drawnFrom({NAN, -1, 0, 2}, f64, {150, 3, 2}), {128, 2});
    expectMedians(samples(u8, {3, 300}), {2, 131});
}

TEST_P(Medfilt, TakesAnyExtent) {
    for (const dim_t extent : edgeSizes(2, 257)) {
        expectMedians(samples(f32, extent), 5);
        expectMedians(samples(f32, {extent, 2}), {3, 3});
        expectMedians(samples(f32, {2, extent}), {3, 3});
    }
}

TEST_P(Medfilt, TakesWindowsLargerThanTheSignal) {
    for (const dim_t length : {1, 2, 5}) {
        for (const dim_t window : {7, 12, 101}) expectMedians(samples(f32, length), window);
        for (const dim4& window : windowOfEachKind) expectMedians(samples(f32, {length, 3}), window);
    }
}

TEST_P(Medfilt, ReadsBatchesOfViews) {
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        for (const dim4& window : std::vector<dim4>{5, {3, 3}, {9, 7}}) {
            expectMedians(samples(f32, {6, 5, 2, 2}), window, view);
        }
    }
}

TEST_P(Medfilt, CountsNaNAsTheLargestValue) {
    for (const af::dtype type : realTypes) {
        const Host in = drawnFrom({NAN, -NAN, NAN, INFINITY, -INFINITY, -1, 2}, type, {12, 9});
        for (const dim4& window : windowOfEachKind) expectMedians(in, window);
    }
}

TEST_P(Medfilt, FiltersAColumnInOneDimension) {
    const Host column = samples(f32, 20), matrix = samples(f32, {6, 7});
    EXPECT_TRUE(matches(af::medfilt2(column.upload(), 5, 5), medians(column, 5, AF_PAD_ZERO)));
    EXPECT_TRUE(matches(af::medfilt(column.upload()), medians(column, 3, AF_PAD_ZERO)));
    EXPECT_TRUE(matches(af::medfilt(matrix.upload(), 5, 3, AF_PAD_SYM), medians(matrix, {5, 3}, AF_PAD_SYM)));
}

TEST_P(Medfilt, TakesEmptyInputAndRefusesBadArguments) {
    const array in = af::constant(1, 4, 4);
    EXPECT_TRUE(af::medfilt1(array()).isempty());
    EXPECT_TRUE(af::medfilt2(array()).isempty());
    EXPECT_TRUE(throws(AF_ERR_ARG, {"medfilt1", "window is 0"}, [&] { af::medfilt1(in, 0); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"medfilt2", "window is -3x3"}, [&] { af::medfilt2(in, -3, 3); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"medfilt", "edge_pad"}, [&] { af::medfilt(in, 3, 3, AF_PAD_PERIODIC); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"medfilt", "c32"}, [&] { af::medfilt(in.as(c32)); }));
}

}  // namespace
}  // namespace kiln::test
