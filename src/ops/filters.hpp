// Recursive and median filters.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// See af_fir and af_iir.
Array fir(const Array& b, const Array& x);
Array iir(Array b, Array a, Array x);

/// What lies beyond an edge: zeros, or the mirror image about the last element.
enum class Edge : bool { zero, mirror };

/// See af_medfilt2.
Array medianFilter(const Array& in, Index rows, Index columns, Edge edge);

}  // namespace kiln::ops
