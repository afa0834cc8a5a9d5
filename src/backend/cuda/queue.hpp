#pragma once

#include <memory>

#include "backend/cuda/target.hpp"
#include "core/backend.hpp"

namespace kiln::cuda {

/// A device for which there is a target.
struct Gpu {
    /// CUDA's number for it, which differs from Kiln's when an earlier device is unusable.
    int ordinal;
    int multiprocessors;
    Target target;
    core::DeviceInfo info;
};

/// One stream, in order with CUDA's legacy default stream: programs count on that when they pass an array's
/// pointer to cudaMemcpy or to a plain launch. Every call makes the device current on the calling
/// thread, and leaves it so.
std::unique_ptr<core::Queue> makeQueue(const Gpu& gpu, core::Services& services);

}  // namespace kiln::cuda
