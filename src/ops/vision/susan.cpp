#include "ops/vision/susan.hpp"

#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"
#include "ops/operators.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

/// For each pixel inside the edge, how many of those nearer than `radius` are about as bright.
Array similarArea(const Array& image, Index radius, double difference, Index edge) {
    const Index reach = std::max<Index>(radius - 1, 0);
    const Index side = 2 * reach + 1;
    const Array around = windows(interior(image, edge - reach), side, side);
    const Array contrast = (around - interior(image, edge)) / difference;
    const Array square = contrast * contrast;

    const auto [row, column] = placesInSquare(*image.device(), side, 3, Type::s64);
    const Array down = row - reach;
    const Array across = column - reach;
    const Array isOutside = down * down + across * across >= radius * radius;
    isOutside.evaluate();
    return reduce(Reduction::sum, replaced(unary(Op::exp, -(square * square * square)), isOutside, 0), 3);
}

}  // namespace

Features susan(const Array& in, Index radius, double difference, double area, double featureRatio,
               Index edge) {
    checkGreyImage(in, Status::argument);
    if (radius > edge)
        fail(Status::argument, "radius is ", radius, ", but must be at most edge, which is ", edge);
    checkPositive(difference, "diff_thr");
    checkPositive(area, "geom_thr");
    checkFeatureRatio(featureRatio);
    if (!hasInterior(in, static_cast<double>(edge + 1))) return {};

    const Array image = inWorkingType(in);
    image.evaluate();
    const Array shortfall = area - similarArea(image, radius, difference, edge);
    const Corners peaks = peaksOf(select(shortfall > 0, shortfall, filledLike(shortfall, 0)), edge);
    const auto most = static_cast<float>(static_cast<double>(in.elements()) * featureRatio);
    Features found = featuresAt(strongest(peaks, static_cast<Index>(most)));
    // Unlike its other detectors, ArrayFire's counts x along axis 0.
    std::swap(found.x, found.y);
    return found;
}

}  // namespace kiln::ops
