#pragma once

#include "backend/cuda/target.hpp"
#include "core/backend.hpp"

namespace kiln::cuda {

/// A device for which there is a target.
struct Gpu {
    /// CUDA's number for it, which differs from Kiln's when an earlier device is unusable.
    int ordinal;
    int multiprocessors;
    Capability capability;
    Target target;
    /// How many stay loaded in each of its caches.
    std::size_t kernelsKept;
    core::DeviceInfo info;
    /// Each call waits for its work, so that a fault shows where it arises.
    bool isSynchronous = false;
};

}  // namespace kiln::cuda
