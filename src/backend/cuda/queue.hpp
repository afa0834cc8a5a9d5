#pragma once

#include <memory>

#include "backend/cuda/gpu.hpp"
#include "core/backend.hpp"

namespace kiln::cuda {

/// Its stream is in order with CUDA's legacy default stream: programs count on that when they pass an array's
/// pointer to cudaMemcpy or to a plain launch. Those that it opens are not, or any use of that stream would
/// hold them all up. Every call makes the device current on the calling thread, and leaves it so.
std::unique_ptr<core::Queue> makeQueue(const Gpu& gpu, core::Services& services);

}  // namespace kiln::cuda
