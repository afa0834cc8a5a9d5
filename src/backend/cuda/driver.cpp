#include "backend/cuda/driver.hpp"

#include <dlfcn.h>

#include "backend/cuda/status.hpp"

namespace kiln::cuda {
namespace {

using core::fail;
using core::Status;

Driver openDriver() {
    void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library) fail(Status::driver, "the NVIDIA driver cannot be loaded: ", dlerror());
    const auto find = [&]<class Entry>(Entry& entry, const char* name) {
        entry = reinterpret_cast<Entry>(dlsym(library, name));
        if (!entry) fail(Status::driver, "the NVIDIA driver has no function ", name);
    };
    // Each of these has had one signature since CUDA 9.2, so its symbol carries no version.
    Driver entries{};
    find(entries.currentContext, "cuCtxGetCurrent");
    find(entries.streamContext, "cuStreamGetCtx");
    find(entries.loadModule, "cuModuleLoadData");
    find(entries.unloadModule, "cuModuleUnload");
    find(entries.getFunction, "cuModuleGetFunction");
    find(entries.launchKernel, "cuLaunchKernel");
    find(entries.errorName, "cuGetErrorName");
    find(entries.errorString, "cuGetErrorString");
    find(entries.functionAttribute, "cuFuncGetAttribute");
    find(entries.setFunctionAttribute, "cuFuncSetAttribute");
    // The forms of CUDA 11.3. The runtime's own differ between 12 and 13.
    find(entries.captureInfo, "cuStreamGetCaptureInfo_v2");
    find(entries.setCaptureDependencies, "cuStreamUpdateCaptureDependencies");
    return entries;
}

}  // namespace

const Driver& driver() {
    static const Driver entries = openDriver();
    return entries;
}

void check(CUresult result, const char* what) {
    if (result == CUDA_SUCCESS) return;
    const char* name = nullptr;
    const char* text = nullptr;
    driver().errorName(result, &name);
    driver().errorString(result, &text);
    // The driver and the runtime give an error the same number.
    fail(statusOf(static_cast<cudaError_t>(result)), what, " failed: ", text ? text : "unknown error", " (",
         name ? name : std::to_string(result), ")");
}

}  // namespace kiln::cuda
