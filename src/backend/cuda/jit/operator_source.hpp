#pragma once

#include <string>

#include "core/kernel.hpp"

namespace kiln::cuda {

/// The members of a generated program that kernels/scan.cuh wants for a user's operator. Its Values are
/// `member0` and so on.
std::string operatorSource(const core::ScanWith& sink);

}  // namespace kiln::cuda
