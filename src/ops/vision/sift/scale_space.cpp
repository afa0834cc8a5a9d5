#include "ops/vision/sift/scale_space.hpp"

#include <cmath>

#include "core/graph.hpp"
#include "ops/convolve.hpp"
#include "ops/image/gaussian.hpp"
#include "ops/image/resize.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops::sift {
namespace {

namespace graph = core::graph;

/// An octave's pixels magnify the rounding errors in a keypoint's position. From this one on they are so few
/// that f64 costs little.
constexpr std::size_t firstPreciseOctave = 2;

/// Weights that take an image from one blur to another, and reach three deviations each way.
Array weightsBetween(core::Device& device, Type type, double from, double to) {
    constexpr double leastVariance = 0.01;
    const double sigma = std::sqrt(std::max(to * to - from * from, leastVariance));
    return gaussianWeights(device, type, std::lround(6 * sigma + 1) | 1, sigma).contiguous();
}

Array blurred(const Array& image, const Array& weights) {
    return convolveSeparably(image, weights, weights, Extent::centred);
}

}  // namespace

ScaleSpace::ScaleSpace(const Array& image, double blur, double sigma, Index intervals)
    : sigma_(sigma), intervals_(intervals) {
    for (Index rows = image.dims()[0], columns = image.dims()[1]; std::min(rows, columns) > 2 * margin;
         rows /= 2, columns /= 2) {
        octaves_.push_back({layerSize_, rows, columns});
        layerSize_ += rows * columns;
    }
    core::Device& device = *image.device();
    differences_ = Array::allocate(device, Type::f32, Dims((intervals + 2) * layerSize_));
    intensities_ = Array::allocate(device, Type::f32, Dims(intervals * layerSize_));
    const Array table = Array::copyOf(device, Type::s64, Dims(3, std::ssize(octaves_)), octaves_.data(),
                                      core::Transfer::toDevice);
    const bool fits32Bits = differences_.elements() <= scalar::highest<scalar::s32>();
    table_ = cast(table, fits32Bits ? Type::s32 : Type::s64).contiguous();
    fill(blurred(image, weightsBetween(device, image.type(), blur, sigma)));
}

void ScaleSpace::fill(Array base) {
    std::vector<Array> weights(intervals_ + 2);
    for (std::size_t number = 0; number < octaves_.size(); ++number) {
        const Octave& octave = octaves_[number];
        const auto store = [&](Array& target, Index layer, const Array& image) {
            target.assign({octave.start + layer * layerSize_, {1}}, flat(cast(image, Type::f32)));
        };
        if (number > 0) base = resize(base, octave.rows, octave.columns, Interpolation::linear);
        Array current = cast(base, number < firstPreciseOctave ? base.type() : Type::f64).contiguous();
        for (Index layer = 0; layer < std::ssize(weights); ++layer) {
            if (number == 0 || number == firstPreciseOctave)
                weights[layer] =
                    weightsBetween(*base.device(), current.type(), sigmaOf(layer), sigmaOf(layer + 1));
            const Array next = blurred(current, weights[layer]);
            store(differences_, layer, next - current);
            current = next;
            if (layer >= intervals_) continue;
            store(intensities_, layer, next);
            base = next;
        }
    }
}

double ScaleSpace::sigmaOf(Index layer) const {
    return sigma_ * std::exp2(static_cast<double>(layer) / static_cast<double>(intervals_));
}

ScaleSpace::Sites ScaleSpace::locate(const Array& places) const {
    const Array pixel = places % layerSize_;
    const Array starts = flatAlong(slices(table_, 0, 0, 1), 3);
    const Array octave = (cast(reduce(Reduction::count, starts <= pixel, 3), placeType()) - 1).contiguous();
    const auto member = [&](Index which) {
        return graph::gather(flat(slices(table_, 0, which, 1)), places.dims(), {octave});
    };
    const Array rows = member(1);
    const Array inOctave = pixel - member(0);
    Sites sites{places, octave, inOctave % rows, inOctave / rows, rows, member(2)};
    core::evaluate(std::array{sites.places, sites.row, sites.column, sites.rows, sites.columns});
    return sites;
}

Array ScaleSpace::intensityAt(const Array& places) const {
    return graph::gather(intensities_, places.dims(), {places - layerSize_});
}

Array ScaleSpace::differenceAt(const Array& places) const {
    return graph::gather(differences_, places.dims(), {places});
}

Array ScaleSpace::Sites::hasRoom(const Array& down, const Array& right, Index room) const {
    const auto isWithin = [&](const Array& at, const Array& extent) {
        return (at >= room) & (at < extent - room);
    };
    return isWithin(row + down, rows) & isWithin(column + right, columns);
}

Array ScaleSpace::Sites::placesAt(const Array& down, const Array& right) const {
    return places + down + right * rows;
}

}  // namespace kiln::ops::sift
