// Rublee, Rabaud, Konolige and Bradski, "ORB: an efficient alternative to SIFT or SURF" (2011).
#pragma once

#include <utility>

#include "ops/vision/corners.hpp"

namespace kiln::ops {

/// The features and their descriptors: see af_orb.
std::pair<Features, Array> orb(const Array& in, double threshold, Index maxFeatures, double scaleFactor,
                               Index levels, bool blurs);

}  // namespace kiln::ops
