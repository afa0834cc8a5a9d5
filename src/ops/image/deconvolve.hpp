// Undoing a known blur. Axes 2 and 3 are a batch, and stretch.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// See af_iterative_deconv.
Array landweber(Array in, Array blur, Index iterations, double relaxation);
Array richardsonLucy(Array in, Array blur, Index iterations);

/// See af_inverse_deconv.
Array tikhonov(Array in, Array blur, double gamma);

}  // namespace kiln::ops
