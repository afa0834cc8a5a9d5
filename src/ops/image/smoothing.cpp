#include "ops/image/smoothing.hpp"

#include <algorithm>
#include <vector>

#include "core/graph.hpp"
#include "core/sinks.hpp"
#include "ops/failures.hpp"
#include "ops/image/filtering.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;

/// The work for each pixel grows with its square.
constexpr double largestSpatialSigma = 64;
/// A pixel whose window still moves after this many steps is going round in a circle.
constexpr Index mostShifts = 1000;

struct Window {
    Window(double spatialSigma, double chromaticSigma) {
        if (!(spatialSigma >= 0 && spatialSigma <= largestSpatialSigma)) {
            fail(Status::argument, "spatial_sigma is ", spatialSigma, ", but must be 0 to ",
                 largestSpatialSigma);
        }
        if (!(chromaticSigma >= 0))
            fail(Status::argument, "chromatic_sigma is ", chromaticSigma, ", but must be 0 or more");
        radius = std::max<Index>(static_cast<Index>(static_cast<float>(1.5 * spatialSigma)), 1);
        side = 2 * radius + 1;
    }

    /// The row and the column of each of its places, which lie along axis 3.
    std::pair<Array, Array> places(core::Device& device, Type type) const {
        const auto [row, column] = placesInSquare(device, side, 3, Type::u32);
        return {cast(row, type), cast(column, type)};
    }

    Index radius;
    Index side;
};

Array sumOverWindow(const Array& in) { return reduce(Reduction::sum, in, 3); }

/// A count, a sum of rows and a sum of columns are the digits of one u64 in this base, and so leave the other
/// three accumulators of a kernel to the colours. The count, which is highest, needs 16 bits.
constexpr unsigned tallyBits = 24;
constexpr Index tallyBase = Index{1} << tallyBits;

/// Moves a window and a colour for each pixel, until they rest. Only those that still move cost time.
class MeanShift {
public:
    /// `in` has its channels along axis 2. Whole numbers stay whole.
    MeanShift(const Array& in, const Window& window, double chromaticSigma)
        : window_(window), reach_(chromaticSigma * chromaticSigma), isWhole_(!isFloating(in.type())) {
        core::Device& device = *in.device();
        const Dims dims = in.dims().with(2, 1);
        const Dims extent(window.side, window.side);
        // NaN resembles no colour, so the margin needs no test of its own.
        const Array isMargin =
            !extended(graph::constant(device, Scalar(scalar::b8{1}), dims), extent, Border::zero);
        for (Index channel = 0; channel < in.dims()[2]; ++channel) {
            const Array plane = inWorkingType(slices(in, 2, channel, 1));
            padded_.push_back(flat(nanWhere(isMargin, extended(plane, extent, Border::clamp)).contiguous()));
            colours_.push_back(flat(plane).copy());
        }

        const core::Strides strides = isMargin.dims().denseStrides();
        const Type index = isMargin.elements() <= scalar::highest<scalar::s32>() ? Type::s32 : Type::s64;
        const auto along = [&](int axis) {
            return cast(coordinates(device, dims, axis), index) * strides[axis];
        };
        columnStride_ = strides[1];
        corners_ = flat(along(0) + along(1) + along(3)).copy();
        moving_ = cast(graph::positions(device, corners_.dims()), index).contiguous();
        const auto [row, column] = window.places(device, Type::u64);
        offsets_ = cast(row + column * columnStride_, index).contiguous();
        tallies_ = ((column + tallyBase) * tallyBase + row).contiguous();
    }

    bool isAtRest() const { return moving_.isEmpty(); }
    const std::vector<Array>& colours() const { return colours_; }

    void step() {
        // The colours, and then the corner.
        std::vector<Array> state;
        state.reserve(colours_.size() + 1);
        for (const Array& colour : colours_) state.push_back(takeAlong(colour, 0, moving_));
        state.push_back(takeAlong(corners_, 0, moving_));
        core::evaluate(state);
        const std::vector<Array> sums = sumsOfSimilar(state);

        const auto digit = [&](unsigned place) {
            const Array& tally = sums.back();
            return cast(binary(Op::shiftRight, tally, filledLike(tally, tallyBits * place)) & (tallyBase - 1),
                        Type::s32);
        };
        const Array isAlone = !digit(2);
        const Array count = replaced(digit(2), isAlone, 1);
        const Array down = replaced(digit(0) / count - window_.radius, isAlone, 0);
        const Array across = replaced(digit(1) / count - window_.radius, isAlone, 0);

        std::vector<Array> next;
        Array isRecoloured = filledLike(isAlone, 0);
        for (std::size_t channel = 0; channel < colours_.size(); ++channel) {
            const Array mean = state[channel] + sums[channel] / count;
            next.push_back(isWhole_ ? unary(Op::trunc, mean) : mean);
            isRecoloured = isRecoloured | binary(Op::notEqual, next.back(), state[channel]);
        }
        next.push_back(state.back() + down + cast(across, corners_.type()) * columnStride_);
        // A step of one pixel that changes no colour counts as rest.
        next.push_back(squared(down) + squared(across) > cast(!isRecoloured, Type::s32));
        core::evaluate(next);

        const core::Destinations own{{}, moving_, true};
        for (std::size_t channel = 0; channel < colours_.size(); ++channel)
            core::scatter(colours_[channel], own, next[channel]);
        core::scatter(corners_, own, next[colours_.size()]);
        moving_ = core::compact(next.back(), moving_);
    }

private:
    /// Over the pixels of each window that resemble its colour: the differences in each channel, and the
    /// tally.
    std::vector<Array> sumsOfSimilar(const std::vector<Array>& state) const {
        const Array positions = state.back() + offsets_;
        std::vector<Array> sums;
        Array distance;
        for (std::size_t channel = 0; channel < padded_.size(); ++channel) {
            sums.push_back(graph::gather(padded_[channel], positions.dims(), {positions}) - state[channel]);
            const Array term = squared(sums.back());
            distance = channel == 0 ? term : distance + term;
        }
        sums.push_back(stretch(tallies_, positions.dims()));
        const Array isSimilar = distance <= reach_;
        for (Array& sum : sums) sum = sumOverWindow(select(isSimilar, sum, filledLike(sum, 0)));
        core::evaluate(sums);
        return sums;
    }

    Window window_;
    double reach_;
    bool isWhole_;
    Index columnStride_;
    std::vector<Array> padded_;
    /// For each place in a window.
    Array offsets_;
    Array tallies_;
    /// For each pixel: its colour, and where its window begins in a padded channel.
    std::vector<Array> colours_;
    Array corners_;
    Array moving_;
};

}  // namespace

Array bilateral(const Array& in, double spatialSigma, double chromaticSigma, IsColour isColour) {
    checkReal(in, "in");
    const Window window(spatialSigma, chromaticSigma);
    if (isColour == IsColour::yes && in.dims().rank() == 1)
        fail(Status::size, "in is ", in.dims(), ", but a colour image has at least 2 axes");
    Array pixels = copyIfLocked(inWorkingType(in));
    if (in.isEmpty() || spatialSigma == 0 || chromaticSigma == 0) return pixels;

    // Capped, so that a tiny sigma gives the centre 0 times a number and not 0 times infinity.
    const auto falloff = [](double sigma) { return -std::min(0.5 / (sigma * sigma), 1e38); };
    in.evaluate();
    const Array around =
        windows(extended(pixels, Dims(window.side, window.side), Border::clamp), window.side, window.side);
    const Array centre = reshape(pixels, around.dims().with(3, 1));
    const auto [row, column] = window.places(*in.device(), pixels.type());
    const Array nearness =
        (squared(row - window.radius) + squared(column - window.radius)) * falloff(spatialSigma);
    const Array difference = around - centre;
    const Array weight = unary(Op::exp, nearness + squared(difference) * falloff(chromaticSigma));
    // Together, they share each weight.
    const std::array sums{sumOverWindow(weight * difference), sumOverWindow(weight)};
    core::evaluate(sums);
    return reshape(centre + sums[0] / sums[1], in.dims());
}

Array meanShift(const Array& in, double spatialSigma, double chromaticSigma, Index iterations,
                IsColour isColour) {
    checkReal(in, "in");
    const Window window(spatialSigma, chromaticSigma);
    if (iterations < 1) fail(Status::argument, "iter is ", iterations, ", but must be at least 1");
    if (in.isEmpty()) return in;
    const Dims& dims = in.dims();
    if (isColour == IsColour::yes && dims[2] != 3)
        fail(Status::size, "in is ", dims, ", but a colour image has 3 planes along axis 2");

    const Dims images = isColour == IsColour::yes ? dims : Dims(dims[0], dims[1], 1, dims[2] * dims[3]);
    in.evaluate();
    MeanShift search(reshape(in, images), window, chromaticSigma);
    for (Index round = 0; round < std::min(iterations, mostShifts) && !search.isAtRest(); ++round)
        search.step();
    std::vector<Array> channels;
    for (const Array& colour : search.colours())
        channels.push_back(reshape(cast(colour, in.type()), images.with(2, 1)));
    return reshape(join(2, channels), dims);
}

}  // namespace kiln::ops
