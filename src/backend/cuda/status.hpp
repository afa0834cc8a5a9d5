#pragma once

#include <cuda_runtime_api.h>

#include "core/error.hpp"

namespace kiln::cuda {

constexpr core::Status statusOf(cudaError_t error) {
    switch (error) {
        case cudaErrorMemoryAllocation: return core::Status::noMemory;
        case cudaErrorStubLibrary:
        case cudaErrorInsufficientDriver:
        case cudaErrorCallRequiresNewerDriver:
        case cudaErrorUnsupportedPtxVersion:
        case cudaErrorSystemDriverMismatch:
        case cudaErrorCompatNotSupportedOnDevice: return core::Status::driver;
        case cudaErrorNoDevice:
        case cudaErrorInvalidDevice:
        case cudaErrorDevicesUnavailable: return core::Status::device;
        default: return core::Status::runtime;
    }
}

/// Throws "`what` failed: ..." unless the call succeeded.
inline void check(cudaError_t error, const char* what) {
    if (error == cudaSuccess) [[likely]] {
        return;
    }
    // The runtime remembers the error, and the next library that asks would take it for its own.
    cudaGetLastError();
    core::fail(statusOf(error), what, " failed: ", cudaGetErrorString(error), " (", cudaGetErrorName(error),
               ")");
}

/// Classes a library's failure, given its own codes for two of the kinds. It also clears the runtime's error,
/// as `check` does.
template <class Code>
core::Status takeFailure(Code code, Code noMemory, Code notSupported) {
    cudaGetLastError();
    return code == noMemory       ? core::Status::noMemory
           : code == notSupported ? core::Status::notSupported
                                  : core::Status::runtime;
}

}  // namespace kiln::cuda
