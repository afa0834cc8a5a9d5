// Harris and Stephens, "A combined corner and edge detector" (1988).
#pragma once

#include "ops/vision/corners.hpp"

namespace kiln::ops {

/// From the sums over a window of the products of the slopes along x and y.
Array harrisResponse(const Array& xx, const Array& xy, const Array& yy, double k);

/// See af_harris.
Features harris(const Array& in, Index maxCorners, double minResponse, double sigma, Index blockSize,
                double k);

}  // namespace kiln::ops
