// The GPU's library calls: cuBLAS, cuSOLVER, CUB, cuFFT, cuSPARSE and kernels written by hand.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "backend/cuda/module.hpp"
#include "core/backend.hpp"
#include "core/library.hpp"

namespace kiln::cuda {

/// Starts no library: each one starts at its first call.
std::unique_ptr<core::Library> makeLibrary(int device, int multiprocessors, cudaStream_t stream,
                                           core::Services& services, ModuleLoader& loader);

}  // namespace kiln::cuda
