// From source text to a kernel that can be launched.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "backend/cuda/target.hpp"
#include "core/backend.hpp"
#include "core/user_kernel.hpp"

namespace kiln::cuda {

/// A kernel on one device. It stays valid as long as the process.
class Function {
public:
    Function() = default;
    explicit Function(CUfunction handle) : handle_(handle) {}

    /// `arguments` points to each parameter in turn; they are copied before this returns.
    /// The kernel's device must be current, as it is inside Queue::run.
    void launch(dim3 grid, dim3 block, cudaStream_t stream, void** arguments, unsigned sharedBytes = 0) const;

    /// Throws Status::size unless a block can have so many threads and so much dynamic shared memory.
    void prepareFor(dim3 block, unsigned sharedBytes) const;
    CUfunction handle() const { return handle_; }

private:
    CUfunction handle_ = nullptr;
};

/// One source's kernels on one device. It is never unloaded, since queued work may still need it.
class Module {
public:
    Module(CUmodule handle, core::Services& services) : handle_(handle), services_(&services) {}

    /// `name` is that of an extern "C" kernel. The module's device must be current.
    Function function(const char* name) const;

private:
    CUmodule handle_;
    core::Services* services_;
};

/// One for each device.
class ModuleLoader {
public:
    ModuleLoader(Target target, core::Services& services) : target_(target), services_(services) {}

    // These take the code from the disk cache or else compile it (see compiler.hpp). The loader's device must
    // be current. They are thread-safe, and hold no lock while they compile.

    /// Loads each source once.
    Module load(const std::string& source);
    std::shared_ptr<const core::UserKernel> load(const core::KernelSource& source);
    /// Compiles each on a thread of its own, and loads it anew at every call.
    std::vector<Module> load(std::span<const std::string> sources);

private:
    Target target_;
    core::Services& services_;
    std::mutex mutex_;
    std::unordered_map<std::string, Module> modules_;
    std::unordered_map<std::string, std::shared_ptr<const core::UserKernel>> userKernels_;
};

}  // namespace kiln::cuda
