#include "backend/cuda/module.hpp"

#include <future>
#include <map>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/disk_cache.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/cuda/jit/user_source.hpp"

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

/// Of two threads that both make a value, the first wins.
template <class Map, class Make>
auto remembered(std::mutex& mutex, Map& values, const std::string& key, const Make& make) {
    std::unique_lock lock(mutex);
    if (const auto found = values.find(key); found != values.end()) return found->second;
    lock.unlock();
    auto value = make();
    lock.lock();
    return values.try_emplace(key, std::move(value)).first->second;
}

}  // namespace

void Function::launch(dim3 grid, dim3 block, cudaStream_t stream, void** arguments,
                      unsigned sharedBytes) const {
    check(driver().launchKernel(handle_, grid.x, grid.y, grid.z, block.x, block.y, block.z, sharedBytes,
                                stream, arguments, nullptr),
          "cuLaunchKernel");
}

void Function::prepareFor(dim3 block, unsigned sharedBytes) const {
    const auto limit = [&](CUfunction_attribute attribute) {
        int value = 0;
        check(driver().functionAttribute(&value, attribute, handle_), "cuFuncGetAttribute");
        return static_cast<unsigned>(value);
    };
    const unsigned threads = block.x * block.y * block.z;
    if (const unsigned most = limit(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK); threads > most)
        core::fail(core::Status::size, "block has ", threads, " threads, but the kernel can have ", most);

    static std::mutex raising;
    const std::scoped_lock lock(raising);
    constexpr CUfunction_attribute dynamicBytes = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    if (sharedBytes > limit(dynamicBytes) &&
        driver().setFunctionAttribute(handle_, dynamicBytes, static_cast<int>(sharedBytes)) != CUDA_SUCCESS) {
        core::fail(core::Status::size, "sharedBytes is ", sharedBytes,
                   ", more than a block of this device can have");
    }
}

Function Module::function(const char* name) const {
    CUfunction function = nullptr;
    check(makingRoom(*services_, [&] { return driver().getFunction(&function, handle_, name); }),
          core::concat("cuModuleGetFunction of ", name).c_str());
    return Function(function);
}

Module ModuleLoader::load(const std::string& source) {
    return remembered(mutex_, modules_, source, [&] { return load(std::span(&source, 1)).front(); });
}

std::shared_ptr<const core::UserKernel> ModuleLoader::load(const core::KernelSource& source) {
    const Compilation compilation = compilationOf(source);
    const std::string key = compilationKey(compilation, target_);
    const bool isCached = !readsUsersFiles(source);
    const auto make = [&] {
        const DiskCache cache(isCached ? services_.kernelCacheDirectory() : "");
        std::optional<std::string> compiled = cache.find(key);
        if (!compiled) {
            compiled = compile(compilation, target_);
            services_.countCompilation();
            cache.store(key, *compiled);
        }
        const UserCode code(*compiled);
        CUmodule module = nullptr;
        check(makingRoom(services_, [&] { return driver().loadModule(&module, code.image.data()); }),
              core::concat("cuModuleLoadData for ", target_).c_str());
        const Function function = Module(module, services_).function(code.entry.c_str());
        return std::make_shared<const core::UserKernel>(core::UserKernel{code.parameters, function.handle()});
    };
    return isCached ? remembered(mutex_, userKernels_, key, make) : make();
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
        compilations.emplace(i, std::async(policy, [&, i] { return compile(sources[i], target_); }));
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
