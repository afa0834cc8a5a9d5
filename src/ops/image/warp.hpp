// Affine and perspective maps of images: see af_transform. All stay pending.
#pragma once

#include "ops/interpolate.hpp"

namespace kiln::ops {

/// The extents of a result along axes 0 and 1. If either is 0, the function chooses both.
struct Canvas {
    Index rows;
    Index columns;

    bool isGiven() const { return rows != 0 && columns != 0; }
};

/// Whether a matrix maps the result's pixels to places in the source, or the other way.
enum class Inverse : bool { no, yes };
enum class Crop : bool { no, yes };

Array transform(Array in, Array matrices, Canvas canvas, Interpolation method, Inverse inverse);
Array translate(const Array& in, float down, float across, Canvas canvas, Interpolation method);
Array scale(const Array& in, float down, float across, Canvas canvas, Interpolation method);
Array skew(const Array& in, float angle0, float angle1, Canvas canvas, Interpolation method, Inverse inverse);
Array rotate(const Array& in, float angle, Crop crop, Interpolation method);

/// See af_transform_coordinates.
Array transformCorners(const Array& matrices, float d0, float d1);

}  // namespace kiln::ops
