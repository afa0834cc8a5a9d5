// Gaussian weights.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// A column of `length` weights that add up to 1, largest in the middle. `type` is f32 or f64.
Array gaussianWeights(core::Device& device, Type type, Index length, double sigma);

/// See af_gaussian_kernel.
Array gaussianKernel(Index rows, Index columns, double sigmaOfRows, double sigmaOfColumns);

}  // namespace kiln::ops
