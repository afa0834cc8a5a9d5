#pragma once

#include <string>

#include "backend/cuda/jit/variant.hpp"

namespace kiln::cuda {

/// The names of the kernels for a pattern's first launch, and for its second if it has one.
std::string entryOf(Pattern pattern);
std::string finishEntryOf(Pattern pattern);

/// The program as a struct (see kernels/program.cuh), and its entry points.
std::string generateSource(const core::Kernel& kernel, const Variant& variant);

}  // namespace kiln::cuda
