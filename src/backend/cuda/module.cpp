#include "backend/cuda/module.hpp"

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

Module ModuleLoader::load(const std::string& source) {
    CUmodule module = nullptr;
    const auto loadImage = [&](const Image& image) {
        return makingRoom(services_, [&] { return driver().loadModule(&module, image.data()); });
    };

    // The user may name another directory at any time.
    const DiskCache cache(services_.kernelCacheDirectory());
    const std::string key = compilationKey(source, target_);
    if (const auto cached = cache.find(key); cached && loadImage(*cached) == CUDA_SUCCESS) {
        return {module, services_};
    }

    const Image image = compile(source, target_);
    services_.countCompilation();
    check(loadImage(image), core::concat("cuModuleLoadData for ", target_).c_str());
    cache.store(key, image);
    return {module, services_};
}

}  // namespace kiln::cuda
