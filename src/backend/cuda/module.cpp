#include "backend/cuda/module.hpp"

#include <future>
#include <map>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/disk_cache.hpp"
#include "backend/cuda/driver.hpp"

namespace kiln::cuda {
namespace {

/// Code takes device memory too, and the pool may be sitting on all of it.
template <class Call>
CUresult makingRoom(core::Services& services, Call call) {
    const CUresult result = call();
    if (result != CUDA_ERROR_OUT_OF_MEMORY) return result;
    services.releaseIdleMemory();
    return call();
}

}  // namespace

void Function::launch(dim3 grid, dim3 block, cudaStream_t stream, void** arguments,
                      unsigned sharedBytes) const {
    check(driver().launchKernel(handle_, grid.x, grid.y, grid.z, block.x, block.y, block.z, sharedBytes,
                                stream, arguments, nullptr),
          "cuLaunchKernel");
}

Function Module::function(const char* name) const {
    CUfunction function = nullptr;
    check(makingRoom(*services_, [&] { return driver().getFunction(&function, handle_, name); }),
          core::concat("cuModuleGetFunction of ", name).c_str());
    return Function(function);
}

std::vector<Module> ModuleLoader::load(std::span<const std::string> sources) {
    std::vector<CUmodule> modules(sources.size());
    const auto loadImage = [&](std::size_t i, const Image& image) {
        return makingRoom(services_, [&] { return driver().loadModule(&modules[i], image.data()); });
    };

    // The user may name another directory at any time.
    const DiskCache cache(services_.kernelCacheDirectory());
    std::map<std::size_t, std::future<Image>> compilations;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const auto cached = cache.find(compilationKey(sources[i], target_));
        if (cached && loadImage(i, *cached) == CUDA_SUCCESS) continue;
        // This thread compiles the first itself.
        const auto policy =
            compilations.empty() ? std::launch::deferred : std::launch::async | std::launch::deferred;
        compilations.emplace(i, std::async(policy, compile, sources[i], target_));
    }
    for (auto& [i, compilation] : compilations) {
        const Image image = compilation.get();
        services_.countCompilation();
        check(loadImage(i, image), core::concat("cuModuleLoadData for ", target_).c_str());
        cache.store(compilationKey(sources[i], target_), image);
    }

    std::vector<Module> loaded;
    loaded.reserve(modules.size());
    for (CUmodule module : modules) loaded.emplace_back(module, services_);
    return loaded;
}

}  // namespace kiln::cuda
