#include <cmath>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

constexpr std::array estimators{AF_HOMOGRAPHY_RANSAC, AF_HOMOGRAPHY_LMEDS};

const Host perspective(f64, dim4(3, 3), {0.9, -0.3, 40, 0.25, 1.1, -15, 2e-4, -3e-4, 1});

Number mapped(const Host& map, Number point) {
    const auto along = [&](dim_t column) {
        return (point.real() * map(0, column) + point.imag() * map(1, column) + map(2, column)).real();
    };
    return Number(along(0), along(1)) / along(2);
}

/// Points are complex numbers.
struct Matches {
    /// Those after the first `inliers` miss by at least 20 pixels.
    Matches(dim_t count, dim_t inliers, double noise = 0)
        : from(Host::random(c64, dim4(count), 1, 0, 600)), to(c64, dim4(count)) {
        const Host scatter = Host::random(c64, dim4(count), 2, -1, 1);
        for (dim_t i = 0; i < count; ++i) {
            const long double reach = i < inliers ? noise : 200 + 20 / std::abs(scatter[i]);
            to.set(i, mapped(perspective, from[i]) + scatter[i] * reach);
        }
    }

    Host from, to;
};

struct Fit {
    Host map;
    int inliers;
};

Fit fit(const Matches& pairs, af_homography_type estimator, unsigned samples = 1000, af::dtype given = f32,
        af::dtype wanted = f64, View view = View::dense) {
    const auto part = [&](const Host& points, bool isY) {
        const auto valueAt = [&](dim_t i) { return Number(isY ? points[i].imag() : points[i].real()); };
        return makeOperand(Host::generate(given, points.dims(), valueAt), view).array;
    };
    array map;
    int inliers = -1;
    af::homography(map, inliers, part(pairs.from, false), part(pairs.from, true), part(pairs.to, false),
                   part(pairs.to, true), estimator, 3, samples, wanted);
    return {Host(map), inliers};
}

/// In pixels, over the corners of the image.
long double errorOf(const Host& map) {
    long double sum = 0;
    for (const Number corner : {Number(0, 0), Number(600, 0), Number(0, 600), Number(600, 600)})
        sum += std::abs(mapped(map, corner) - mapped(perspective, corner));
    return sum / 4;
}

KILN_SUITE(Homography, everyBackend());

TEST_P(Homography, PassesThroughFourPointsInOneSample) {
    for (const auto estimator : estimators) {
        const auto [map, inliers] = fit(Matches(4, 4), estimator, 1, f64);
        EXPECT_TRUE(matches(map, perspective, {.relative = 1e-9}));
        EXPECT_EQ(inliers, 4);
    }
}

TEST_P(Homography, RecoversAMapAmongOutliers) {
    for (const auto& [estimator, wanted] :
         {std::pair{AF_HOMOGRAPHY_RANSAC, 70}, {AF_HOMOGRAPHY_LMEDS, 120}}) {
        const auto [map, inliers] = fit(Matches(200, wanted), estimator, 1000, f32, f32);
        EXPECT_EQ(map.type(), f32);
        EXPECT_LT(errorOf(map), 0.01);
        EXPECT_EQ(inliers, wanted);
    }
}

TEST_P(Homography, WithstandsNoise) {
    for (const auto estimator : estimators) {
        const auto [map, inliers] = fit(Matches(200, 140, 0.5), estimator);
        EXPECT_LT(errorOf(map), 2);
        EXPECT_EQ(inliers, 140);
    }
}

TEST_P(Homography, SamplesInBatchesUntilItIsSure) {
    const auto [map, inliers] = fit(Matches(200, 20), AF_HOMOGRAPHY_RANSAC, ~0U);
    EXPECT_LT(errorOf(map), 0.01);
    EXPECT_EQ(inliers, 20);
}

TEST_P(Homography, IgnoresPointsThatAreNotFinite) {
    Matches pairs(200, 200);
    pairs.from.set(3, Number(NAN, 1));
    pairs.to.set(5, Number(2, INFINITY));
    for (const auto estimator : estimators) {
        const auto [map, inliers] = fit(pairs, estimator);
        EXPECT_LT(errorOf(map), 0.01);
        EXPECT_EQ(inliers, 198);
    }
}

TEST_P(Homography, IsNotMisledByManyMatchesToOnePoint) {
    Matches pairs(200, 70);
    for (dim_t i = 70; i < 200; ++i) pairs.to.set(i, Number(-500, -500));
    EXPECT_EQ(fit(pairs, AF_HOMOGRAPHY_RANSAC).inliers, 70);
}

TEST_P(Homography, GivesZerosIfNoMapIsDetermined) {
    Matches inLine(200, 200);
    for (dim_t i = 0; i < 200; ++i) inLine.from.set(i, Number(i, 3 * i + 1));
    for (const auto estimator : estimators) {
        for (const Matches& pairs : {inLine, Matches(3, 3)}) {
            const auto [map, inliers] = fit(pairs, estimator);
            EXPECT_TRUE(matches(map, Host(f64, dim4(3, 3))));
            EXPECT_EQ(inliers, 0);
        }
    }
}

TEST_P(Homography, RepeatsAndLeavesTheDefaultEngineAlone) {
    const Matches pairs(200, 140, 0.5);
    af::setSeed(1);
    const Host expected(af::randu(8));
    const Host first = fit(pairs, AF_HOMOGRAPHY_RANSAC).map;
    af::setSeed(1);
    EXPECT_TRUE(matches(fit(pairs, AF_HOMOGRAPHY_RANSAC, 1000, f32, f64, View::stepped).map, first));
    EXPECT_TRUE(matches(af::randu(8), expected));
}

TEST_P(Homography, RefusesBadArguments) {
    const array x = af::range(9);
    const auto refuses = [&](af_err code, const std::string& word, const array& last, float threshold = 3,
                             unsigned samples = 10, af::dtype type = f32) {
        array map;
        int inliers = 0;
        return throws(code, {"homography", word}, [&] {
            af::homography(map, inliers, x, x, x, last, AF_HOMOGRAPHY_RANSAC, threshold, samples, type);
        });
    };
    EXPECT_TRUE(refuses(AF_ERR_ARG, "y_dst", array()));
    EXPECT_TRUE(refuses(AF_ERR_ARG, "y_dst", af::range(8)));
    EXPECT_TRUE(refuses(AF_ERR_ARG, "y_dst", af::moddims(x, 3, 3)));
    EXPECT_TRUE(refuses(AF_ERR_TYPE, "y_dst", x.as(c32)));
    EXPECT_TRUE(refuses(AF_ERR_ARG, "inlier_thr", x, 0));
    EXPECT_TRUE(refuses(AF_ERR_ARG, "inlier_thr", x, NAN));
    EXPECT_TRUE(refuses(AF_ERR_ARG, "iterations", x, 3, 0));
    EXPECT_TRUE(refuses(AF_ERR_TYPE, "otype", x, 3, 10, s32));
    af_array out = nullptr;
    EXPECT_TRUE(failed(
        AF_ERR_ARG, {"inliers"},
        af_homography(&out, nullptr, x.get(), x.get(), x.get(), x.get(), AF_HOMOGRAPHY_RANSAC, 3, 10, f32)));
}

}  // namespace
}  // namespace kiln::test
