// The dominant directions of keypoints: section 5 of Lowe's paper.
#pragma once

#include "ops/vision/sift/scale_space.hpp"

namespace kiln::ops::sift {

/// Two columns, perhaps empty. A place appears once for each of its directions.
struct Oriented {
    Array places;
    /// In turns from 0 to 1, anticlockwise: the way in which the image gets darker.
    Array angles;
};

/// `places` lie in the layer that has this `sigma`.
Oriented orient(const ScaleSpace& space, const Array& places, double sigma);

}  // namespace kiln::ops::sift
