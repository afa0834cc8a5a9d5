// The segment test of Rosten and Drummond, "Machine learning for high-speed corner detection" (2006).
#pragma once

#include "ops/vision/corners.hpp"

namespace kiln::ops {

struct SegmentTest {
    double threshold;
    Index arcLength;
    bool keepsOnlyPeaks;
    Index edge;
};

/// Checks nothing. `image` is f32 or f64.
Corners fastCorners(const Array& image, const SegmentTest& test);

/// See af_fast.
Features fast(const Array& in, const SegmentTest& test, double featureRatio);

}  // namespace kiln::ops
