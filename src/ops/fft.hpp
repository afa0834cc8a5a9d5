// Fourier transforms.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// The forward transform along as many leading axes as there are `sizes`, times `factor`: c32 for f32 or c32,
/// c64 for f64 or c64. If all sizes are positive, `in` is first cut to them or padded with zeros.
Array fft(const Array& in, double factor, std::initializer_list<Index> sizes);

}  // namespace kiln::ops
