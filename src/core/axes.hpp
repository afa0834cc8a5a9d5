#pragma once

#include "core/kernel.hpp"

namespace kiln::core {

/// Orders a kernel's axes for its memory and merges those that every map allows, as `Kernel` promises.
/// The space comes with no axis of 1.
void arrangeAxes(Kernel& kernel, AxisSet combined);

}  // namespace kiln::core
