// What the corner detectors share: from an image of scores to a list of points.
#pragma once

#include "ops/common.hpp"
#include "ops/vision/features.hpp"

namespace kiln::ops {

/// Columns of one length, which may be 0. The coordinates are s32.
struct Corners {
    Array row, column, score;

    Index count() const { return row.elements(); }
};

/// Throws Status::argument unless it is above 0 and at most 1.
void checkFeatureRatio(double ratio);

/// Whether any pixel is at least `margin` from every edge.
bool hasInterior(const Array& image, double margin);
/// A view of those pixels, or of their neighbours at an offset that is within the margin.
Array interior(const Array& image, Index margin, Index down = 0, Index across = 0);

/// The pixels at offsets from each corner, which are inside the image: a row for each corner.
Array pixelsAround(const Array& image, const Corners& corners, const Array& down, const Array& across);

// In these, `scores` covers the image from row and column `origin` on. They wait for the count.
Corners cornersAt(const Array& positions, const Array& scores, Index origin);
/// Those above all their 8 neighbours, and not below `least`.
Corners peaksOf(const Array& scores, Index origin, double least = 0);

/// All as they are, or if there are more than `most`, that many in descending order of score.
Corners strongest(const Corners& corners, Index most);

/// With an orientation of 0 and a size of 1.
Features featuresAt(const Corners& corners);

}  // namespace kiln::ops
