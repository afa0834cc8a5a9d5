// Differences of neighbours along an axis, in the input's own type. They stay pending, and are empty if the
// axis is too short.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

Array firstDifference(const Array& in, Index axis);
Array secondDifference(const Array& in, Index axis);

}  // namespace kiln::ops
