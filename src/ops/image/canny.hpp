// Canny's edge detector.
#pragma once

#include <optional>

#include "ops/common.hpp"

namespace kiln::ops {

/// See af_canny. Without a high threshold, Otsu's method finds one.
Array canny(const Array& in, double low, std::optional<double> high, bool addsMagnitudes);

}  // namespace kiln::ops
