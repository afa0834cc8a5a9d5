// Users' own CUDA kernels: see kiln/cuda_kernel.h.
#pragma once

#include <map>
#include <mutex>
#include <variant>

#include "core/user_kernel.hpp"
#include "ops/common.hpp"

namespace kiln::ops {

struct ArrayArgument {
    Array* array;
    bool mayChange;
};

struct ValueArgument {
    core::ValueShape shape;
    const void* bytes;
};

using Argument = std::variant<ArrayArgument, ValueArgument>;

class CudaKernel {
public:
    /// Compiles for the active CUDA device, and for another when it is first launched there.
    explicit CudaKernel(core::KernelSource source);

    void launch(const Dims& grid, const Dims& block, std::size_t sharedBytes,
                std::span<const Argument> arguments);

private:
    const core::UserKernel& compiledFor(core::Device& device);

    core::KernelSource source_;
    std::mutex mutex_;
    std::map<const core::Device*, std::shared_ptr<const core::UserKernel>> compiled_;
};

}  // namespace kiln::ops
