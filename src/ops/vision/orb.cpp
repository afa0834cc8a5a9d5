#include "ops/vision/orb.hpp"

#include <cmath>
#include <random>

#include "ops/convolve.hpp"
#include "ops/image/gaussian.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/resize.hpp"
#include "ops/image/window.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"
#include "ops/vision/fast.hpp"
#include "ops/vision/harris.hpp"

namespace kiln::ops {
namespace {

constexpr int patchSide = 31;
constexpr int patchRadius = patchSide / 2;
/// Half the patch's diagonal, so that it fits at any angle.
constexpr Index edge = 22;
constexpr Index bitsInWord = 32;
constexpr Index words = 8;
constexpr Index bits = words * bitsInWord;
constexpr std::size_t mostLevels = 256;

/// The pairs of points that the bits compare. A column holds x and y of one point and then of the other, with
/// x along the feature's orientation.
///
/// They are drawn as in Calonder and others, "BRIEF" (2010): from an isotropic Gaussian whose sigma is a
/// fifth of the patch's side. A steered patch grows brighter along x, so a pair that lies along x would
/// nearly always give the same bit. Only those that lie across it are kept.
///
/// Stored descriptors depend on every detail of this.
Array comparedPairs(core::Device& device) {
    static const std::vector<float> pairs = [] {
        std::minstd_rand generator;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the standard fixes its numbers
        // Four terms from -5 to 5 have a sigma of 6.3.
        const auto gaussian = [&] {
            int sum = 0;
            for (int term = 0; term < 4; ++term) sum += static_cast<int>(generator() % 11) - 5;
            return sum;
        };
        std::vector<float> kept;
        while (kept.size() < 4 * bits) {
            const std::array pair{gaussian(), gaussian(), gaussian(), gaussian()};
            const auto [x0, y0, x1, y1] = pair;
            const bool fits = std::max(x0 * x0 + y0 * y0, x1 * x1 + y1 * y1) <= patchRadius * patchRadius;
            if (fits && std::abs(y1 - y0) > 2 * std::abs(x1 - x0))
                kept.insert(kept.end(), pair.begin(), pair.end());
        }
        return kept;
    }();
    return Array::copyOf(device, Type::f32, Dims(4, bits), pairs.data(), core::Transfer::toDevice);
}

/// The offsets of the pixels of a square from its centre, as rows.
struct Square {
    Square(core::Device& device, Index side) {
        const auto [row, column] = placesInSquare(device, side, 1, Type::s32);
        down = row - side / 2;
        across = column - side / 2;
        core::evaluate(std::array{down, across});
    }

    Array down, across;
};

/// What all levels use.
struct Tables {
    explicit Tables(const Array& image)
        : window(*image.device(), 7),
          patch(*image.device(), patchSide),
          pairs(comparedPairs(*image.device())),
          blur(gaussianWeights(*image.device(), image.type(), 9, 2)) {}

    Square window, patch;
    Array pairs, blur;
};

Array harrisScores(const Array& image, const Corners& corners, const Square& window) {
    const auto pixels = [&](Index down, Index across) {
        return pixelsAround(image, corners, window.down + down, window.across + across);
    };
    // ArrayFire's scores are those of slopes in thousands of grey levels.
    const Array x = (pixels(0, 1) - pixels(0, -1)) * 1e-3;
    const Array y = (pixels(1, 0) - pixels(-1, 0)) * 1e-3;
    const std::array sums{reduce(Reduction::sum, x * x, 1), reduce(Reduction::sum, x * y, 1),
                          reduce(Reduction::sum, y * y, 1)};
    core::evaluate(sums);
    return harrisResponse(sums[0], sums[1], sums[2], 0.04);
}

/// Directions from each corner to the centroid of the brightness around it.
struct Angles {
    /// Of the square patch, which is the orientation that ArrayFire reports.
    Array ofSquare;
    /// Of the disc inside it, as in the paper. Only this turns with the image, so it steers the descriptor.
    Array ofDisc;
};

Angles anglesOf(const Array& image, const Corners& corners, const Square& patch) {
    const Array square = pixelsAround(image, corners, patch.down, patch.across);
    const Array distanceSquared = patch.down * patch.down + patch.across * patch.across;
    const Array disc = replaced(square, distanceSquared > patchRadius * (patchRadius + 1), 0);
    const auto moment = [](const Array& pixels, const Array& arm) {
        return reduce(Reduction::sum, pixels * arm, 1);
    };
    const std::array moments{moment(square, patch.down), moment(square, patch.across),
                             moment(disc, patch.down), moment(disc, patch.across)};
    core::evaluate(moments);
    return {cast(binary(Op::atan2, moments[0], moments[1]), Type::f32),
            cast(binary(Op::atan2, moments[2], moments[3]), Type::f32)};
}

Array descriptorsOf(const Array& image, const Corners& corners, const Array& angle, const Array& pairs) {
    const Array cos = unary(Op::cos, angle);
    const Array sin = unary(Op::sin, angle);
    core::evaluate(std::array{cos, sin});
    // The clamp is for an angle of NaN.
    const auto whole = [](const Array& offset) {
        return clamped(cast(unary(Op::round, offset), Type::s32), -patchRadius, patchRadius);
    };
    const auto pixels = [&](Index first) {
        const Array x = slices(pairs, 0, first, 1);
        const Array y = slices(pairs, 0, first + 1, 1);
        return pixelsAround(image, corners, whole(x * sin + y * cos), whole(x * cos - y * sin));
    };
    const Array isDarker =
        reshape(transpose(pixels(0) < pixels(2)), Dims(bitsInWord, words, corners.count()));
    const Array place = coordinates(*image.device(), isDarker.dims(), 0);
    const Array packed = reduce(Reduction::sum, binary(Op::shiftLeft, cast(isDarker, Type::u32), place), 0);
    return reshape(packed, Dims(words, corners.count()));
}

/// The members of `Features` as five columns, in the image's own scale. Unlike a join, it is one kernel.
Array featureTable(const Corners& corners, const Array& orientation, double scale) {
    const Features own = featuresAt(corners);
    const Array column = coordinates(*orientation.device(), Dims(1, 5), 1);
    Array table = filledLike(orientation, patchSide * scale);
    int number = 4;
    for (const Array& member :
         {orientation, own.score, unary(Op::round, own.y * scale), unary(Op::round, own.x * scale)})
        table = select(column < number--, member, table);
    return table;
}

/// How much smaller each level is than the image. The pyramid stops a level short of a patch's size.
std::vector<double> scalesOf(const Dims& dims, double factor, Index levels) {
    const auto side = static_cast<double>(std::min(dims[0], dims[1]));
    std::vector<double> scales{1};
    while (std::ssize(scales) < levels && side / (scales.back() * factor * factor) >= patchSide) {
        if (scales.size() == mostLevels)
            fail(Status::argument, "levels is ", levels, ", but must be at most ", mostLevels);
        scales.push_back(scales.back() * factor);
    }
    return scales;
}

}  // namespace

std::pair<Features, Array> orb(const Array& in, double threshold, Index maxFeatures, double scaleFactor,
                               Index levels, bool blurs) {
    checkGreyImage(in, Status::argument);
    checkPositive(threshold, "fast_thr");
    checkPositive(static_cast<double>(maxFeatures), "max_feat");
    checkPositive(static_cast<double>(levels), "levels");
    if (!(scaleFactor > 1)) fail(Status::argument, "scl_fctr is ", scaleFactor, ", but must be above 1");
    if (!hasInterior(in, edge)) return {{}, Array::empty(Type::u32)};

    const std::vector<double> scales = scalesOf(in.dims(), scaleFactor, levels);
    double shares = 0;
    for (const double scale : scales) shares += 1 / scale;

    Array image = copyIfLocked(inWorkingType(in));
    const Tables tables(image);
    std::vector<Array> features;
    std::vector<Array> descriptors;
    Index unallotted = maxFeatures;
    for (const double scale : scales) {
        const auto share = static_cast<Index>(std::ceil(static_cast<double>(maxFeatures) / shares / scale));
        const Index most = std::min(share, unallotted);
        if (most == 0) break;
        unallotted -= most;

        const auto shrunk = [&](int axis) {
            return std::llround(static_cast<double>(in.dims()[axis]) / scale);
        };
        if (scale > 1) image = resize(image, shrunk(0), shrunk(1), Interpolation::linear);
        Corners corners = fastCorners(image, {threshold, 9, true, edge});
        if (corners.count() == 0) continue;
        corners.score = harrisScores(image, corners, tables.window);
        corners = strongest(corners, most);

        const Angles angles = anglesOf(image, corners, tables.patch);
        const Array sampled =
            blurs ? convolveSeparably(image, tables.blur, tables.blur, Extent::centred) : image;
        descriptors.push_back(descriptorsOf(sampled, corners, angles.ofDisc, tables.pairs));

        features.push_back(featureTable(corners, angles.ofSquare, scale));
    }
    if (features.empty()) return {{}, Array::empty(Type::u32)};
    const Array all = join(0, features);
    const auto column = [&](Index number) { return slices(all, 1, number, 1); };
    return {{column(0), column(1), column(2), column(3), column(4)}, join(1, descriptors)};
}

}  // namespace kiln::ops
