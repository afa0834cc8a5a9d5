// Smith and Brady, "SUSAN: a new approach to low level image processing" (1997).
#pragma once

#include "ops/vision/corners.hpp"

namespace kiln::ops {

/// See af_susan.
Features susan(const Array& in, Index radius, double difference, double area, double featureRatio,
               Index edge);

}  // namespace kiln::ops
