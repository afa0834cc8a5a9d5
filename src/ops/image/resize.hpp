// Giving an image another size: see af_resize.
#pragma once

#include "ops/interpolate.hpp"

namespace kiln::ops {

/// Pixel i is read at exactly i times the old extent over the new one. Pending.
Array resize(const Array& in, Index rows, Index columns, Interpolation method);

/// The whole part of an extent that a factor in f32 has given: 10 times 0.7f is 7. Throws Status::size, which
/// blames `cause`, unless an array can have it.
Index wholePixels(double extent, const char* cause);

/// Throws Status::size if it is empty.
void checkHasPixels(const Array& in);

}  // namespace kiln::ops
