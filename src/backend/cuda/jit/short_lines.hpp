#pragma once

#include <optional>

#include "core/kernel.hpp"

namespace kiln::cuda {

/// A reduction along a few neighbours would leave each thread next to nothing to load. This gives it as a
/// store of folds instead, in which a thread takes several lines. Nothing for any other kernel.
std::optional<core::Kernel> withShortLinesFolded(const core::Kernel& kernel);

}  // namespace kiln::cuda
