// NVRTC alone: none of this needs a GPU or a driver.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "backend/cuda/target.hpp"

namespace kiln::cuda {

/// A cubin, or PTX with its closing zero.
using Image = std::string;

Version compilerVersion();

/// In rising order.
std::vector<Capability> supportedCapabilities();

/// Where the toolkit that NVRTC belongs to keeps its headers, if it has any.
std::filesystem::path toolkitHeaders();

/// Kiln's own is C++17 whose entry points are extern "C". It may include the headers under core/scalar and
/// backend/cuda/kernels by their paths, and nothing else; a function that names no execution space is a
/// device function.
struct Compilation {
    std::string source;
    std::vector<std::string> options{};
    /// Of kernels, as C++ spells them.
    std::vector<std::string> names{};
    bool isUsers = false;
};

/// Gives a line with the mangled form of each name, and then the image. An error carries NVRTC's log, and for
/// Kiln's own code the options and the source. Thread-safe.
Image compile(const Compilation& compilation, Target target);

/// Everything that decides what `compile` returns, as text.
std::string compilationKey(const Compilation& compilation, Target target);

}  // namespace kiln::cuda
