// Fourier transforms.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// The forward transform along axes 0 and 1, times `factor`: c32 for f32 or c32, c64 for f64 or c64.
/// If both sizes are positive, `in` is first cut to them or padded with zeros.
Array fft2(const Array& in, double factor = 1, Index rows = 0, Index columns = 0);

}  // namespace kiln::ops
