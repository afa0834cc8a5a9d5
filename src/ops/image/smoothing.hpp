// Smoothing that keeps edges.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// Whether the planes along axis 2 are the channels of one image.
enum class IsColour : bool { no, yes };

/// See af_bilateral.
Array bilateral(const Array& in, double spatialSigma, double chromaticSigma, IsColour isColour);

/// See af_mean_shift.
Array meanShift(const Array& in, double spatialSigma, double chromaticSigma, Index iterations,
                IsColour isColour);

}  // namespace kiln::ops
