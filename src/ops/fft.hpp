// Fourier transforms along the first `rank` axes, or as many as there are `sizes`, times `factor`. If all
// sizes are positive, `in` is first cut to them or padded with zeros.
#pragma once

#include "core/library.hpp"
#include "ops/common.hpp"

namespace kiln::ops {

using core::Direction;
using Sizes = std::span<const Index>;

/// Gives c32 for f32 or c32, and c64 for f64 or c64.
Array fft(const Array& in, Direction direction, double factor, Sizes sizes);
void fftInPlace(Array& target, Direction direction, double factor, int rank);

/// The first half of axis 0 of a real array's spectrum, and one more.
Array fftOfReal(const Array& in, double factor, Sizes sizes);
/// Its inverse, which has `rows` rows.
Array fftToReal(const Array& in, double factor, int rank, Index rows);

/// How many plans the active device keeps.
void keepFftPlans(std::size_t count);

}  // namespace kiln::ops
