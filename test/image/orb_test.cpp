// ORB's features and descriptors.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "image/corner_scenes.hpp"

namespace kiln::test::corners {
namespace {

using af::array;
using af::dim4;
using af::features;

struct Described {
    explicit Described(const array& image, unsigned most = 150, unsigned levels = 2, bool blurs = true) {
        af::orb(found, descriptors, image, 20, most, 1.5F, levels, blurs);
    }

    features found;
    array descriptors;
};

/// In `drawn`'s terms.
std::vector<Place> placesOf(const features& found, double side) {
    const auto x = valuesOf(found.getX()), y = valuesOf(found.getY());
    std::vector<Place> places(x.size());
    for (std::size_t i = 0; i < x.size(); ++i)
        places[i] = Place(x[i], y[i]) - Place(side - 1, side - 1) / 2.0;
    return places;
}

/// Which of `others` is fewest bits away from descriptor `number`.
std::size_t nearestTo(const std::vector<unsigned>& own, std::size_t number,
                      const std::vector<unsigned>& others) {
    std::vector<int> distances(others.size() / 8);
    for (std::size_t i = 0; i < others.size(); ++i)
        distances[i / 8] += std::popcount(others[i] ^ own[number * 8 + i % 8]);
    return std::ranges::min_element(distances) - distances.begin();
}

KILN_SUITE(Orb, everyBackend());

TEST_P(Orb, MatchesATurnedAndShiftedScene) {
    const Described first(drawn(clutter(), 192).upload());
    const auto places = placesOf(first.found, 192);
    const auto bits = valuesOf<unsigned>(first.descriptors);
    const Place shift(4.3, -2.6);
    for (const double angle : {0.0, 0.4, std::numbers::pi / 4, 2.7}) {
        const Described second(drawn(clutter(), 192, angle, shift).upload());
        const auto others = placesOf(second.found, 192);
        const auto otherBits = valuesOf<unsigned>(second.descriptors);
        int foundAgain = 0, matched = 0;
        for (std::size_t i = 0; i < places.size(); ++i) {
            const auto isIt = [&](Place other) {
                return std::abs(places[i] * std::polar(1.0, angle) + shift - other) < 3;
            };
            foundAgain += std::ranges::any_of(others, isIt) ? 1 : 0;
            matched += isIt(others[nearestTo(bits, i, otherBits)]) ? 1 : 0;
        }
        EXPECT_GT(foundAgain, 0.75 * 150) << "angle " << angle;
        EXPECT_GT(matched, 0.7 * foundAgain) << "angle " << angle;
    }
}

TEST_P(Orb, KeepsItsBitsUnderAWholeShift) {
    const array image = af::round(drawn(clutter(), 192).upload());
    const Described first(image, 40, 1, false), second(af::shift(image, 3, -2), 40, 1, false);
    EXPECT_TRUE(matches(second.found.getX(), first.found.getX() - 2));
    EXPECT_TRUE(matches(second.found.getY(), first.found.getY() + 3));
    EXPECT_TRUE(matches(second.descriptors, first.descriptors));
    EXPECT_TRUE(matches(Described(image.as(u8), 40, 1, false).descriptors, first.descriptors));
}

// Users store descriptors, so the pairs, their order, the steering and the blur must never change.
TEST_P(Orb, KeepsItsPattern) {
    // On a slope, so that few pixels of the patch are nearly equal.
    const array slope = 0.37 * af::range(dim4(64, 64), 0) + 0.59 * af::range(dim4(64, 64), 1);
    const array image = drawn(clutter(), 64).upload() + slope;
    // Far more than a backend's rounding.
    const array noise = Host::random(f32, dim4(64, 64), 1, -0.01, 0.01).upload();
    const auto expectBits = [&](bool blurs, const std::array<unsigned, 8>& stored) {
        for (const array& in : {image, image + noise}) {
            const auto bits = valuesOf<unsigned>(Described(in, 1, 1, blurs).descriptors);
            ASSERT_EQ(bits.size(), stored.size());
            int changed = 0;
            for (std::size_t word = 0; word < bits.size(); ++word)
                changed += std::popcount(bits[word] ^ stored[word]);
            EXPECT_LE(changed, 4) << "blurs: " << blurs;
        }
    };
    expectBits(false, {0x4613e6ad, 0xf46f74fc, 0x3f45205c, 0x4db5d601, 0xc0d5c11b, 0x5000c997, 0x51696683,
                       0xae12e7e5});
    expectBits(true, {0x4213e60f, 0xfe7d7cfc, 0x7b44245c, 0x4db0d701, 0xc055d180, 0x4028c997, 0xd0496303,
                      0x2412e7e1});
}

TEST_P(Orb, EveryBitIsInformative) {
    const auto bits = valuesOf<unsigned>(Described(drawn(clutter(), 192).upload()).descriptors);
    ASSERT_EQ(bits.size(), 8U * 150);
    double bias = 0;
    for (unsigned bit = 0; bit < 256; ++bit) {
        int ones = 0;
        for (std::size_t word = bit / 32; word < bits.size(); word += 8)
            ones += static_cast<int>(bits[word] >> bit % 32 & 1U);
        EXPECT_NEAR(ones, 75, 65) << "bit " << bit;
        bias += std::abs(ones - 75) / 150.0 / 256;
    }
    EXPECT_LT(bias, 0.2);
}

TEST_P(Orb, PointsIntoARectangleFromItsCorners) {
    const Host image = drawn({{0, {20, 20}, 1, 240}}, 96);
    const Described orb(image.upload(), 10, 1);
    const long double eighth = std::numbers::pi / 4;
    EXPECT_TRUE(matches(orb.found.getX(), Host::column(f32, {28, 28, 67, 67})));
    EXPECT_TRUE(matches(orb.found.getY(), Host::column(f32, {28, 67, 28, 67})));
    EXPECT_TRUE(matches(orb.found.getOrientation(),
                        Host::column(f32, {eighth, -eighth, 3 * eighth, -3 * eighth}), {.absolute = 1e-5}));
    // The window is summed, not averaged, and a slope is the whole difference, in thousands.
    const double score =
        harrisModel(pixelsOf(image), std::vector(7, 1.0), 0.04)(28, 28) * std::pow(49 * 4e-6, 2);
    EXPECT_TRUE(matches(orb.found.getScore(), af::constant(score, 4), {.relative = 1e-5}));
}

TEST_P(Orb, SharesItsFeaturesAmongTheLevels) {
    const array image = drawn(clutter(), 192).upload();
    const auto sizes = valuesOf(Described(image, 38, 3).found.getSize());
    EXPECT_EQ(sizes.size(), 38U);
    EXPECT_NEAR(static_cast<double>(std::ranges::count(sizes, 31.0F)), 18, 1);
    EXPECT_NEAR(static_cast<double>(std::ranges::count(sizes, 46.5F)), 12, 1);
    EXPECT_NEAR(static_cast<double>(std::ranges::count(sizes, 69.75F)), 8, 2);
    EXPECT_EQ(Described(image, 1, ~0U).descriptors.dims(), dim4(8, 1));
}

TEST_P(Orb, SurvivesSmallImagesAndNan) {
    for (const array& in : {array(), af::constant(1, 96), af::constant(1, 8, 8), af::constant(1, 96, 96)}) {
        const Described none(in);
        EXPECT_EQ(none.found.getNumFeatures(), 0U);
        EXPECT_TRUE(none.descriptors.isempty());
    }
    Host image = drawn({{0, {20, 20}, 1, 240}}, 96);
    image.set(image.indexOf({35, 35, 0, 0}), NAN);
    EXPECT_EQ(Described(image.upload(), 10, 1).descriptors.dims(), dim4(8, 4));
}

TEST_P(Orb, RefusesBadParameters) {
    const array in = af::constant(0, 64, 64);
    features found;
    array bits;
    EXPECT_TRUE(throws(AF_ERR_ARG, {"orb", "64x64x3"}, [&] { af::orb(found, bits, af::tile(in, 1, 1, 3)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"fast_thr"}, [&] { af::orb(found, bits, in, 0); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"max_feat"}, [&] { af::orb(found, bits, in, 20, 0); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"scl_fctr"}, [&] { af::orb(found, bits, in, 20, 9, NAN); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"levels"}, [&] { af::orb(found, bits, in, 20, 9, 2, 0); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"levels", "256"}, [&] { af::orb(found, bits, in, 20, ~0U, 1.000001F, ~0U); }));
}

}  // namespace
}  // namespace kiln::test::corners
