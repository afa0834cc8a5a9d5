// Histograms of the gradients in cells around keypoints.
#pragma once

#include "ops/vision/sift/orient.hpp"

namespace kiln::ops::sift {

enum class Cells {
    /// 4 x 4 squares, of 8 directions: section 6 of Lowe's paper.
    grid,
    /// A disc and two rings of 8 sectors, of 16 directions: the GLOH of Mikolajczyk and Schmid, "A
    /// performance
    /// evaluation of local descriptors" (2005), without their final projection.
    logPolar,
};

/// A column of whole numbers from 0 to 255, as f32, for each of some keypoints in the layer that has this
/// `sigma`.
Array describe(const ScaleSpace& space, const Oriented& keypoints, double sigma, Cells cells);

}  // namespace kiln::ops::sift
