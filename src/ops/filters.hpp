// Recursive and median filters.
#pragma once

#include "ops/rearrange.hpp"

namespace kiln::ops {

/// See af_fir and af_iir.
Array fir(const Array& b, const Array& x);
Array iir(Array b, Array a, Array x);

/// See af_medfilt2.
Array medianFilter(const Array& in, Index rows, Index columns, Border border);

}  // namespace kiln::ops
