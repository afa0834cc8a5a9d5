// The least or greatest pixel around each. What lies outside the image, and NaN, take no part.
#pragma once

#include "ops/recipe.hpp"

namespace kiln::ops {

/// Among those under the mask's elements above 0. `extreme` is min or max; `rank` is the mask's, 2 or 3.
Array extremeUnder(Reduction extreme, Array in, Array mask, int rank);
Array extremeInBox(Reduction extreme, const Array& in, Index rows, Index columns);

}  // namespace kiln::ops
