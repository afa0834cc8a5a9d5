// The driver's modules and launches, with the refusals of a real one.
#include <cuda.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <mutex>

#include "emulator/emulator.hpp"
#include "emulator/launch.hpp"
#include "emulator/module.hpp"

using namespace kiln::emulator;

struct CUfunc_st {
    const CUmod_st& owner;
    const Entry& entry;
};

struct CUmod_st {
    explicit CUmod_st(const void* image) : module(image) {
        for (const Entry& entry : module.entries()) functions.push_back({*this, entry});
    }

    Module module;
    int device = currentDevice();
    std::vector<CUfunc_st> functions;
};

struct CUctx_st {
    std::mutex mutex;
    std::list<CUmod_st> modules;
};

namespace {

constexpr int mostThreads = 1024;
constexpr int mostSharedBytes = 48 << 10;

CUctx_st& contextOf(int device) {
    static auto* const contexts = new CUctx_st[capabilities.size()];  // outlives kernels in statics
    return contexts[device];
}

bool runsOn(const std::string& target, int device) {
    const int wanted = std::stoi(target.substr(target.find('_') + 1));
    return wanted <= device && (target.starts_with("compute_") || wanted / 10 == device / 10);
}

}  // namespace

std::vector<std::string> kiln::emulator::loadedTargets(int device) {
    auto& [mutex, modules] = contextOf(device);
    const std::scoped_lock lock(mutex);
    std::vector<std::string> targets;
    for (const CUmod_st& loaded : modules) targets.push_back(loaded.module.target());
    return targets;
}

CUresult cuCtxGetCurrent(CUcontext* context) { return *context = &contextOf(currentDevice()), CUDA_SUCCESS; }
CUresult cuStreamGetCtx(CUstream, CUcontext* context) { return cuCtxGetCurrent(context); }

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    auto& [mutex, modules] = contextOf(currentDevice());
    const std::scoped_lock lock(mutex);
    *module = &modules.emplace_back(image);
    if (runsOn((*module)->module.target(), capabilities[currentDevice()])) return CUDA_SUCCESS;
    modules.pop_back();
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

CUresult cuModuleUnload(CUmodule module) {
    auto& [mutex, modules] = contextOf(currentDevice());
    const std::scoped_lock lock(mutex);
    if (modules.remove_if([&](const CUmod_st& loaded) { return &loaded == module; }) == 0)
        fault("the module to unload is not one of the current device");
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    for (CUfunc_st& each : module->functions) {
        if (std::strcmp(each.entry.name, name) == 0) return *function = &each, CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction) {
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? mostThreads : mostSharedBytes;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream, void** arguments,
                        void**) {
    if (function->owner.device != currentDevice()) return CUDA_ERROR_INVALID_HANDLE;
    const std::span staticShared = function->owner.module.staticShared();
    if (std::min({gridX, gridY, gridZ, blockX, blockY, blockZ}) == 0 || gridX >= 1U << 31U ||
        std::max(gridY, gridZ) > 65535 || blockX * blockY * blockZ > mostThreads ||
        staticShared.size() + sharedBytes > mostSharedBytes)
        return CUDA_ERROR_INVALID_VALUE;
    run({function->entry,
         arguments,
         {gridX, gridY, gridZ},
         {blockX, blockY, blockZ},
         staticShared,
         sharedBytes});
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult, const char** name) { return *name = nullptr, CUDA_ERROR_INVALID_VALUE; }
CUresult cuGetErrorString(CUresult, const char** text) {
    return *text = "refused by the emulator", CUDA_SUCCESS;
}

// The plug-in looks these up when it starts.
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult captureInfo() asm("cuStreamGetCaptureInfo_v2");
CUresult captureInfo() { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult setCaptureDependencies() asm("cuStreamUpdateCaptureDependencies");
CUresult setCaptureDependencies() { return CUDA_ERROR_NOT_SUPPORTED; }
