// What the wrappers of NVIDIA's libraries share.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <atomic>
#include <memory>
#include <type_traits>

#include "backend/cuda/gpu.hpp"
#include "backend/cuda/module.hpp"
#include "core/backend.hpp"
#include "core/library.hpp"

namespace kiln::cuda {

/// Where a library's work is queued, and where its memory and its kernels come from.
struct Context {
    const Gpu& gpu;
    cudaStream_t stream;
    core::Services& services;
    ModuleLoader& loader;
    /// The cublasMath_t that the user has chosen for the device.
    std::atomic<int>& mathMode;
    bool isForGraph = false;

    /// A fault stays with the device, and so the next call reports it.
    void afterCall() const {
        if (gpu.isSynchronous && !isForGraph) cudaStreamSynchronize(stream);
    }

    /// Returns the status of `make`. Libraries allocate outside the pool, which may be holding the memory.
    template <class Make>
    auto retrying(const Make& make) const {
        const auto status = make();
        if (static_cast<int>(status) == 0) return status;
        cudaGetLastError();
        services.releaseIdleMemory();
        return make();
    }
};

template <auto destroy>
struct Destroyer {
    void operator()(auto* handle) const { destroy(handle); }
};

template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<destroy>>;

/// The name that the libraries have for an element type.
template <class T>
using Native = std::conditional_t<std::is_same_v<T, scalar::c32>, cuComplex,
                                  std::conditional_t<std::is_same_v<T, scalar::c64>, cuDoubleComplex, T>>;

inline cudaDataType dataType(core::Type type) {
    if (type == core::Type::f16) return CUDA_R_16F;
    if (type == core::Type::bf16) return CUDA_R_16BF;
    if (isFp8(type)) return type == core::Type::f8e4m3 ? CUDA_R_8F_E4M3 : CUDA_R_8F_E5M2;
    cudaDataType name{};
    core::dispatchBlas(type, [&]<class T>(T) {
        name = core::versionFor<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
    });
    return name;
}

/// A factor for any of the types: a real one is the first part of a complex one, and a narrow type takes f32.
inline core::Scalar factor(core::Type type, const core::Scalar& value) {
    if (info(type).part == core::Type::f64) return core::Scalar(value.as<scalar::c64>());
    return core::Scalar(value.as<scalar::c32>());
}

inline cublasFillMode_t fillMode(core::Triangle triangle) {
    return triangle.upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
}

/// cuSOLVER refuses a conjugate transpose of a real type.
inline cublasOperation_t operation(core::MatrixForm form, core::Type type) {
    if (form == core::MatrixForm::plain) return CUBLAS_OP_N;
    return form == core::MatrixForm::adjoint && isComplex(type) ? CUBLAS_OP_C : CUBLAS_OP_T;
}

}  // namespace kiln::cuda
