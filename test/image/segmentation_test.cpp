#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <queue>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;
using af::seq;
using af::span;

Host drawn(af::dtype type, const dim4& dims, const std::function<double(dim_t, dim_t)>& valueAt) {
    return Host::generate(type, dims, [&](dim_t i) { return valueAt(i % dims[0], i / dims[0] % dims[1]); });
}

Host speckles(const dim4& dims, double density) {
    return model::map(b8, Host::random(f64, dims, 1, 0, 1), [&](Number x) { return x.real() < density; });
}

/// By a breadth-first search from each pixel that has no label yet.
Host labelled(const Host& in, af::connectivity connectivity, af::dtype type = u32) {
    const dim4& dims = in.dims();
    Host labels(type, dims);
    const auto isNew = [&](dim_t i) { return in[i] != Number() && labels[i] == Number(); };
    for (dim_t first = 0, count = 0; first < in.elements(); ++first) {
        if (first % (dims[0] * dims[1]) == 0) count = 0;
        if (!isNew(first)) continue;
        labels.set(first, ++count);
        for (std::queue<dim_t> open({first}); !open.empty(); open.pop()) {
            const auto [row, column, z, w] = in.coordinatesOf(open.front());
            for (int k = 0; k < 9; ++k) {
                const dim_t x = row + k % 3 - 1, y = column + k / 3 - 1;
                if (x < 0 || x >= dims[0] || y < 0 || y >= dims[1]) continue;
                const dim_t next = in.indexOf({x, y, z, w});
                if (!isNew(next) || (connectivity == AF_CONNECTIVITY_4 && k % 2 == 0)) continue;
                labels.set(next, count);
                open.push(next);
            }
        }
    }
    return labels;
}

void expectLabels(const Host& values, View view = View::dense) {
    const Operand in = makeOperand(values, view);
    for (const af::connectivity connectivity : {AF_CONNECTIVITY_4, AF_CONNECTIVITY_8}) {
        EXPECT_TRUE(matches(af::regions(in.array, connectivity, u32), labelled(in.host, connectivity)))
            << connectivity << " neighbours in " << values.dims();
    }
}

/// One path, a pixel wide, along every second row.
Host serpentine(dim_t side) {
    return drawn(b8, {side, side},
                 [&](dim_t x, dim_t y) { return x % 2 == 0 || y == (x % 4 == 1 ? side - 1 : 0); });
}

/// One path, a pixel wide: every second ring, cut below its first corner and joined to the next one there.
Host spiral(dim_t side) {
    return drawn(b8, {side, side}, [&](dim_t x, dim_t y) {
        const dim_t ring = std::min({x, y, side - 1 - x, side - 1 - y});
        return (ring % 2 == 0) != (y == ring && x == ring + 1);
    });
}

KILN_SUITE(Regions, everyBackend());

TEST_P(Regions, NumbersInTheOrderOfMemory) {
    const array in = Host(b8, {3, 3}, {1, 0, 1, 0, 1, 0, 0, 1, 1}).upload();
    EXPECT_TRUE(matches(af::regions(in), Host(f32, {3, 3}, {1, 0, 2, 0, 3, 0, 0, 3, 3})));
    EXPECT_TRUE(
        matches(af::regions(in, AF_CONNECTIVITY_8, s16), Host(s16, {3, 3}, {1, 0, 1, 0, 1, 0, 0, 1, 1})));
}

TEST_P(Regions, AgreesWithASearchAtAnyDensityAndShape) {
    for (const double density : {0.0, 0.1, 0.41, 0.6, 0.9, 1.0}) expectLabels(speckles({67, 53}, density));
    for (const dim4& dims : std::vector<dim4>{{1, 1}, {40, 1}, {1, 40}, {2, 31}, {31, 2}})
        expectLabels(speckles(dims, 0.6));
}

TEST_P(Regions, LabelsEachPlaneOfAnyViewAndType) {
    for (const View view : allViews) expectLabels(speckles({9, 7, 2, 3}, 0.55), view);
    expectLabels(Host::randomWhole(f32, {9, 7}, 1, -1, 1));
    expectLabels(Host(b8, {2, 2}, {2, 4, 0, 8}));
}

TEST_P(Regions, FollowsALongPathInFewLaunches) {
    for (const Host& path : {spiral(201), serpentine(201), model::transpose(serpentine(201))}) {
        const array in = path.upload();
        const auto before = kiln::counters().launches;
        EXPECT_TRUE(matches(af::regions(in, AF_CONNECTIVITY_4, u8), model::convert(u8, path)));
        EXPECT_LT(kiln::counters().launches - before, 80);
    }
}

TEST_P(Regions, TakesEmptyInputAndRefusesBadArguments) {
    const array board = drawn(b8, {24, 24}, [](dim_t x, dim_t y) { return (x + y) % 2; }).upload();
    EXPECT_TRUE(af::regions(array()).isempty());
    EXPECT_TRUE(
        throws(AF_ERR_TYPE, {"regions", "u8", "288"}, [&] { af::regions(board, AF_CONNECTIVITY_4, u8); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"ty is c32"}, [&] { af::regions(board, AF_CONNECTIVITY_4, c32); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"in is c32"}, [&] { af::regions(board.as(c32)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"connectivity is 6"}, [&] { af::regions(board, af::connectivity(6)); }));
}

KILN_SUITE(ConfidenceCC, everyBackend());

/// Three bands of 10 columns, about 50, 150 and 50 again.
Host bands(af::dtype type) {
    return drawn(type, {12, 30}, [](dim_t x, dim_t y) { return (y / 10 == 1 ? 148 : 48) + (x + 2 * y) % 5; });
}

Host columns(af::dtype type, const std::function<bool(dim_t)>& holds) {
    return drawn(type, {12, 30}, [&](dim_t, dim_t y) { return holds(y) ? 9 : 0; });
}

TEST_P(ConfidenceCC, FillsOnlyWhatIsConnectedToASeed) {
    for (const af::dtype type : {u8, s16, f16, f64}) {
        EXPECT_TRUE(matches(af::confidenceCC(bands(type).upload(), array{0U}, array{0U}, 2, 3, 5, 9),
                            columns(type, [](dim_t y) { return y < 10; })));
    }
}

TEST_P(ConfidenceCC, TakesSeveralSeedsInEachForm) {
    const array in = makeOperand(bands(f32), View::reversed).array;
    const unsigned seeds[] = {3, 11, 4, 29};
    const Host expected = columns(f32, [](dim_t y) { return y / 10 != 1; });
    EXPECT_TRUE(matches(af::confidenceCC(in, array(2, 2, seeds), 1, 3, 2, 9), expected));
    EXPECT_TRUE(matches(af::confidenceCC(in, 2, seeds, seeds + 2, 1, 3, 2, 9), expected));
    EXPECT_TRUE(matches(af::confidenceCC(in, array{3, 11}, array{4.0F, 29.0F}, 1, 3, 2, 9), expected));
}

TEST_P(ConfidenceCC, WidensItsIntervalInEachRound) {
    // Around column 15, n columns of a ramp have a deviation of about n / sqrt(12).
    const array ramp = af::range(dim4(12, 30), 1);
    for (const auto& [rounds, reach] : {std::pair{0, 2}, {1, 4}, {2, 7}, {INT32_MAX, 15}}) {
        EXPECT_TRUE(matches(af::confidenceCC(ramp, array{5U}, array{15U}, 1, 3, rounds, 9),
                            columns(f32, [&, most = reach](dim_t y) { return std::abs(y - 15) <= most; })));
    }
    EXPECT_TRUE(matches(af::confidenceCC(ramp, array{5U}, array{15U}, UINT32_MAX, 1, 0, 9),
                        columns(f32, [](dim_t y) { return y >= 6 && y <= 23; })));
}

TEST_P(ConfidenceCC, FollowsASpiralAndStopsAtWhatIsNotFinite) {
    const Host path = spiral(41);
    EXPECT_TRUE(matches(af::confidenceCC(path.upload(), array{0U}, array{0U}, 0, 1, 3, 1), path));
    array in = bands(f32).upload();
    in(span, 6) = af::NaN;
    in(0, 6) = af::Inf;
    EXPECT_TRUE(matches(af::confidenceCC(in, array{1U}, array{5U}, 2, 3, 5, 9),
                        columns(f32, [](dim_t y) { return y < 6; })));
    EXPECT_TRUE(
        matches(af::confidenceCC(array{4}, array{0U}, array{0U}, 3, 3, 3, 9), Host::column(s32, {9})));
}

TEST_P(ConfidenceCC, RefusesBadArguments) {
    const array in = bands(f32).upload(), one{1U};
    const auto refuses = [](const char* words, const array& image, const array& x, const array& y,
                            int iter = 1) {
        return throws(AF_ERR_ARG, {"confidenceCC", words},
                      [&] { af::confidenceCC(image, x, y, 1, 1, iter, 1); });
    };
    EXPECT_TRUE(refuses("seedx has a seed outside", in, array{12U}, one));
    EXPECT_TRUE(refuses("seedy has a seed outside", in, one, array{-1}));
    EXPECT_TRUE(refuses("seedy has a seed outside", in, one, array{NAN}));
    EXPECT_TRUE(refuses("one length", in, one, array{1U, 2U}));
    EXPECT_TRUE(refuses("one length", in, array(), array()));
    EXPECT_TRUE(refuses("iter is -1", in, one, one, -1));
    EXPECT_TRUE(refuses("one grey image", af::tile(in, 1, 1, 3), one, one));
    EXPECT_TRUE(refuses("empty", array(), one, one));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"2 columns"}, [&] { af::confidenceCC(in, one, 1, 1, 1, 1); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"is null"}, [&] { af::confidenceCC(in, 1, nullptr, nullptr, 1, 1, 1, 1); }));
}

KILN_SUITE(Canny, everyBackend());

/// A disc on black, whose edge is a ramp around a radius of 12.
Host disc(af::dtype type, double brightness) {
    return drawn(type, {41, 45}, [&](dim_t x, dim_t y) {
        return brightness * std::clamp(0.5 + (12 - std::hypot(x - 19.7, y - 23.2)) / 3, 0.0, 1.0);
    });
}

void expectThinClosedCircle(const array& edges) {
    ASSERT_EQ(edges.type(), b8);
    const array radius = af::hypot(af::range(edges.dims(), 0) - 19.7, af::range(edges.dims(), 1) - 23.2);
    EXPECT_LT(af::max<float>(af::abs(radius - 12) * edges), 1);
    EXPECT_EQ(af::max<int>(af::regions(edges, AF_CONNECTIVITY_8)), 1);
    EXPECT_EQ(af::max<int>(af::regions(!edges, AF_CONNECTIVITY_4)), 2);
    EXPECT_LT(af::count<int>(edges), 8 * 12 + 4);
}

TEST_P(Canny, OutlinesADiscOfAnyTypeAndBrightness) {
    for (const auto& [type, brightness] : {std::pair{u8, 200.0}, {u16, 6e4}, {f16, 1.0}, {f64, 1e-3}}) {
        SCOPED_TRACE(nameOf(type));
        const array in = disc(type, brightness).upload();
        expectThinClosedCircle(af::canny(in, AF_CANNY_THRESHOLD_MANUAL, 0.2F, 0.6F));
        expectThinClosedCircle(af::canny(in, AF_CANNY_THRESHOLD_MANUAL, 0.2F, 0.6F, 3, true));
        expectThinClosedCircle(af::canny(in, AF_CANNY_THRESHOLD_AUTO_OTSU, 0.3F, 0));
    }
}

/// Two ramps, centred on columns 10 and 25. The first fades from 200 to 60, and the second is 60 throughout.
array fadingSteps() {
    return drawn(f32, {80, 50},
                 [](dim_t x, dim_t y) {
                     const auto step = [&](dim_t at) {
                         return std::clamp(0.5 + static_cast<double>(y - at) / 2, 0.0, 1.0);
                     };
                     const double height = std::max(200 - 3.0 * static_cast<double>(x), 60.0);
                     return height * (1 - step(10)) + 60 * (step(25) - step(40));
                 })
        .upload();
}

TEST_P(Canny, KeepsAWeakEdgeOnlyIfItJoinsAStrongOne) {
    const array in = fadingSteps();
    const seq rows(8, 70);
    const auto lengthAt = [&](int column, float low, float high) {
        return af::count<int>(af::canny(in, AF_CANNY_THRESHOLD_MANUAL, low, high)(rows, column));
    };
    EXPECT_EQ(lengthAt(10, 0.15F, 0.7F), 63);
    EXPECT_EQ(lengthAt(25, 0.15F, 0.7F), 0);
    EXPECT_EQ(lengthAt(25, 0.15F, 0.2F), 63);
    EXPECT_THAT(lengthAt(10, 0.5F, 0.7F), testing::AllOf(testing::Gt(10), testing::Lt(40)));
}

TEST_P(Canny, MarksASharpStepOnce) {
    const array in = drawn(u8, {20, 20}, [](dim_t, dim_t y) { return y < 10 ? 0 : 128; }).upload();
    const array edges = af::canny(in, AF_CANNY_THRESHOLD_MANUAL, 0.2F, 0.5F)(seq(4, 15), seq(4, 15));
    EXPECT_TRUE(af::allTrue<bool>(af::count(edges, 1) == 1));
}

TEST_P(Canny, FindsOtsusThresholdForEachPlane) {
    array in = af::tile(disc(f32, 200).upload(), 1, 1, 2) + Host::random(f32, {41, 45, 2}, 1, -6, 6).upload();
    in.slice(1) /= 4;
    const array edges = af::canny(in, AF_CANNY_THRESHOLD_AUTO_OTSU, 0.9F, 0);
    for (const int plane : {0, 1}) {
        // Otsu's threshold is the foot of the gap above the noise, so the highest of that may pass.
        const array labels = af::regions(edges.slice(plane), AF_CONNECTIVITY_8);
        EXPECT_LT(af::max<int>(labels), 12);
        expectThinClosedCircle(labels == af::max<float>(labels(20, seq(10, 12))));
    }
}

TEST_P(Canny, ReadsViews) {
    const Host values = disc(f32, 200);
    const array expected = af::canny(values.upload(), AF_CANNY_THRESHOLD_MANUAL, 0.2F, 0.6F);
    for (const View view : {View::stepped, View::transposed}) {
        EXPECT_TRUE(matches(af::canny(makeOperand(values, view).array, AF_CANNY_THRESHOLD_MANUAL, 0.2F, 0.6F),
                            expected));
    }
}

TEST_P(Canny, FindsNoEdgeInBlackOrAroundWhatIsNotFinite) {
    array spoilt = disc(f32, 200).upload();
    spoilt(2, 2) = af::NaN;
    spoilt(38, 42) = af::Inf;
    for (const af::cannyThreshold kind : {AF_CANNY_THRESHOLD_MANUAL, AF_CANNY_THRESHOLD_AUTO_OTSU}) {
        EXPECT_TRUE(matches(af::canny(af::constant(0, 5, 5), kind, 0, 0), Host(b8, {5, 5})));
        expectThinClosedCircle(af::canny(spoilt, kind, 0.2F, 0.6F));
    }
}

TEST_P(Canny, TakesEmptyInputAndRefusesBadArguments) {
    const array in = af::constant(1, 6, 6);
    constexpr af::cannyThreshold manual = AF_CANNY_THRESHOLD_MANUAL;
    EXPECT_TRUE(af::canny(array(), manual, 0, 1).isempty());
    EXPECT_TRUE(
        throws(AF_ERR_SIZE, {"canny", "4x6", "5x5"}, [&] { af::canny(in.rows(0, 3), manual, 0, 1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sobel_window is 5"}, [&] { af::canny(in, manual, 0, 1, 5); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"high_threshold_ratio"}, [&] { af::canny(in, manual, 0, NAN); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"c32"}, [&] { af::canny(in.as(c32), manual, 0, 1); }));
}

}  // namespace
}  // namespace kiln::test
