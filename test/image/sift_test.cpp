#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;
/// x + iy, with y downwards.
using Point = std::complex<double>;

struct Settings {
    unsigned layers = 3;
    float contrast = 0.04F;
    float edge = 10;
    float sigma = 1.6F;
    bool doubles = true;
    float scale = 1.0F / 256;
    float ratio = 0.05F;
};

struct Method {
    const char* name;
    decltype(&af::sift) run;
    dim_t length;
};

const char* nameOf(const Method& method) { return method.name; }

constexpr std::array methods{Method{"sift", af::sift, 128}, Method{"gloh", af::gloh, 272}};

struct Keypoint {
    Point at;
    double score, degrees, size;
};

struct Found {
    std::vector<Keypoint> keypoints;
    array descriptors;
};

Found detect(const array& image, const Settings& s = {}, const Method& method = methods[0]) {
    af::features features;
    Found found;
    method.run(features, found.descriptors, image, s.layers, s.contrast, s.edge, s.sigma, s.doubles, s.scale,
               s.ratio);
    const Host x(features.getX()), y(features.getY()), score(features.getScore());
    const Host degrees(features.getOrientation()), size(features.getSize());
    for (dim_t i = 0; i < x.elements(); ++i) {
        const auto of = [i](const Host& column) { return static_cast<double>(column[i].real()); };
        found.keypoints.push_back({{of(x), of(y)}, of(score), of(degrees), of(size)});
    }
    return found;
}

Host drawn(dim_t rows, dim_t columns, const std::function<double(Point)>& shade) {
    return Host::generate(f32, dim4(rows, columns), [&](dim_t i) {
        const auto [column, row] = std::div(i, rows);
        return Number(shade({static_cast<double>(column), static_cast<double>(row)}));
    });
}

double spot(Point offset, double sigma) { return std::exp(-std::norm(offset) / (2 * sigma * sigma)); }

/// Light and dark spots that overlap, around the origin.
double speckle(Point at) {
    static const auto spots = [] {
        const Host values = Host::random(c64, dim4(2, 70), 1, -1, 1);
        std::vector<std::array<Point, 2>> all;
        all.reserve(values.dims()[1]);
        for (dim_t i = 0; i < values.dims()[1]; ++i)
            all.push_back({Point(values(0, i)), Point(values(1, i))});
        return all;
    }();
    double sum = 0;
    for (const auto& [centre, look] : spots) {
        if (const Point offset = at - 30.0 * centre; std::norm(offset) < 300)
            sum += std::copysign(100, look.real()) * spot(offset, 2.6 + look.imag());
    }
    return sum;
}

const Point middle(56, 48);
const Host& speckled() {
    static const Host image = drawn(96, 112, [](Point at) { return speckle(at - middle); });
    return image;
}

double turnBetween(double from, double to) { return std::abs(std::remainder(to - from, 360)); }

class SiftTest : public BackendTestOver<Method> {
protected:
    /// The share of the keypoints whose nearest descriptor, after the scene is multiplied by `factor` and
    /// moved, is at the right place, angle and size.
    double shareThatFollows(Point factor, Point centre, dim_t side, double pixels, double degrees) const {
        const Found first = detect(speckled().upload(), {}, subject());
        const Host moved = drawn(side, side, [&](Point at) { return speckle((at - centre) / factor); });
        const Found second = detect(moved.upload(), {}, subject());
        array idx, dist;
        af::nearestNeighbour(idx, dist, first.descriptors, second.descriptors);
        const Host nearest(idx);
        EXPECT_GE(nearest.elements(), 30);
        double followers = 0;
        for (dim_t i = 0; i < nearest.elements(); ++i) {
            const Keypoint& a = first.keypoints[i];
            const Keypoint& b = second.keypoints[static_cast<std::size_t>(nearest[i].real())];
            followers +=
                std::abs((a.at - middle) * factor + centre - b.at) < pixels &&
                turnBetween(a.degrees + std::arg(factor) * 180 / std::numbers::pi, b.degrees) < degrees &&
                std::abs(std::log2(b.size / a.size / std::abs(factor))) < 0.34;
        }
        return followers / static_cast<double>(nearest.elements());
    }
};

KILN_SUITE_WITH(SiftTest, SiftDescriptors, everyBackend(), methods);

TEST_P(SiftDescriptors, FollowAShift) {
    EXPECT_GT(shareThatFollows(1, middle + Point(8, 16), 128, 0.2, 3), 0.95);
}

TEST_P(SiftDescriptors, FollowARotation) {
    EXPECT_GT(shareThatFollows(Point(0, 1), {64, 64}, 128, 0.5, 3), 0.9);
    EXPECT_GT(shareThatFollows(std::polar(1.0, -2.5), {63.3, 64.6}, 128, 1, 10), 0.75);
}

TEST_P(SiftDescriptors, FollowAChangeOfScale) {
    EXPECT_GT(shareThatFollows(2, {96, 96}, 192, 0.5, 5), 0.85);
    EXPECT_GT(shareThatFollows(std::polar(1.4, 0.5), {80, 80}, 160, 1, 10), 0.65);
}

TEST_P(SiftDescriptors, AreBytesOfLength512WhateverTheContrast) {
    const array image = speckled().upload();
    const Found found = detect(image, {}, subject());
    const Host values(found.descriptors);
    ASSERT_EQ(values.dims(), dim4(subject().length, std::ssize(found.keypoints)));
    for (dim_t k = 0; k < values.dims()[1]; ++k) {
        long double squares = 0;
        for (dim_t i = 0; i < values.dims()[0]; ++i) {
            const long double value = values(i, k).real();
            ASSERT_EQ(value, std::clamp(std::round(value), 0.0L, 255.0L));
            squares += value * value;
        }
        EXPECT_NEAR(std::sqrt(squares), 512, 4);
    }
    EXPECT_TRUE(matches(detect(image * 4, {.contrast = 0.16F}, subject()).descriptors, values));
}

KILN_SUITE(Sift, everyBackend());

TEST_P(Sift, FindsASpotWithItsSizeAndContrast) {
    const Point centre(40.3, 29.8);
    // The difference of the blurs s and ks is greatest for a spot of s sqrt(k), where it is (k - 1) / (k +
    // 1).
    const double k = std::cbrt(2.0);
    for (const double sigma : {1.6 * k, 3.2 * k * k}) {
        const array image =
            drawn(64, 80, [&](Point at) { return 256 * spot(at - centre, sigma * std::sqrt(k)); }).upload();
        for (const bool doubles : {false, true}) {
            const Found found = detect(image, {.doubles = doubles});
            ASSERT_FALSE(found.keypoints.empty());
            for (const Keypoint& keypoint : found.keypoints) {
                EXPECT_LT(std::abs(keypoint.at - centre), 0.1);
                EXPECT_NEAR(keypoint.size, 2 * sigma, 1e-4);
                EXPECT_NEAR(keypoint.score, (k - 1) / (k + 1), 0.01);
            }
        }
        EXPECT_TRUE(detect(image, {.contrast = 0.4F}).keypoints.empty());
    }
}

TEST_P(Sift, PointsDownhillClockwiseFromTheXAxis) {
    const Point centre(40, 32);
    for (const double degrees : {0, 70, 200}) {
        const Point downhill = std::polar(1.0, degrees * std::numbers::pi / 180);
        const Host image = drawn(64, 80, [&](Point at) {
            return 200 * spot(at - centre, 3) - 30 * ((at - centre) / downhill).real();
        });
        const std::vector<Keypoint> keypoints = detect(image.upload()).keypoints;
        const auto found =
            std::ranges::find_if(keypoints, [&](const Keypoint& k) { return std::abs(k.at - centre) < 0.1; });
        ASSERT_NE(found, keypoints.end());
        EXPECT_LT(turnBetween(found->degrees, degrees), 3);
    }
}

TEST_P(Sift, RejectsARidge) {
    const array image = drawn(64, 80, [](Point at) {
                            return 256 * spot({(at.real() - 40) / 5, at.imag() - 32}, 2);
                        }).upload();
    const auto isOnRidge = [](const Keypoint& k) { return std::abs(k.at - Point(40, 32)) < 1; };
    EXPECT_TRUE(std::ranges::any_of(detect(image, {.edge = 100}).keypoints, isOnRidge));
    EXPECT_TRUE(std::ranges::none_of(detect(image, {.edge = 5}).keypoints, isOnRidge));
}

TEST_P(Sift, KeepsTheStrongestIfThereAreTooMany) {
    const array image = speckled().upload();
    const Keypoint strongest = std::ranges::max(detect(image).keypoints, {}, &Keypoint::score);
    const Found found = detect(image, {.ratio = 1e-9F});
    ASSERT_FALSE(found.keypoints.empty());
    for (const Keypoint& keypoint : found.keypoints) EXPECT_LT(std::abs(keypoint.at - strongest.at), 1e-3);
}

TEST_P(Sift, TakesViewsAndOtherTypes) {
    const auto whole = [](af::dtype type) {
        return model::map(type, speckled(), [](Number x) { return Number(std::round(x.real())); });
    };
    const array expected = detect(whole(f32).upload()).descriptors;
    EXPECT_TRUE(matches(detect(makeOperand(whole(f32), View::reversed).array).descriptors, expected));
    for (const af::dtype type : {s16, f16})
        EXPECT_TRUE(matches(detect(whole(type).upload()).descriptors, expected));
    EXPECT_TRUE(matches(detect(whole(f64).upload()).descriptors, expected, {.absolute = 4}));
}

TEST_P(Sift, KeepsClearOfPixelsThatAreNotFinite) {
    Host image = speckled();
    image.set(image.indexOf({20, 20, 0, 0}), NAN);
    image.set(image.indexOf({95, 0, 0, 0}), INFINITY);
    const Found found = detect(image.upload());
    ASSERT_FALSE(found.keypoints.empty());
    EXPECT_FALSE(af::anyTrue<bool>(af::isNaN(found.descriptors)));
    for (const auto& [at, score, degrees, size] : found.keypoints)
        EXPECT_TRUE(std::isfinite(std::abs(at) + score + degrees + size));
}

TEST_P(Sift, FindsNothingInBlankOrTinyImages) {
    for (const array& image :
         {array(), af::constant(9, 1, 1), af::constant(9, 6, 40), af::constant(0, 64, 80)}) {
        const Found found = detect(image);
        EXPECT_TRUE(found.keypoints.empty());
        EXPECT_TRUE(found.descriptors.isempty());
    }
}

TEST_P(Sift, RefusesBadArguments) {
    const array image = af::constant(0, 20, 20);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sift", "20x20x3"}, [&] { detect(af::tile(image, 1, 1, 3)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"gloh", "c32"}, [&] { detect(image.as(c32), {}, methods[1]); }));
    const auto refuses = [&](const std::string& argument, const Settings& settings) {
        return throws(AF_ERR_ARG, {argument}, [&] { detect(image, settings); });
    };
    EXPECT_TRUE(refuses("n_layers", {.layers = 0}));
    EXPECT_TRUE(refuses("n_layers", {.layers = ~0U}));
    EXPECT_TRUE(refuses("contrast_thr", {.contrast = NAN}));
    EXPECT_TRUE(refuses("edge_thr", {.edge = 0.5F}));
    EXPECT_TRUE(refuses("init_sigma", {.sigma = 0.5F}));
    EXPECT_TRUE(refuses("init_sigma", {.sigma = INFINITY}));
    EXPECT_TRUE(refuses("intensity_scale", {.scale = 0}));
    EXPECT_TRUE(refuses("feature_ratio", {.ratio = -1}));
    af_array out = nullptr;
    EXPECT_TRUE(failed(AF_ERR_ARG, {"feat"}, af_sift(nullptr, &out, image.get(), 3, 1, 1, 1, true, 1, 1)));
}

}  // namespace
}  // namespace kiln::test
