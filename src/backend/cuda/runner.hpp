#pragma once

#include <shared_mutex>
#include <string_view>
#include <unordered_map>

#include "backend/cuda/jit/variant.hpp"
#include "backend/cuda/module.hpp"

namespace kiln::cuda {

/// Launches kernels on one device, compiling each structure on first use. The device must be current.
class Runner {
public:
    Runner(ModuleLoader& loader, int multiprocessors) : loader_(loader), multiprocessors_(multiprocessors) {}

    void run(const core::Kernel& kernel, cudaStream_t stream, core::Services& services);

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

    /// The cache drops nothing, so the pointer holds.
    const Compiled* find(const Structure& structure);
    void compileWithUpcoming(const core::Kernel& first, core::Services& services);

    ModuleLoader& loader_;
    int multiprocessors_;
    std::shared_mutex mutex_;
    std::unordered_map<Structure, Compiled, Hash> cache_;
};

}  // namespace kiln::cuda
