#include "ops/vision/sift/describe.hpp"

#include <cmath>
#include <numbers>

#include "ops/blas.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"
#include "ops/vision/batches.hpp"
#include "ops/vision/sift/gradients.hpp"

// A pixel's vote for a direction in a cell is its share in the one times its share in the other, so a
// descriptor is a product of two matrices. Pixels lie along axis 0, cells or directions along axis 1, and
// keypoints along axis 2.
namespace kiln::ops::sift {
namespace {

constexpr Index gridSide = 4;
/// In units of the keypoint's sigma.
constexpr double squareWidth = 3;

constexpr Index sectors = 8;
/// Where the disc and the rings end, if the window's radius is the last.
constexpr std::array ringEnds{6.0, 11.0, 15.0};

struct Shape {
    Index cells;
    Index directions;
};

constexpr Shape shapeOf(Cells cells) {
    return cells == Cells::grid ? Shape{gridSide * gridSide, 8} : Shape{1 + 2 * sectors, 16};
}

Array numbered(const Array& model, Index count) { return coordinates(*model.device(), Dims(1, count), 1); }
Array real(const Array& in) { return cast(in, Type::f32); }
Array positivePart(const Array& in) { return binary(Op::max, in, filledLike(in, 0)); }

/// The share of a position in a bin, by linear interpolation.
Array shareOnLine(const Array& position, const Array& bin) {
    return positivePart(1 - unary(Op::abs, position - bin));
}

/// The same for an angle in turns, among so many bins of a circle.
Array shareOnCircle(const Array& angle, const Array& bin, Index bins) {
    const Array position = ((angle - unary(Op::floor, angle)) * bins).contiguous();
    const double half = static_cast<double>(bins) / 2;
    const Array fromOpposite = unary(Op::abs, unary(Op::abs, position - bin) - half);
    return positivePart(fromOpposite - (half - 1));
}

Array sharesInGrid(const Window& window, const Array& angles, double width) {
    const Array radians = angles * (2 * std::numbers::pi);
    const Array cosine = unary(Op::cos, radians) / width;
    const Array sine = unary(Op::sin, radians) / width;
    core::evaluate(std::array{cosine, sine});
    const Array x = real(window.right) * cosine - real(window.down) * sine;
    const Array y = real(window.right) * sine + real(window.down) * cosine;
    const Array centres = real(numbered(angles, gridSide)) - (gridSide - 1) / 2.0;
    const Array inColumns = shareOnLine(x, centres);
    const Array inRows = shareOnLine(y, centres);
    core::evaluate(std::array{inColumns, inRows});
    const Array inSquares = reorder(inColumns, {0, 1, 3, 2}) * reorder(inRows, {0, 3, 1, 2});
    return reshape(inSquares, inRows.dims().with(1, gridSide * gridSide));
}

/// A Gaussian of half the grid's width.
Array falloffInGrid(const Window& window, double width) {
    const double sigma = width * gridSide / 2;
    return unary(Op::exp, window.squaredDistances() * (-0.5 / (sigma * sigma)));
}

/// For each cell, the weight of each pixel in its ring. As in ArrayFire, a pixel some fraction of the way
/// through a ring gives that fraction to the nearer of the adjoining ones, and weights decay exponentially.
Array falloffInRings(const Window& window) {
    const auto [disc, inner, outer] = ringEnds;
    const Array r = unary(Op::sqrt, window.squaredDistances()) / window.radius * outer;
    const Array position =
        select(r < disc, r / disc,
               select(r < inner, 1 + (r - disc) / (inner - disc), 2 + (r - inner) / (outer - inner)));
    const Array own = unary(Op::floor, position);
    const Array fraction = position - own;
    const Array adjoining = select(fraction > 0.5, own + 1, own - 1);
    const Array ring = real((numbered(r, shapeOf(Cells::logPolar).cells) + (sectors - 1)) / sectors);
    const Array share = shareOnLine(own, ring) * (1 - fraction) + shareOnLine(adjoining, ring) * fraction;
    return replaced(share * unary(Op::exp, r * (-2 / outer)), r > outer, 0);
}

Array sharesInSectors(const Window& window, const Array& angles) {
    const Array bearings = turnsOf(real(window.down), real(window.right)).contiguous();
    const Array cell = numbered(angles, shapeOf(Cells::logPolar).cells);
    return replaced(shareOnCircle(bearings + angles, real((cell + (sectors - 1)) % sectors), sectors), !cell,
                    1);
}

/// Of unit length, with no element so large that a change of lighting could upset it, and then as bytes.
Array normalized(const Array& histograms) {
    const auto unit = [](const Array& in) {
        return in / unary(Op::sqrt, reduce(Reduction::sum, in * in, 0));
    };
    return unary(Op::round, clamped(unit(clamped(unit(histograms), 0, 0.2)) * 512, 0, 255));
}

}  // namespace

Array describe(const ScaleSpace& space, const Oriented& keypoints, double sigma, Cells cells) {
    const bool isGrid = cells == Cells::grid;
    const Shape shape = shapeOf(cells);
    const double width = squareWidth * sigma;
    // It holds the grid at any angle, and the half square beyond that still has a share in it.
    const Window window(space, std::lround(width * (gridSide + 1) / std::numbers::sqrt2));
    const Array falloff = (isGrid ? falloffInGrid(window, width) : falloffInRings(window)).contiguous();

    std::vector<Array> parts;
    const Index elementsEach = window.pixels() * (shape.cells + shape.directions);
    forEachRun(keypoints.places.elements(), elementsEach, [&](Index first, Index count) {
        const Gradients gradients(space, slices(keypoints.places, 0, first, count), window);
        const Array angles = flatAlong(slices(keypoints.angles, 0, first, count), 2);
        const Array inDirections =
            gradients.magnitude * shareOnCircle(gradients.direction - angles,
                                                real(numbered(angles, shape.directions)), shape.directions);
        const Array inCells =
            falloff * (isGrid ? sharesInGrid(window, angles, width) : sharesInSectors(window, angles));
        const Array histograms = matmul(inDirections, inCells, MatrixForm::transposed);
        parts.push_back(reshape(histograms, Dims(shape.cells * shape.directions, count)));
    });
    return normalized(join(1, parts)).contiguous();
}

}  // namespace kiln::ops::sift
