// From a user's CUDA source to its code and its parameters. None of it needs a GPU.
#pragma once

#include "backend/cuda/compiler.hpp"
#include "core/user_kernel.hpp"

namespace kiln::cuda {

/// Throws Status::argument if the name is none.
Compilation compilationOf(const core::KernelSource& source);

/// Whether it may read headers that could change without a change in its key.
bool readsUsersFiles(const core::KernelSource& source);

struct UserCode {
    /// From what `compile` gives for such a compilation.
    explicit UserCode(const std::string& compiled);

    std::string entry;
    std::vector<core::KernelParameter> parameters;
    Image image;
};

}  // namespace kiln::cuda
