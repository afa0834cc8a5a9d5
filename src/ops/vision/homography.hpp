// The projective map between matched points, some of them false: see af_homography.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// Fischler and Bolles' random sample consensus, or Rousseeuw's least median of squares.
enum class Estimator { consensus, leastMedian };

/// Vectors of one length.
struct Points {
    Array x, y;
};

struct Homography {
    /// 3x3, to multiply the row (x, y, 1). All 0 if no sample determines a map.
    Array matrix;
    Index inliers;
};

/// Waits for the number of inliers.
Homography findHomography(Points from, Points to, Estimator estimator, double threshold, Index samples,
                          Type type);

}  // namespace kiln::ops
