// Growing a region over the pixels that resemble it.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// See af_confidence_cc.
Array confidenceConnected(Array in, Array seedRows, Array seedColumns, Index radius, double multiplier,
                          Index iterations, double value);

}  // namespace kiln::ops
