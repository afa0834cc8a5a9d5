// The GPU's library calls: cuBLAS, cuSOLVER, CUB, cuFFT, cuSPARSE and kernels written by hand.
#pragma once

#include <memory>

#include "backend/cuda/library/context.hpp"

namespace kiln::cuda {

/// Starts no library: each one starts at its first call.
std::unique_ptr<core::Library> makeLibrary(const Context& context);

}  // namespace kiln::cuda
