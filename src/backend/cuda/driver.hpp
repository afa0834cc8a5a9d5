// The few calls that Kiln makes to the driver itself. They are looked up at run time: a plug-in that
// linked libcuda could not be loaded without a driver, and so could not say what is missing.
#pragma once

#include <cuda.h>

namespace kiln::cuda {

struct Driver {
    decltype(&cuCtxGetCurrent) currentContext;
    decltype(&cuModuleLoadData) loadModule;
    decltype(&cuModuleGetFunction) getFunction;
    decltype(&cuLaunchKernel) launchKernel;
    decltype(&cuGetErrorName) errorName;
    decltype(&cuGetErrorString) errorString;
};

/// Throws Status::driver if there is none.
const Driver& driver();

/// Throws "`what` failed: ..." unless the call succeeded.
void check(CUresult result, const char* what);

}  // namespace kiln::cuda
