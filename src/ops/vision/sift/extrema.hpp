// Candidates for keypoints: section 3.1 of Lowe's paper.
#pragma once

#include "ops/vision/sift/scale_space.hpp"

namespace kiln::ops::sift {

/// A column, perhaps empty, of the places inside the margins where the difference of Gaussians is further
/// from 0 than `threshold` and than its 26 neighbours.
Array findExtrema(const ScaleSpace& space, double threshold);

}  // namespace kiln::ops::sift
