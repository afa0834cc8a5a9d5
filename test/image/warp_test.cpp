#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/meter.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;
using Real = long double;

constexpr std::array allMethods{AF_INTERP_NEAREST,         AF_INTERP_LOWER,   AF_INTERP_BILINEAR,
                                AF_INTERP_BILINEAR_COSINE, AF_INTERP_BICUBIC, AF_INTERP_BICUBIC_SPLINE};
constexpr Tolerance ofSums{.absolute = 1e-3};
constexpr float quarterTurn = std::numbers::pi_v<float> / 2;

Number interpolated(const std::function<Number(dim_t)>& sample, dim_t length, Real x, af::interpType method) {
    const auto at = [&](Real place) { return sample(std::clamp<dim_t>(std::llround(place), 0, length - 1)); };
    const Real whole = std::floor(x), t = x - whole;
    if (method == AF_INTERP_NEAREST) return at(x);
    const Number left = at(whole), right = at(whole + 1);
    if (method == AF_INTERP_LOWER) return left;
    if (method == AF_INTERP_BILINEAR) return left + t * (right - left);
    if (method == AF_INTERP_BILINEAR_COSINE)
        return left + (1 - std::cos(t * std::numbers::pi)) / 2 * (right - left);
    const Real tension = method == AF_INTERP_BICUBIC ? 1 : 0.5, rest = 1 - t;
    const Number leftSlope = tension * (right - at(whole - 1)), rightSlope = tension * (at(whole + 2) - left);
    return rest * rest * ((1 + 2 * t) * left + t * leftSlope) +
           t * t * ((3 - 2 * t) * right - rest * rightSlope);
}

/// An extent of 1 along axis 2 or 3 stretches.
Number pixelAt(const Host& in, Real x, Real y, dim_t z, dim_t w, af::interpType method) {
    const dim4& dims = in.dims();
    const auto inColumn = [&](dim_t j) {
        return interpolated([&](dim_t i) { return in(i, j, z % dims[2], w % dims[3]); }, dims[0], x, method);
    };
    return interpolated(inColumn, dims[1], y, method);
}

Host resized(const Host& in, dim_t rows, dim_t columns, af::interpType method) {
    const Host shape(u8, {rows, columns, in.dims()[2], in.dims()[3]});
    return Host::generate(in.type(), shape.dims(), [&](dim_t k) {
        const auto [i, j, z, w] = shape.coordinatesOf(k);
        return pixelAt(in, Real(i * in.dims()[0]) / rows, Real(j * in.dims()[1]) / columns, z, w, method);
    });
}

Host warped(const Host& in, const Host& matrices, const dim4& dims, af::interpType method) {
    const Host shape(u8, dims);
    const Real end = method == AF_INTERP_NEAREST ? 0.5 : 0;
    return Host::generate(in.type(), dims, [&](dim_t k) {
        const Coordinates at = shape.coordinatesOf(k);
        const auto weighed = [&](dim_t column) {
            const auto weight = [&](dim_t row) {
                return matrices(row, column, at[2] % matrices.dims()[2], at[3] % matrices.dims()[3]).real();
            };
            return at[0] * weight(0) + at[1] * weight(1) + weight(2);
        };
        const Real divisor = matrices.dims()[1] == 3 ? weighed(2) : 1;
        const Real x = weighed(0) / divisor, y = weighed(1) / divisor;
        const bool isInside = x >= 0 && y >= 0 && x < in.dims()[0] - end && y < in.dims()[1] - end;
        return isInside ? pixelAt(in, x, y, at[2], at[3], method) : 0;
    });
}

Host affine(const std::vector<Number>& columns) { return {f32, {3, 2}, columns}; }
Host picture(const dim4& dims, af::dtype type = f32) { return Host::random(type, dims, 1, 0, 100); }

KILN_SUITE(ImageResize, everyBackend());

TEST_P(ImageResize, MatchesTheDefinition) {
    const Host in = picture({7, 10, 2, 2});
    for (const af::interpType method : allMethods) {
        for (const dim4& size : std::vector<dim4>{{21, 4}, {5, 23}, {1, 1}}) {
            EXPECT_TRUE(matches(af::resize(in.upload(), size[0], size[1], method),
                                resized(in, size[0], size[1], method), ofSums))
                << "method " << method << ", size " << size;
        }
    }
}

TEST_P(ImageResize, ReadsViewsAndSinglePixels) {
    for (const View view : allViews) {
        const Operand in = makeOperand(picture({6, 5, 3}), view);
        EXPECT_TRUE(matches(af::resize(in.array, 9, 4, AF_INTERP_BILINEAR),
                            resized(in.host, 9, 4, AF_INTERP_BILINEAR), ofSums))
            << nameOf(view);
    }
    EXPECT_TRUE(matches(af::resize(array{7}, 3, 2, AF_INTERP_BICUBIC), af::constant(7, 3, 2, s32)));
}

TEST_P(ImageResize, KeepsTheTypeAndTruncatesIntegers) {
    for (const af::dtype type : {u8, s16, u64, f16, f64, c32}) {
        const Host halfway = Host::column(type, {1, isFloating(type) ? 2.5 : 2, 4, 4});
        EXPECT_TRUE(
            matches(af::resize(Host::column(type, {1, 4}).upload(), 4, 1, AF_INTERP_BILINEAR), halfway));
    }
    EXPECT_TRUE(matches(af::resize(Host::column(b8, {1, 1, 0}).upload(), 6, 1, AF_INTERP_BILINEAR),
                        Host::column(b8, {1, 1, 1, 0, 0, 0})));
}

TEST_P(ImageResize, KeepsFlatIntegersAndClipsOvershoots) {
    for (const af::interpType method : {AF_INTERP_BILINEAR, AF_INTERP_BICUBIC})
        EXPECT_TRUE(
            matches(af::resize(af::constant(255, 7, 9, u8), 31, 23, method), af::constant(255, 31, 23, u8)));
    const array step = Host::column(u8, {0, 0, 255, 255}).upload();
    EXPECT_TRUE(matches(af::resize(step, 8, 1, AF_INTERP_BICUBIC),
                        Host::column(u8, {0, 0, 0, 127, 255, 255, 255, 255})));
}

TEST_P(ImageResize, LetsNoNaNSpreadToASample) {
    const array in = Host::column(f32, {1, NAN, INFINITY, 2}).upload();
    EXPECT_TRUE(matches(af::resize(in, 8, 1, AF_INTERP_BILINEAR),
                        Host::column(f32, {1, NAN, NAN, NAN, INFINITY, INFINITY, 2, 2})));
}

TEST_P(ImageResize, FindsExactPlacesAtAnySize) {
    for (const auto& [from, to] :
         {std::pair<dim_t, dim_t>{2039, 2053}, {40001, 3001}, {(1 << 24) + 3, 1001}}) {
        const array positions = af::range(dim4(from), 0, s32);
        const array steps = af::range(dim4(to), 0, s64) * from;
        EXPECT_TRUE(matches(af::resize(positions, to, 1, AF_INTERP_LOWER), (steps / to).as(s32)));
        EXPECT_TRUE(matches(af::resize(positions, to, 1), ((2 * steps + to) / (2 * to)).as(s32)));
    }
}

TEST_P(ImageResize, TakesFactors) {
    const array in = picture({10, 4}).upload();
    EXPECT_TRUE(matches(af::resize(0.7F, 2.6F, in), af::resize(in, 7, 10)));
    EXPECT_TRUE(matches(af::resize(1.5F, in), af::resize(in, 15, 6)));
}

TEST_P(ImageResize, IsOneKernel) {
    const array in = picture({9, 8, 4}).upload();
    for (const af::interpType method : {AF_INTERP_NEAREST, AF_INTERP_LOWER, AF_INTERP_BILINEAR})
        EXPECT_EQ(launchesOf([&] { return af::resize(in, 128, 100, method) > 3; }), 1U);
}

TEST_P(ImageResize, RefusesBadArguments) {
    const array in = af::constant(1, 4, 4);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"resize", "odim1 is -1"}, [&] { af::resize(in, 3, -1); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"resize", "result"}, [&] { af::resize(in, 1LL << 40, 1LL << 40); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"resize", "pixels"}, [&] { af::resize(array(), 3, 3); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"resize", "method"}, [&] { af::resize(in, 3, 3, AF_INTERP_CUBIC); }));
    for (const float factor : {0.1F, -2.F, NAN, INFINITY})
        EXPECT_TRUE(throws(AF_ERR_SIZE, {"resize", "scale1"}, [&] { af::resize(1.F, factor, in); }));
}

KILN_SUITE(ImageWarp, everyBackend());

TEST_P(ImageWarp, MatchesTheDefinition) {
    const Host in = picture({9, 8, 2});
    const Host sheared = affine({0.75, 0.25, -1.125, -0.125, 1.25, 0.5});
    const Host tilted(f32, {3, 3}, {1.13, 0.21, -1.37, -0.17, 0.93, 0.71, 0.011, -0.023, 1});
    for (const af::interpType method : allMethods) {
        EXPECT_TRUE(matches(af::transform(in.upload(), sheared.upload(), 12, 7, method),
                            warped(in, sheared, {12, 7, 2}, method), ofSums))
            << "method " << method;
    }
    EXPECT_TRUE(matches(af::transform(in.upload(), tilted.upload(), 0, 0, AF_INTERP_BILINEAR),
                        warped(in, tilted, in.dims(), AF_INTERP_BILINEAR), ofSums));
}

TEST_P(ImageWarp, InvertsForwardMatrices) {
    const array in = picture({9, 8}).upload();
    const auto expectInverses = [&](const Host& forward, const Host& backward) {
        EXPECT_TRUE(matches(af::transform(in, forward.upload(), 20, 20, AF_INTERP_BILINEAR, false),
                            af::transform(in, backward.upload(), 20, 20, AF_INTERP_BILINEAR), ofSums));
    };
    expectInverses(affine({2, 1, 3, 0, 1, -1}), affine({0.5, -0.5, -2, 0, 1, 1}));
    expectInverses({f32, {3, 3}, {2, 0, 0, 1, 2, 0, 0.125, 0, 1}},
                   {f32, {3, 3}, {0.5, 0, 0, -0.25, 0.5, 0, -0.0625, 0, 1}});
}

TEST_P(ImageWarp, PairsOrStretchesBatchesOfViews) {
    const Host values = Host::generate(f32, {3, 2, 1, 3}, [](dim_t k) { return (k * 5 % 7) * 0.25L; });
    for (const View view : allViews) {
        const Operand matrices = makeOperand(values, view);
        for (const dim4& dims : std::vector<dim4>{{6, 5, 2}, {6, 5, 2, 3}}) {
            const Operand in = makeOperand(picture(dims), view);
            EXPECT_TRUE(matches(af::transform(in.array, matrices.array),
                                warped(in.host, matrices.host, {6, 5, 2, 3}, AF_INTERP_NEAREST)))
                << nameOf(view) << ' ' << dims;
        }
    }
}

TEST_P(ImageWarp, GivesZerosForPlacesThatAreNotFinite) {
    const array in = picture({5, 4}).upload(), zeros = af::constant(0, 5, 4);
    for (const float distance : {NAN, INFINITY, -1e30F}) {
        const array matrix = affine({1, 0, distance, 0, 1, 0}).upload();
        EXPECT_TRUE(matches(af::transform(in, matrix, 0, 0, AF_INTERP_BILINEAR), zeros));
    }
    EXPECT_TRUE(matches(af::transform(in, af::constant(1, 3, 3), 0, 0, AF_INTERP_BILINEAR, false), zeros));
}

TEST_P(ImageWarp, TranslatesScalesAndSkews) {
    const Host in = picture({6, 5});
    const auto expectMap = [&](const array& out, const dim4& dims, const std::vector<Number>& map) {
        EXPECT_TRUE(matches(out, warped(in, affine(map), dims, AF_INTERP_BILINEAR), ofSums));
    };
    const array image = in.upload();
    const af::interpType method = AF_INTERP_BILINEAR;
    expectMap(af::translate(image, 1.5, -2, 7, 8, method), {7, 8}, {1, 0, 1.5, 0, 1, -2});
    expectMap(af::scale(image, 2, 0.5, 0, 0, method), {12, 2}, {0.5, 0, 0, 0, 2, 0});
    expectMap(af::scale(image, 2, 4, 14, 3, method), {14, 3}, {0.5, 0, 0, 0, 0.25, 0});
    expectMap(af::scale(image, 0, 0, 4, 10, method), {4, 10}, {1.5, 0, 0, 0, 0.5, 0});
    const double a = std::tan(0.3), b = std::tan(0.2), d = 1 / (1 - a * b);
    expectMap(af::skew(image, 0.3F, 0.2F, 0, 0, false, method), {6, 5}, {1, b, 0, a, 1, 0});
    expectMap(af::skew(image, 0.3F, 0.2F, 0, 0, true, method), {6, 5}, {d, b * d, 0, a * d, d, 0});
    expectMap(af::skew(image, 0.3F, 0, 0, 0, true, method), {6, 5}, {1, a, 0, 0, 1, 0});
}

TEST_P(ImageWarp, ScalesToTheExtentsThatResizeGives) {
    const array in = af::constant(1, 100, 100);
    EXPECT_EQ(af::scale(in, 7, 0.9F).dims(), dim4(700, 90));
    for (int tenths = 1; tenths < 100; ++tenths) {
        const float factor = static_cast<float>(tenths) / 10;
        EXPECT_EQ(af::scale(in, factor, factor).dims(), af::resize(factor, in).dims()) << factor;
    }
}

TEST_P(ImageWarp, TranslatesTheFarEndOfALongColumn) {
    constexpr dim_t length = (1 << 24) + 8;
    const array moved = af::translate(af::range(dim4(length), 0, u32), 0x1p24F, 0, 9, 1) % 16;
    EXPECT_TRUE(matches(moved, Host::column(u32, {0, 1, 2, 3, 4, 5, 6, 7, 0})));
}

TEST_P(ImageWarp, RotatesByQuarterTurnsExactly) {
    const Host in = picture({6, 9, 2}, u8);
    for (const af::interpType method : {AF_INTERP_NEAREST, AF_INTERP_BILINEAR}) {
        EXPECT_TRUE(matches(af::rotate(in.upload(), quarterTurn, false, method),
                            model::flip(model::transpose(in), 0)));
        EXPECT_TRUE(matches(af::rotate(in.upload(), 2 * quarterTurn, true, method),
                            model::flip(model::flip(in, 0), 1)));
    }
}

TEST_P(ImageWarp, RotatesAboutTheCentre) {
    // The cosine is 0.8 and the sine 0.6.
    const float angle = std::atan2(3.F, 4.F);
    const Host in = picture({12, 7});
    EXPECT_TRUE(matches(af::rotate(in.upload(), angle, true, AF_INTERP_BILINEAR),
                        warped(in, affine({0.8, 0.6, -0.7, -0.6, 0.8, 3.9}), {12, 7}, AF_INTERP_BILINEAR),
                        ofSums));
    EXPECT_EQ(af::rotate(in.upload(), angle, false).dims(), dim4(13, 12));
    EXPECT_TRUE(af::rotate(array(), angle).isempty());
}

TEST_P(ImageWarp, IsOneKernel) {
    const array in = picture({96, 90, 4}).upload(), matrix = Host::random(f32, {3, 3}, 2).upload();
    EXPECT_EQ(launchesOf([&] { return af::transform(in, matrix, 0, 0, AF_INTERP_BILINEAR); }), 1U);
    EXPECT_EQ(launchesOf([&] { return af::rotate(in, 1); }), 1U);
}

TEST_P(ImageWarp, WritesIntoAGivenArray) {
    const Host in = picture({4, 3}), matrix = affine({1, 0, 1, 0, 1, 0});
    const array image = in.upload(), map = matrix.upload(), target = picture({4, 3}).upload();
    af_array out = target.get();
    check(af_transform_v2(&out, image.get(), map.get(), 0, 0, AF_INTERP_NEAREST, true));
    EXPECT_TRUE(matches(target, warped(in, matrix, {4, 3}, AF_INTERP_NEAREST)));
    EXPECT_TRUE(failed(AF_ERR_SIZE, {"af_transform_v2", "out is"},
                       af_transform_v2(&out, image.get(), map.get(), 5, 5, AF_INTERP_NEAREST, true)));
}

TEST_P(ImageWarp, WritesOverItsOwnInput) {
    const Host in = picture({70, 60}), matrix = affine({1, 0, -1, 0, 1, -2});
    const array image = in.upload();
    af_array out = image.get();
    check(af_transform_v2(&out, out, matrix.upload().get(), 0, 0, AF_INTERP_NEAREST, true));
    EXPECT_TRUE(matches(image, warped(in, matrix, in.dims(), AF_INTERP_NEAREST)));
}

TEST_P(ImageWarp, MapsTheCornersOfARectangle) {
    for (const af::dtype type : {f32, f64}) {
        const Host matrix(type, {3, 3}, {2, 0, 1, 0, 1, -3, 0.25, 0, 1});
        EXPECT_TRUE(matches(af::transformCoordinates(matrix.upload(), 7, 4),
                            Host(type, {4, 2}, {1, 1, 4.5, 4.5, -3, 4, 2, -1.5})));
    }
}

TEST_P(ImageWarp, RefusesBadArguments) {
    const array in = af::constant(1, 4, 4, 2), matrix = af::identity(3, 3);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"transform", "s32"}, [&] { af::transform(in, matrix.as(s32)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"transform", "3x2"}, [&] { af::transform(in, af::identity(2, 3)); }));
    EXPECT_TRUE(
        throws(AF_ERR_SIZE, {"transform", "axis 2"}, [&] { af::transform(in, af::identity(3, 3, 3)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"transform", "pixels"}, [&] { af::transform(array(), matrix); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"translate", "odim0 is -1"}, [&] { af::translate(in, 1, 1, -1, 2); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"scale", "scale0"}, [&] { af::scale(in, 0, 1); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"scale", "odim0 is -1"}, [&] { af::scale(in, 2, 2, -1, 0); }));
    for (const float bad : {NAN, INFINITY}) {
        EXPECT_TRUE(throws(AF_ERR_ARG, {"rotate", "theta"}, [&] { af::rotate(in, bad); }));
        EXPECT_TRUE(throws(AF_ERR_ARG, {"translate", "trans0"}, [&] { af::translate(in, bad, 0); }));
        EXPECT_TRUE(throws(AF_ERR_ARG, {"translate", "trans1"}, [&] { af::translate(in, 0, bad); }));
        EXPECT_TRUE(throws(AF_ERR_ARG, {"scale", "scale0"}, [&] { af::scale(in, bad, 1, 4, 4); }));
        EXPECT_TRUE(throws(AF_ERR_ARG, {"scale", "scale1"}, [&] { af::scale(in, 1, bad, 4, 4); }));
        EXPECT_TRUE(throws(AF_ERR_ARG, {"skew", "skew0"}, [&] { af::skew(in, bad, 0); }));
        EXPECT_TRUE(throws(AF_ERR_ARG, {"skew", "skew1"}, [&] { af::skew(in, 0, bad); }));
    }
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"skew", "method"}, [&] { af::skew(in, 0, 0, 0, 0, true, AF_INTERP_LINEAR); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"transformCoordinates", "3x3"}, [&] { af::transformCoordinates(in, 1, 1); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"transformCoordinates", "s32"},
                       [&] { af::transformCoordinates(matrix.as(s32), 1, 1); }));
}

}  // namespace
}  // namespace kiln::test
