// Giving an image another size (see af_resize), and what warps share with that.
#pragma once

#include "ops/interpolate.hpp"

namespace kiln::ops {

/// Pixel i is read at exactly i times the old extent over the new one. Pending.
Array resize(const Array& in, Index rows, Index columns, Interpolation method);

/// Each pixel's coordinate along `axis`, stretched to `dims`. A formula of it then stays in its reader's
/// kernel, whereas one that was stretched afterwards would be stored.
Array pixelCoordinates(core::Device& device, const Dims& dims, int axis, Type type);

/// The whole part of an extent that a factor in f32 has given: 10 times 0.7f is 7. Throws Status::size, which
/// blames `cause`, unless an array can have it.
Index wholePixels(double extent, const char* cause);

}  // namespace kiln::ops
