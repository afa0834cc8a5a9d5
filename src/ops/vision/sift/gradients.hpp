// The gradients around keypoints, from which their orientations and descriptors are made.
#pragma once

#include "ops/vision/sift/scale_space.hpp"

namespace kiln::ops::sift {

/// The offsets of a square of pixels from its centre, as two columns.
struct Window {
    Window(const ScaleSpace& space, Index reach);

    Index pixels() const { return down.elements(); }
    /// f32, pending.
    Array squaredDistances() const;

    Index radius;
    Array down, right;
};

/// A column for each keypoint, along axis 2.
struct Gradients {
    /// `places` is a column.
    Gradients(const ScaleSpace& space, const Array& places, const Window& window);

    /// 0 where it would need a pixel that is outside the image or not finite.
    Array magnitude;
    /// In turns from -1/2 to 1/2, anticlockwise from the x axis as the image is shown.
    Array direction;
};

/// atan2, in turns.
Array turnsOf(const Array& y, const Array& x);

}  // namespace kiln::ops::sift
