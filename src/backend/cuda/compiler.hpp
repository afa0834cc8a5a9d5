// NVRTC alone: none of this needs a GPU or a driver.
#pragma once

#include <string>
#include <vector>

#include "backend/cuda/target.hpp"

namespace kiln::cuda {

/// A cubin, or PTX with its closing zero.
using Image = std::string;

Version compilerVersion();

/// In rising order.
std::vector<Capability> supportedCapabilities();

/// Compiles C++17 whose entry points are extern "C". It may include the headers under core/scalar and
/// backend/cuda/kernels by their paths, and nothing else; a function that names no execution space
/// is a device function. An error carries NVRTC's log, the options and the source. Thread-safe.
Image compile(const std::string& source, Target target);

/// Everything that decides what `compile` returns, as text.
std::string compilationKey(const std::string& source, Target target);

}  // namespace kiln::cuda
