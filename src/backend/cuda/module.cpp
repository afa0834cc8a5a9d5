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

CUresult loadImage(core::Services& services, CUmodule& module, const Image& image) {
    return makingRoom(services, [&] { return driver().loadModule(&module, image.data()); });
}

/// Gives `load(i, compiled)` each one's code: from the cache, unless the driver refuses that, or else
/// compiled.
template <class Load>
void obtain(std::span<const Compilation> wanted, Target target, const DiskCache& cache,
            core::Services& services, const Load& load) {
    std::map<std::size_t, std::future<Image>> compilations;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        const auto cached = cache.find(compilationKey(wanted[i], target));
        if (cached && load(i, *cached) == CUDA_SUCCESS) continue;
        // This thread compiles the first itself.
        const auto policy =
            compilations.empty() ? std::launch::deferred : std::launch::async | std::launch::deferred;
        compilations.emplace(i, std::async(policy, [&, i] { return compile(wanted[i], target); }));
    }
    for (auto& [i, compilation] : compilations) {
        const Image compiled = compilation.get();
        services.countCompilation();
        check(load(i, compiled), core::concat("cuModuleLoadData for ", target).c_str());
        cache.store(compilationKey(wanted[i], target), compiled);
    }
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
    const bool isCached = !readsUsersFiles(source);
    const auto make = [&] {
        const DiskCache cache(isCached ? services_.kernelCacheDirectory() : "");
        std::optional<UserCode> code;
        CUmodule module = nullptr;
        obtain({&compilation, 1}, target_, cache, services_, [&](std::size_t /*i*/, const Image& compiled) {
            return loadImage(services_, module, code.emplace(compiled).image);
        });
        const Function function = Module(module, services_).function(code->entry.c_str());
        return std::make_shared<const core::UserKernel>(
            core::UserKernel{code->parameters, function.handle()});
    };
    return isCached ? remembered(mutex_, userKernels_, compilationKey(compilation, target_), make) : make();
}

std::vector<Module> ModuleLoader::load(std::span<const std::string> sources) {
    std::vector<Compilation> wanted;
    wanted.reserve(sources.size());
    for (const std::string& source : sources) wanted.push_back({source});
    std::vector<CUmodule> modules(sources.size());
    // The user may name another directory at any time.
    const DiskCache cache(services_.kernelCacheDirectory());
    obtain(wanted, target_, cache, services_,
           [&](std::size_t i, const Image& image) { return loadImage(services_, modules[i], image); });

    std::vector<Module> loaded;
    loaded.reserve(modules.size());
    for (CUmodule module : modules) loaded.emplace_back(module, services_);
    return loaded;
}

}  // namespace kiln::cuda
