// The difference of Gaussians.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// See af_dog.
Array differenceOfGaussians(const Array& in, Index firstRadius, Index secondRadius);

}  // namespace kiln::ops
