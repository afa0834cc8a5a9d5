// Giving an image another size: see af_resize.
#pragma once

#include "ops/interpolate.hpp"

namespace kiln::ops {

/// Pixel i is read at exactly i times the old extent over the new one. Pending.
Array resize(const Array& in, Index rows, Index columns, Interpolation method);

}  // namespace kiln::ops
