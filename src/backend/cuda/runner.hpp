#pragma once

#include <string_view>

#include "backend/cuda/jit/variant.hpp"
#include "backend/cuda/module.hpp"

namespace kiln::cuda {

/// Launches kernels on one device, compiling each structure on first use. The device must be current.
class Runner {
public:
    Runner(ModuleLoader& loader, const Gpu& gpu)
        : loader_(loader), multiprocessors_(gpu.multiprocessors), cache_(gpu.kernelsKept) {}

    /// Returns what keeps the kernel's code loaded, which a graph needs.
    std::shared_ptr<const void> run(const core::Kernel& kernel, cudaStream_t stream,
                                    core::Services& services);

private:
    struct Compiled {
        Function main;
        Function finish;
        std::string name;
    };
    struct Hash {
        std::size_t operator()(const Structure& structure) const {
            return std::hash<std::string_view>{}(
                {reinterpret_cast<const char*>(structure.data()), structure.size() * sizeof structure[0]});
        }
    };

    std::shared_ptr<const Compiled> compileWithUpcoming(const core::Kernel& first, core::Services& services);

    ModuleLoader& loader_;
    int multiprocessors_;
    KernelCache<Structure, std::shared_ptr<const Compiled>, Hash> cache_;
};

}  // namespace kiln::cuda
