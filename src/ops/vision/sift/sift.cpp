#include "ops/vision/sift/sift.hpp"

#include <cmath>

#include "core/sinks.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/resize.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/vision/sift/extrema.hpp"
#include "ops/vision/sift/refine.hpp"

namespace kiln::ops::sift {
namespace {

/// What Lowe takes a camera to leave.
constexpr double blurOfInput = 0.5;
/// Far more than is of use. Memory grows with the first, and time with the square of the second.
constexpr Index mostIntervals = 64;
constexpr double largestSigma = 32;

void check(const Array& image, const Settings& settings) {
    checkGreyImage(image, Status::argument);
    const auto require = [](bool holds, const char* argument, auto given, const auto&... wanted) {
        if (!holds) fail(Status::argument, argument, " is ", given, ", but must be ", wanted...);
    };
    const auto& [intervals, contrast, edgeRatio, sigma, doublesInput, intensityScale, featureRatio] =
        settings;
    require(intervals >= 1 && intervals <= mostIntervals, "n_layers", intervals, "1 to ", mostIntervals);
    checkPositive(contrast, "contrast_thr");
    require(edgeRatio >= 1, "edge_thr", edgeRatio, "at least 1");
    require(sigma > blurOfInput && sigma <= largestSigma, "init_sigma", sigma, "above ", blurOfInput,
            " and at most ", largestSigma);
    checkPositive(intensityScale, "intensity_scale");
    checkPositive(featureRatio, "feature_ratio");
}

Array findKeypoints(const ScaleSpace& space, const Settings& settings) {
    const double leastContrast = settings.contrast / static_cast<double>(settings.intervals);
    const double ratio = std::min(settings.featureRatio, static_cast<double>(settings.intervals));
    const auto most = static_cast<Index>(std::ceil(ratio * static_cast<double>(space.layerSize())));
    // Refinement seldom doubles a contrast, so fainter extrema are not worth it.
    return refine(space, findExtrema(space, leastContrast / 2), leastContrast, settings.edgeRatio, most);
}

/// In the pixels of the input, which octave 0 has enlarged by `zoom`.
Features featuresOf(const ScaleSpace& space, const Oriented& keypoints, Index zoom) {
    const ScaleSpace::Sites sites = space.locate(keypoints.places);
    const Peaks peaks(space, sites);
    const Array pixel =
        cast(binary(Op::shiftLeft, filledLike(sites.octave, 1), sites.octave), Type::f32) / zoom;
    const Array layer = cast(sites.places / space.layerSize(), Type::f32);
    const Features features{.x = (cast(sites.column, Type::f32) + peaks.right) * pixel,
                            .y = (cast(sites.row, Type::f32) + peaks.down) * pixel,
                            .score = peaks.contrast,
                            .orientation = 360 - 360 * keypoints.angles,
                            .size = 2 * space.sigmaOf(0) * pow2(layer / space.intervals()) * pixel};
    core::evaluate(std::array{features.x, features.y, features.score, features.orientation, features.size});
    return features;
}

}  // namespace

Described findAndDescribe(const Array& image, const Settings& settings, Cells cells) {
    check(image, settings);
    const Index zoom = settings.doublesInput ? 2 : 1;
    const Index rows = zoom * image.dims()[0];
    const Index columns = zoom * image.dims()[1];
    if (image.isEmpty() || std::min(rows, columns) <= 2 * margin) return {};

    const Array scaled = inWorkingType(image) * settings.intensityScale;
    const ScaleSpace space(zoom == 1 ? scaled : resize(scaled, rows, columns, Interpolation::linear),
                           blurOfInput * static_cast<double>(zoom), settings.sigma, settings.intervals);
    const Array places = findKeypoints(space, settings);
    if (places.isEmpty()) return {};

    // In whatever octave, the keypoints of a layer have windows of one size.
    std::vector<Array> described;
    std::vector<Array> angles;
    std::vector<Array> descriptors;
    for (Index layer = 1; layer <= settings.intervals; ++layer) {
        const Array isInLayer = binary(Op::equal, places / space.layerSize(), filledLike(places, layer));
        const Oriented keypoints = orient(space, core::compact(isInLayer, places), space.sigmaOf(layer));
        if (keypoints.places.isEmpty()) continue;
        described.push_back(keypoints.places);
        angles.push_back(keypoints.angles);
        descriptors.push_back(describe(space, keypoints, space.sigmaOf(layer), cells));
    }
    if (described.empty()) return {};
    return {featuresOf(space, {join(0, described), join(0, angles)}, zoom), join(1, descriptors)};
}

}  // namespace kiln::ops::sift
