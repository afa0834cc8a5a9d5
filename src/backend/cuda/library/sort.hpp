// Sorting by CUB, the only code that nvcc builds.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "core/backend.hpp"
#include "core/sort_key.hpp"

namespace kiln::cuda {

struct SortJob {
    const void* in;
    void* out;
    /// Null if they are not wanted.
    scalar::u32* positions;
    /// Of `count` dense lines.
    std::int64_t length;
    std::int64_t count;
    cudaStream_t stream;
    core::Services& services;
};

/// As `Library::sort`. Exists for the unsigned type of each size.
template <class Bits>
void sortLines(const SortJob& job, core::KeyCode<Bits> code);

}  // namespace kiln::cuda
