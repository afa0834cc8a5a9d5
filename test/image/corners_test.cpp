// Features, and the detectors that find corners.
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "image/corner_scenes.hpp"

namespace kiln::test::corners {
namespace {

using af::array;
using af::dim4;
using af::features;

/// Scores by row and column.
using Points = std::map<std::pair<int, int>, double>;

Points pointsAt(const array& rows, const array& columns, const array& scores) {
    const auto row = valuesOf(rows), column = valuesOf(columns), score = valuesOf(scores);
    Points points;
    for (std::size_t i = 0; i < row.size(); ++i)
        points[{static_cast<int>(row[i]), static_cast<int>(column[i])}] = score[i];
    return points;
}

Points pointsOf(const features& found) { return pointsAt(found.getY(), found.getX(), found.getScore()); }
Points pointsOfSusan(const features& found) { return pointsAt(found.getX(), found.getY(), found.getScore()); }

void expectPoints(const Points& actual, const Points& expected) {
    EXPECT_FALSE(expected.empty());
    EXPECT_EQ(actual.size(), expected.size());
    for (const auto& [at, score] : expected) {
        ASSERT_TRUE(actual.contains(at)) << "row " << at.first << ", column " << at.second;
        EXPECT_NEAR(actual.at(at), score, 1e-5 * std::abs(score));
    }
}

Points bestOf(Points points, std::size_t count) {
    while (points.size() > count)
        points.erase(std::ranges::min_element(points, {}, &Points::value_type::second));
    return points;
}

/// Those of a positive score, with `before` rows and columns left out at the start and `after` at the end.
Points pointsWithin(const dim4& dims, int before, int after, const Function& score) {
    Points points;
    for (int row = before; row < dims[0] - after; ++row) {
        for (int column = before; column < dims[1] - after; ++column) {
            if (const double value = score(row, column); value > 0) points[{row, column}] = value;
        }
    }
    return points;
}

Points peaksWithin(const dim4& dims, int before, int after, const Function& score) {
    Points all = pointsWithin(dims, before - 1, after - 1, score);
    return pointsWithin(dims, before, after, [&](int row, int column) {
        const double own = all[{row, column}];
        for (int k = 0; k < 9; ++k) {
            if (k != 4 && all[{row + k % 3 - 1, column + k / 3 - 1}] >= own) return 0.0;
        }
        return own;
    });
}

Function fastModel(const Function& pixel, double threshold, int arcLength) {
    return [=](int row, int column) {
        std::array<double, 16> contrast{};
        for (int k = 0; k < 16; ++k) {
            const std::complex<double> offset = std::polar(3.2, k * std::numbers::pi / 8);
            contrast[k] = pixel(row + static_cast<int>(std::lround(offset.real())),
                                column + static_cast<int>(std::lround(offset.imag()))) -
                          pixel(row, column);
        }
        double score = 0;
        bool hasArc = false;
        for (const int sign : {1, -1}) {
            double sum = 0;
            for (int k = 0, run = 0; k < 32; ++k) {
                const double excess = sign * contrast[k % 16] - threshold;
                run = excess > 0 ? run + 1 : 0;
                hasArc |= run >= arcLength;
                if (k < 16 && excess > 0) sum += excess;
            }
            score = std::max(score, sum);
        }
        return hasArc ? score : 0;
    };
}

Function susanModel(const Function& pixel, int radius, double difference, double area) {
    return [=](int row, int column) {
        double shortfall = area;
        for (int r = -radius; r <= radius; ++r) {
            for (int c = -radius; c <= radius; ++c) {
                if (r * r + c * c >= radius * radius) continue;
                shortfall -=
                    std::exp(-std::pow((pixel(row + r, column + c) - pixel(row, column)) / difference, 6));
            }
        }
        return shortfall;
    };
}

/// Rows 22 to 41 and columns 17 to 46 of 64 are bright.
const std::vector<Rectangle> oneRectangle{{0, {15, 10}, 1, 240}};

struct Detector {
    const char* name;
    Points (*find)(const array&);
};

const char* nameOf(const Detector& detector) { return detector.name; }

const std::array<Detector, 3> detectors{
    {{"fast", [](const array& in) { return pointsOf(af::fast(in, 50)); }},
     {"harris", [](const array& in) { return pointsOf(af::harris(in, 0, 5e5F)); }},
     {"susan", [](const array& in) { return pointsOfSusan(af::susan(in, 3, 110, 13.5F)); }}}};

/// No two neighbours score alike in this.
array noisyClutter() {
    const array noise = Host::random(f64, dim4(96, 96), 1, -8, 8).upload();
    return drawn(clutter(), 96).upload().as(f64) + noise;
}

/// Keeps those well inside an image of 96 x 96, after moving them.
Points moved(const Points& points, const std::function<std::pair<int, int>(int, int)>& move) {
    Points out;
    for (const auto& [at, score] : points) {
        const auto [row, column] = move(at.first, at.second);
        if (std::min(row, column) >= 16 && std::max(row, column) < 80) out[{row, column}] = score;
    }
    return out;
}

std::pair<int, int> unmoved(int row, int column) { return {row, column}; }

KILN_SUITE_OVER(CornerDetector, everyBackend(), detectors);

TEST_P(CornerDetector, FollowsAShift) {
    const array image = noisyClutter();
    expectPoints(
        moved(subject().find(af::shift(image, 5, -7)), unmoved),
        moved(subject().find(image), [](int row, int column) { return std::pair(row + 5, column - 7); }));
}

TEST_P(CornerDetector, FollowsAQuarterTurn) {
    const array image = noisyClutter();
    expectPoints(
        moved(subject().find(af::flip(image.T(), 0)), unmoved),
        moved(subject().find(image), [](int row, int column) { return std::pair(95 - column, row); }));
}

TEST_P(CornerDetector, FindsTheCornersOfARectangleAtAnyAngle) {
    const Place shift(0.2, 0.1);
    for (const double angle : {0.0, 0.3, 0.8, 2.0}) {
        const Points found = subject().find(drawn(oneRectangle, 64, angle, shift).upload());
        std::size_t explained = 0;
        for (const Place corner : {Place(15, 10), Place(-15, 10), Place(15, -10), Place(-15, -10)}) {
            const Place expected = corner * std::polar(1.0, angle) + shift + Place(31.5, 31.5);
            const auto near = std::ranges::count_if(found, [&](const auto& point) {
                return std::abs(Place(point.first.second, point.first.first) - expected) < 2.5;
            });
            EXPECT_GE(near, 1) << "angle " << angle << ", corner " << corner;
            explained += near;
        }
        EXPECT_EQ(explained, found.size()) << "angle " << angle;
    }
}

TEST_P(CornerDetector, TakesOtherTypesAndViews) {
    const Host bytes = Host::randomWhole(u8, dim4(37, 29), 2, 0, 255);
    const Points expected = subject().find(bytes.upload().as(f32));
    for (const af::dtype type : {u8, u32, s64, f16})
        expectPoints(subject().find(bytes.upload().as(type)), expected);
    expectPoints(subject().find(makeOperand(Host(bytes.upload().as(f32)), View::stepped).array), expected);
}

TEST_P(CornerDetector, FindsNothingWhereThereIsNothing) {
    for (const double value : {7.0, std::nan("")})
        EXPECT_TRUE(subject().find(af::constant(value, 20, 20)).empty());
    for (const dim4& dims : std::vector<dim4>{{1, 1}, {30, 1}, {1, 30}, {6, 30}, {7, 30}, {8, 30}})
        EXPECT_TRUE(subject().find(Host::random(f32, dims, 3, 0, 255).upload()).empty()) << dims;
    EXPECT_TRUE(subject().find(array()).empty());
}

TEST_P(CornerDetector, RefusesWhatIsNoGreyImage) {
    const af_err code = subject().name == std::string("susan") ? AF_ERR_ARG : AF_ERR_SIZE;
    EXPECT_TRUE(throws(code, {subject().name, "9x9x3"}, [&] { subject().find(af::constant(0, 9, 9, 3)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"c32"}, [&] { subject().find(af::constant(0, 9, 9, c32)); }));
}

KILN_SUITE(Corners, everyBackend());

TEST_P(Corners, FastAgreesWithItsDefinition) {
    Host image = Host::randomWhole(f32, dim4(41, 35), 4, 0, 255);
    for (dim_t i = 0; i < image.elements(); i += 97) image.set(i, NAN);
    const array in = image.upload();
    for (const int arc : {9, 12, 16}) {
        const Function score = fastModel(pixelsOf(image), 20, arc);
        expectPoints(pointsOf(af::fast(in, 20, arc, false, 1, 0)), pointsWithin(image.dims(), 3, 3, score));
        expectPoints(pointsOf(af::fast(in, 20, arc, true, 1, 4)), peaksWithin(image.dims(), 6, 5, score));
    }
}

TEST_P(Corners, HarrisAgreesWithItsDefinition) {
    const Host image = Host::random(f64, dim4(33, 27), 5, 0, 255);
    const auto peaks = [&](const std::vector<double>& weights) {
        const int margin = static_cast<int>(weights.size()) / 2 + 2;
        return peaksWithin(image.dims(), margin, margin, harrisModel(pixelsOf(image), weights, 0.0625));
    };
    const double near = std::exp(-0.5), far = std::exp(-2);
    const array in = image.upload();
    expectPoints(pointsOf(af::harris(in, 500, 0, 1, 0, 0.0625)), peaks({far, near, 1, near, far}));
    expectPoints(pointsOf(af::harris(in, 500, 0, 1, 3, 0.0625)), peaks({near, 1, near}));
    expectPoints(pointsOf(af::harris(in, 500, 0, 0, 4, 0.0625)), peaks({1, 1, 1, 1}));

    Points strong = peaks({1, 1, 1});
    EXPECT_GT(std::erase_if(strong, [](const auto& point) { return point.second < 1e7; }), 0U);
    expectPoints(pointsOf(af::harris(in, 0, 1e7F, 0, 3, 0.0625)), strong);
}

TEST_P(Corners, SusanAgreesWithItsDefinition) {
    const Host image = Host::random(f64, dim4(33, 27), 6, 0, 255);
    for (const int radius : {2, 5}) {
        const auto area = static_cast<float>(radius * radius);
        expectPoints(pointsOfSusan(af::susan(image.upload(), radius, 64, area, 1, 5)),
                     peaksWithin(image.dims(), 6, 6, susanModel(pixelsOf(image), radius, 64, area)));
    }
}

TEST_P(Corners, LieOnTheCornerPixelsOfARectangle) {
    const array image = drawn(oneRectangle, 64).upload();
    const auto corners = [](double score) {
        return Points{{{22, 17}, score}, {{22, 46}, score}, {{41, 17}, score}, {{41, 46}, score}};
    };
    // 11 of the ring's pixels are darker by 200. 9 of the 25 around are alike.
    expectPoints(pointsOf(af::fast(image)), corners(11 * (200 - 20)));
    expectPoints(pointsOfSusan(af::susan(image)), corners(10 - 9));
    // Of the 9 pixels, 4 have a slope of 100 along x, 4 along y, and 1 along both.
    const double own = 4e4 / 9, shared = 1e4 / 9;
    const features found = af::harris(image, 4, 0, 0, 3);
    expectPoints(pointsOf(found), corners(own * own - shared * shared - 0.04 * 4 * own * own));
    EXPECT_TRUE(matches(found.getOrientation(), af::constant(0, 4)));
    EXPECT_TRUE(matches(found.getSize(), af::constant(1, 4)));
}

TEST_P(Corners, ALimitKeepsTheStrongest) {
    const array in = Host::random(f64, dim4(32, 32), 7, 0, 255).upload();
    const float ratio = 1.0F / 128;
    expectPoints(pointsOf(af::fast(in, 20, 9, true, ratio)),
                 bestOf(pointsOf(af::fast(in, 20, 9, true, 1)), 8));
    expectPoints(pointsOfSusan(af::susan(in, 3, 32, 10, ratio)),
                 bestOf(pointsOfSusan(af::susan(in, 3, 32, 10, 1)), 8));
    expectPoints(pointsOf(af::harris(in, 8)), bestOf(pointsOf(af::harris(in)), 8));
    EXPECT_EQ(af::susan(in, 3, 32, 10, 1e-6F).getNumFeatures(), 0U);
}

TEST_P(Corners, WindowsLargerThanTheImageFindNothing) {
    const array in = Host::random(f32, dim4(32, 32), 7, 0, 255).upload();
    EXPECT_EQ(af::fast(in, 20, 9, true, 1, ~0U).getNumFeatures(), 0U);
    EXPECT_EQ(af::harris(in, 8, 0, INFINITY).getNumFeatures(), 0U);
    EXPECT_EQ(af::harris(in, 8, 0, 0, ~0U).getNumFeatures(), 0U);
    EXPECT_EQ(af::susan(in, ~0U, 32, 10, 1, ~0U).getNumFeatures(), 0U);
}

TEST_P(Corners, RefuseBadParameters) {
    const array in = af::constant(0, 64, 64);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"fast", "thr"}, [&] { af::fast(in, NAN); }));
    for (const unsigned arc : {8, 17})
        EXPECT_TRUE(throws(AF_ERR_ARG, {"arc_length", "9 to 16"}, [&] { af::fast(in, 20, arc); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"feature_ratio"}, [&] { af::fast(in, 20, 9, true, 0); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"harris", "min_response"}, [&] { af::harris(in, 0, 0); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sigma", "block_size"}, [&] { af::harris(in, 9, 1, 0.4F, 2); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sigma"}, [&] { af::harris(in, 9, 1, NAN); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"k_thr"}, [&] { af::harris(in, 9, 1, 1, 0, -1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"susan", "radius", "edge"}, [&] { af::susan(in, 4); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"diff_thr"}, [&] { af::susan(in, 3, 0); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"geom_thr"}, [&] { af::susan(in, 3, 32, -1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"feature_ratio"}, [&] { af::susan(in, 3, 32, 10, 2); }));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"out is null"}, af_fast(nullptr, in.get(), 20, 9, true, 1, 3)));
}

KILN_SUITE(FeatureList, everyBackend());

TEST_P(FeatureList, LendsItsArraysUntilItIsReleased) {
    af_features first = nullptr, second = nullptr;
    af_array lent = nullptr, again = nullptr;
    check(af_create_features(&first, 3));
    check(af_retain_features(&second, first));
    check(af_get_features_score(&lent, first));
    check(af_get_features_score(&again, first));
    EXPECT_EQ(lent, again);

    const std::array<float, 3> scores{1, 2, 3};
    check(af_write_array(lent, scores.data(), sizeof scores, afHost));
    EXPECT_TRUE(matches(features(first).getScore(), Host::column(f32, {1, 2, 3})));
    const features copy(second);
    EXPECT_TRUE(matches(copy.getScore(), Host::column(f32, {0, 0, 0})));
    EXPECT_EQ(copy.getNumFeatures(), 3U);
}

TEST_P(FeatureList, CopiesAndMoves) {
    features kept;
    EXPECT_TRUE(features(kept).getX().isempty());
    {
        const features found = af::fast(drawn(oneRectangle, 64).upload());
        kept = found;
    }
    const features taken = std::move(kept);
    EXPECT_TRUE(matches(taken.getX(), Host::column(f32, {17, 17, 46, 46})));
    EXPECT_TRUE(matches(taken.getY(), Host::column(f32, {22, 41, 22, 41})));
}

TEST_P(FeatureList, RefusesBadArguments) {
    af_features handle = nullptr;
    dim_t count = 0;
    EXPECT_TRUE(failed(AF_ERR_SIZE, {"num"}, af_create_features(&handle, -1)));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"feat is null"}, af_get_features_num(&count, nullptr)));
    EXPECT_EQ(af_release_features(nullptr), AF_SUCCESS);
}

}  // namespace
}  // namespace kiln::test::corners
