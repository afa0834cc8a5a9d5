// Counts of each plane's values, and the levels that even them out.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// See af_histogram.
Array histogram(const Array& in, Index bins, double low, double high);
/// From the least to the greatest value of all planes. Waits for those.
Array histogram(const Array& in, Index bins);

/// See af_hist_equal. Pending.
Array equalized(Array in, Array counts);

}  // namespace kiln::ops
