#pragma once

#include <string>

#include "backend/cuda/jit/variant.hpp"

namespace kiln::cuda {

/// The name of the kernel that starts a launch of this pattern. A reduction also has `finishEntry`.
std::string entryOf(Pattern pattern);
inline constexpr const char* finishEntry = "kiln_finishReduction";

/// The program as a struct (see kernels/program.cuh), and its entry points.
std::string generateSource(const core::Kernel& kernel, const Variant& variant);

}  // namespace kiln::cuda
