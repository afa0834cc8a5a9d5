// The GPU's library calls: cuBLAS, cuSOLVER, CUB and cuFFT.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "core/backend.hpp"
#include "core/library.hpp"

namespace kiln::cuda {

/// Starts no library: each one starts at its first call.
std::unique_ptr<core::Library> makeLibrary(int device, cudaStream_t stream, core::Services& services);

}  // namespace kiln::cuda
