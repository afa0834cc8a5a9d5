#include "backend/cuda/module.hpp"

#include <fstream>
#include <future>
#include <iostream>
#include <map>

#include "backend/cuda/disk_cache.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/cuda/jit/user_source.hpp"
#include "core/trace.hpp"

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

/// Writes it where AF_JIT_KERNEL_TRACE says, if anywhere, and returns the name that it has there.
std::string showSource(const Compilation& compilation) {
    const std::string& source = compilation.source;
    std::string name = core::concat("kernel_", std::hex, std::hash<std::string>{}(source), ".cu");
    const std::string_view place = core::environmentText("AF_JIT_KERNEL_TRACE");
    if (place == "stdout" || place == "stderr") {
        (place == "stdout" ? std::cout : std::cerr) << core::concat("// ", name, '\n', source, '\n');
    } else if (!place.empty() &&
               !(std::ofstream(std::filesystem::path(place) / name) << source << std::flush)) {
        core::fail(core::Status::argument, "AF_JIT_KERNEL_TRACE is '", place,
                   "', but must be stdout, stderr or a folder that can be written");
    }
    return name;
}

/// Gives `load(i, compiled)` each one's code: from the cache, unless the driver refuses that, or else
/// compiled.
template <class Load>
void obtain(std::span<const Compilation> wanted, Target target, const DiskCache& cache,
            core::Services& services, const Load& load) {
    std::map<std::size_t, std::future<Image>> compilations;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        const std::string name = showSource(wanted[i]);
        const auto cached = cache.find(compilationKey(wanted[i], target));
        const bool isLoaded = cached && load(i, *cached) == CUDA_SUCCESS;
        core::trace(core::Topic::jit, name, isLoaded ? " comes from the cache" : " is compiled", " for ",
                    target);
        if (isLoaded) continue;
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

}  // namespace

Function::Function(Module module, const std::string& name, core::Services& services)
    : module_(std::move(module)) {
    const auto find = [&] { return driver().getFunction(&handle_, module_.get(), name.c_str()); };
    check(makingRoom(services, find), ("cuModuleGetFunction of " + name).c_str());
}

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

ModuleLoader::ModuleLoader(const Gpu& gpu, core::Services& services, std::function<bool()> awaitQueues)
    : target_(gpu.target),
      services_(services),
      awaitQueues_(std::move(awaitQueues)),
      modules_(gpu.kernelsKept),
      userKernels_(gpu.kernelsKept) {}

CUresult ModuleLoader::loadImage(Module& module, const Image& image) {
    CUmodule loaded = nullptr;
    const CUresult result = makingRoom(services_, [&] { return driver().loadModule(&loaded, image.data()); });
    if (result != CUDA_SUCCESS) return result;
    module.reset(loaded, [this](CUmodule unused) {
        if (awaitQueues_()) driver().unloadModule(unused);
    });
    return result;
}

Module ModuleLoader::load(const std::string& source) {
    return modules_.get(source, [&] { return load(std::span(&source, 1)).front(); });
}

std::shared_ptr<const core::UserKernel> ModuleLoader::load(const core::KernelSource& source) {
    const Compilation compilation = compilationOf(source);
    const bool isCached = !readsUsersFiles(source);
    const auto make = [&] {
        const DiskCache cache(isCached ? services_.kernelCacheDirectory() : "");
        std::optional<UserCode> code;
        Module module;
        obtain({&compilation, 1}, target_, cache, services_, [&](std::size_t /*i*/, const Image& compiled) {
            return loadImage(module, code.emplace(compiled).image);
        });
        return std::make_shared<const core::UserKernel>(core::UserKernel{
            code->parameters, std::make_shared<const Function>(module, code->entry, services_)});
    };
    return isCached ? userKernels_.get(compilationKey(compilation, target_), make) : make();
}

std::vector<Module> ModuleLoader::load(std::span<const std::string> sources) {
    std::vector<Compilation> wanted;
    wanted.reserve(sources.size());
    for (const std::string& source : sources) wanted.push_back({source});
    std::vector<Module> modules(sources.size());
    // The user may name another directory at any time.
    const DiskCache cache(services_.kernelCacheDirectory());
    obtain(wanted, target_, cache, services_,
           [&](std::size_t i, const Image& image) { return loadImage(modules[i], image); });
    return modules;
}

}  // namespace kiln::cuda
