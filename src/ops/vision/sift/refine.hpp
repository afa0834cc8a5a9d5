// From extrema to stable keypoints: section 4 of Lowe's paper.
#pragma once

#include "ops/vision/sift/scale_space.hpp"

namespace kiln::ops::sift {

/// The peak of a quadratic through the differences of Gaussians around each site, in its own layer.
struct Peaks {
    Peaks(const ScaleSpace& space, const ScaleSpace::Sites& sites);

    /// From the site, in pixels.
    Array down, right;
    /// The magnitude of the difference there.
    Array contrast;
    /// Of the Hessian.
    Array trace, determinant;
};

/// Moves each place to the pixel nearest its peak, and drops those that do not settle, are faint, or lie on
/// an edge. Gives an ascending column without repeats, of the `most` strongest.
Array refine(const ScaleSpace& space, Array places, double leastContrast, double edgeRatio, Index most);

}  // namespace kiln::ops::sift
