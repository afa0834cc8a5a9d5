// The points that a detector finds.
#pragma once

#include "core/array.hpp"

namespace kiln::ops {

/// Five f32 columns of one length, which is 0 by default. `x` counts along axis 1 of the image and `y` along
/// axis 0.
struct Features {
    core::Array x, y, score, orientation, size;
};

}  // namespace kiln::ops
