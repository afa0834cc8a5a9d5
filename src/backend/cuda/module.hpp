// From source text to a kernel that can be launched.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/gpu.hpp"
#include "backend/cuda/kernel_cache.hpp"
#include "core/backend.hpp"
#include "core/user_kernel.hpp"

namespace kiln::cuda {

/// One source's code on one device. Letting go of the last copy waits for the device's queues, and unloads
/// it.
using Module = std::shared_ptr<CUmod_st>;

/// A kernel, which keeps its module loaded.
class Function {
public:
    /// `name` is as the module's symbols have it. The module's device must be current.
    Function(Module module, const std::string& name, core::Services& services);

    /// `arguments` points to each parameter in turn; they are copied before this returns.
    /// The kernel's device must be current, as it is inside Queue::run.
    void launch(dim3 grid, dim3 block, cudaStream_t stream, void** arguments, unsigned sharedBytes = 0) const;

    /// Throws Status::size unless a block can have so many threads and so much dynamic shared memory.
    void prepareFor(dim3 block, unsigned sharedBytes) const;

private:
    Module module_;
    CUfunction handle_ = nullptr;
};

/// One for each device.
class ModuleLoader {
public:
    /// `awaitQueues` makes the device current and waits for its work. It gives false if CUDA cannot be used.
    ModuleLoader(const Gpu& gpu, core::Services& services, std::function<bool()> awaitQueues);

    // These take the code from the disk cache or else compile it (see compiler.hpp). The loader's device must
    // be current. They are thread-safe, and hold no lock while they compile.

    /// Those that were asked for last stay loaded.
    Module load(const std::string& source);
    std::shared_ptr<const core::UserKernel> load(const core::KernelSource& source);
    /// Compiles each on a thread of its own, and loads it anew at every call.
    std::vector<Module> load(std::span<const std::string> sources);

private:
    /// Leaves `module` alone if the driver refuses the image.
    CUresult loadImage(Module& module, const Image& image);

    Target target_;
    core::Services& services_;
    std::function<bool()> awaitQueues_;
    KernelCache<std::string, Module> modules_;
    KernelCache<std::string, std::shared_ptr<const core::UserKernel>> userKernels_;
};

}  // namespace kiln::cuda
