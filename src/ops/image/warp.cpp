#include "ops/image/warp.hpp"

#include <algorithm>
#include <cmath>

#include "core/graph.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/resize.hpp"
#include "ops/image/window.hpp"
#include "ops/matrices.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;

/// The elements of a batch of 3 x 2 or 3 x 3 matrices, column by column. A column weighs a pixel's two
/// coordinates and 1; the first two give a place, and the third, if any, divides them.
using Coefficients = std::vector<Array>;
using Affine = std::array<float, 6>;

/// How far before the first pixel a place may lie and still count as on it, for the sake of rounding errors.
constexpr double roundingMargin = 1e-4;
/// Up to here, f32 gives a place to 1/256 of a pixel.
constexpr Index longestInF32 = 1 << 16;

Type coordinateType(const Array& in, const Dims& dims) {
    return std::max({in.dims()[0], in.dims()[1], dims[0], dims[1]}) > longestInF32 ? Type::f64 : Type::f32;
}

void checkExtents(const Array& in, Canvas canvas) {
    checkHasPixels(in);
    if (canvas.rows < 0 || canvas.columns < 0) {
        fail(Status::size, "odim0 is ", canvas.rows, " and odim1 is ", canvas.columns,
             ", but neither may be negative");
    }
}

Dims resultDims(const Array& in, Canvas canvas, const Dims& matrices = Dims()) {
    checkExtents(in, canvas);
    Dims dims = canvas.isGiven() ? in.dims().with(0, canvas.rows).with(1, canvas.columns) : in.dims();
    for (const int axis : {2, 3}) {
        if (dims[axis] == 1) dims[axis] = matrices[axis];
        if (matrices[axis] != 1 && matrices[axis] != dims[axis]) {
            fail(Status::size, "batches differ along axis ", axis, ": in is ", in.dims(), ", transform is ",
                 matrices);
        }
    }
    checkDims(dims, "the result");
    return dims;
}

Coefficients coefficientsOf(const Array& matrices) {
    Coefficients elements;
    for (Index k = 0; k < 3 * matrices.dims()[1]; ++k)
        elements.push_back(block(matrices, k % 3, k / 3, 1, 1));
    return elements;
}

/// By cofactors, in f64. A singular matrix gives places that are not finite, and so lie outside any image.
Coefficients inverted(const Coefficients& matrices, Type type) {
    Coefficients whole;
    for (const Array& element : matrices) whole.push_back(cast(element, Type::f64));
    while (whole.size() < 9) whole.push_back(filledLike(whole[0], whole.size() == 8 ? 1 : 0));
    const auto at = [&](std::size_t row, std::size_t column) { return whole[row % 3 + column % 3 * 3]; };
    const auto cofactor = [&](std::size_t i, std::size_t j) {
        return at(i + 1, j + 1) * at(i + 2, j + 2) - at(i + 1, j + 2) * at(i + 2, j + 1);
    };
    const Array determinant =
        at(0, 0) * cofactor(0, 0) + at(1, 0) * cofactor(1, 0) + at(2, 0) * cofactor(2, 0);
    Coefficients inverse;
    for (std::size_t k = 0; k < matrices.size(); ++k)
        inverse.push_back(cast(cofactor(k / 3, k % 3) / determinant, type));
    core::evaluate(inverse);
    return inverse;
}

/// Reads `in` at the places that `map` gives. Those up to `margin` before its first pixel count as inside.
Array warp(const Array& in, const Dims& dims, const Coefficients& map, Interpolation method, double margin) {
    const Array row = pixelCoordinates(*in.device(), dims, 0, map[0].type());
    const Array column = pixelCoordinates(*in.device(), dims, 1, map[0].type());
    const auto weighed = [&](int k) { return row * map[3 * k] + column * map[3 * k + 1] + map[3 * k + 2]; };
    const std::optional<Array> divisor = map.size() > 6 ? std::optional(weighed(2)) : std::nullopt;

    std::vector<Place> places;
    std::vector<Array> isInside;
    for (const int axis : {0, 1}) {
        const Array x = divisor ? weighed(axis) / *divisor : weighed(axis);
        const Index length = in.dims()[axis];
        const double end = static_cast<double>(length) - (method == Interpolation::nearest ? 0.5 : 0);
        isInside.push_back((x > -margin) & (x < end));
        Place place = placeOf(binary(Op::max, x, filledLike(x, 0)), axis, length, method);
        place.fraction = cast(place.fraction, info(workingType(in.type())).part);
        places.push_back(place);
    }
    const Array images = stretch(copyIfLocked(in), dims.with(0, in.dims()[0]).with(1, in.dims()[1]));
    const Array values = valuesAt(images, dims, places, method);
    return select(isInside[0] & isInside[1], values, filledLike(values, 0));
}

/// The coefficients are passed at launch.
Array warp(const Array& in, Canvas canvas, const Affine& map, Interpolation method,
           double margin = roundingMargin) {
    const Dims dims = resultDims(in, canvas);
    Coefficients constants;
    for (const float value : map)
        constants.push_back(
            graph::constant(*in.device(), Scalar(value).as(coordinateType(in, dims)), Dims()));
    return warp(in, dims, constants, method, margin);
}

}  // namespace

Array transform(Array in, Array matrices, Canvas canvas, Interpolation method, Inverse inverse) {
    if (matrices.type() != Type::f32 && matrices.type() != Type::f64)
        fail(Status::argument, "transform is ", matrices.type(), ", but must be f32 or f64");
    const Dims& given = matrices.dims();
    if (matrices.isEmpty() || given[0] != 3 || (given[1] != 2 && given[1] != 3))
        fail(Status::size, "transform is ", given, ", but must be 3x2 or 3x3, or a batch of those");
    const Dims dims = resultDims(in, canvas, given);
    colocate({&in, &matrices});
    const Type type = promote(matrices.type(), coordinateType(in, dims));
    const Coefficients map = coefficientsOf(cast(matrices, type));
    return warp(in, dims, inverse == Inverse::yes ? map : inverted(map, type), method, roundingMargin);
}

Array translate(const Array& in, float down, float across, Canvas canvas, Interpolation method) {
    checkFinite(down, "trans0");
    checkFinite(across, "trans1");
    return warp(in, canvas, {1, 0, down, 0, 1, across}, method);
}

Array scale(const Array& in, float down, float across, Canvas canvas, Interpolation method) {
    checkExtents(in, canvas);
    checkFinite(down, "scale0");
    checkFinite(across, "scale1");
    const auto rows = static_cast<double>(in.dims()[0]);
    const auto columns = static_cast<double>(in.dims()[1]);
    float rowStep = 1 / down;
    float columnStep = 1 / across;
    if (!canvas.isGiven()) {
        canvas = {wholePixels(rows * down, "scale0"), wholePixels(columns * across, "scale1")};
    } else if (down == 0 || across == 0) {
        rowStep = static_cast<float>(rows / static_cast<double>(canvas.rows));
        columnStep = static_cast<float>(columns / static_cast<double>(canvas.columns));
    }
    return warp(in, canvas, {rowStep, 0, 0, 0, columnStep, 0}, method);
}

Array skew(const Array& in, float angle0, float angle1, Canvas canvas, Interpolation method,
           Inverse inverse) {
    checkFinite(angle0, "skew0");
    checkFinite(angle1, "skew1");
    float slope0 = std::tan(angle0);
    float slope1 = std::tan(angle1);
    // The interface's `inverse` does not invert: it trades a lone slope's axis, and rescales a pair.
    if (inverse == Inverse::yes && (slope0 == 0 || slope1 == 0)) std::swap(slope0, slope1);
    const float step = inverse == Inverse::yes ? 1 / (1 - slope0 * slope1) : 1;
    return warp(in, canvas, {step, slope1 * step, 0, slope0 * step, step, 0}, method);
}

Array rotate(const Array& in, float angle, Crop crop, Interpolation method) {
    if (in.isEmpty()) return in;
    checkFinite(angle, "theta");
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    const auto extentOf = [&](int axis) {
        const Index own = in.dims()[axis];
        const auto other = static_cast<double>(in.dims()[1 - axis]);
        if (crop == Crop::yes) return own;
        return wholePixels(static_cast<double>(own) * std::abs(cosine) + other * std::abs(sine), "theta");
    };
    const Canvas canvas{extentOf(0), extentOf(1)};

    const auto middle = [](Index extent) { return static_cast<double>(extent - 1) / 2; };
    const double down = middle(in.dims()[0]) - (middle(canvas.rows) * cosine + middle(canvas.columns) * sine);
    const double across =
        middle(in.dims()[1]) - (middle(canvas.columns) * cosine - middle(canvas.rows) * sine);
    // The interface keeps three decimals, so that quarter turns are exact although pi is not.
    const auto rounded = [](double value) { return static_cast<float>(std::round(value * 1000) / 1000); };
    return warp(
        in, canvas,
        {rounded(cosine), rounded(sine), rounded(down), rounded(-sine), rounded(cosine), rounded(across)},
        method, method == Interpolation::nearest ? 0.5 : roundingMargin);
}

Array transformCorners(const Array& matrices, float d0, float d1) {
    if (matrices.isEmpty() || matrices.dims()[0] != 3 || matrices.dims()[1] != 3)
        fail(Status::argument, "tf is ", matrices.dims(), ", but must be 3x3, or a batch of those");
    checkRealFloating(matrices.type(), "tf");
    const Array corner = coordinates(*matrices.device(), Dims(4), 0);
    const Array zero = constantLike(corner, Scalar(0).as(matrices.type()));
    const Array x = replaced(zero, corner >= 2, d1);
    const Array y = replaced(zero, (corner >= 1) & (corner <= 2), d0);
    const auto weighed = [&](Index column, Index columns) {
        const auto weights = [&](Index row) { return block(matrices, row, column, 1, columns); };
        return x * weights(0) + y * weights(1) + weights(2);
    };
    return weighed(0, 2) / weighed(2, 1);
}

}  // namespace kiln::ops
