// The few calls that Kiln makes to the driver itself. They are looked up at run time: a plug-in that
// linked libcuda could not be loaded without a driver, and so could not say what is missing.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

namespace kiln::cuda {

struct Driver {
    decltype(&cuCtxGetCurrent) currentContext;
    PFN_cuStreamGetCtx_v9020 streamContext;
    decltype(&cuModuleLoadData) loadModule;
    decltype(&cuModuleUnload) unloadModule;
    decltype(&cuModuleGetFunction) getFunction;
    decltype(&cuLaunchKernel) launchKernel;
    decltype(&cuFuncGetAttribute) functionAttribute;
    decltype(&cuFuncSetAttribute) setFunctionAttribute;
    PFN_cuStreamGetCaptureInfo_v11030 captureInfo;
    PFN_cuStreamUpdateCaptureDependencies_v11030 setCaptureDependencies;
    decltype(&cuGetErrorName) errorName;
    decltype(&cuGetErrorString) errorString;
};

/// Throws Status::driver if there is none.
const Driver& driver();

/// Throws "`what` failed: ..." unless the call succeeded.
void check(CUresult result, const char* what);

}  // namespace kiln::cuda
