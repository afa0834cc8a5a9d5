// Mixing your own CUDA code with Kiln's. These act on the CUDA backend, whichever backend is active, and fail
// with the reason if it is unavailable. An `id` is Kiln's number for a device, or -1 for the active one.
//
// nvcc gets CUDA's headers from here. With another compiler, include <cublas_v2.h> first, or define
// AF_DEFINE_CUDA_TYPES to do without CUDA's headers. Only afcu_cublasSetMathMode needs either.
#pragma once

#include <af/defines.h>
#include <af/exception.h>

#ifdef __NVCC__
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime.h>
#endif

#if defined(AF_DEFINE_CUDA_TYPES) && !defined(CUBLAS_API_H_)
typedef struct CUstream_st* cudaStream_t;
typedef enum {
    CUBLAS_DEFAULT_MATH = 0,
    CUBLAS_TENSOR_OP_MATH = 1,
    CUBLAS_PEDANTIC_MATH = 2,
    CUBLAS_TF32_TENSOR_OP_MATH = 3,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
} cublasMath_t;
#endif

/// What a cudaStream_t points to.
struct CUstream_st;

KILN_BEGIN_C

/// The stream that this thread's work on a device is queued on, so that work of yours on it is in order with
/// that. Outside a kiln::Stream::Scope it waits for CUDA's legacy default stream, and that for it.
AFAPI af_err afcu_get_stream(struct CUstream_st** stream, int id);
/// CUDA's number for a device. It differs from Kiln's when an earlier GPU cannot be used.
AFAPI af_err afcu_get_native_id(int* nativeid, int id);
/// Makes the device with that CUDA number this thread's active CUDA device.
AFAPI af_err afcu_set_native_id(int nativeid);

#if defined(AF_DEFINE_CUDA_TYPES) || defined(CUBLAS_API_H_)
/// For cuBLAS on the active CUDA device, in all threads. In any mode, f16 products are summed in f32.
AFAPI af_err afcu_cublasSetMathMode(cublasMath_t mode);
#endif

KILN_END_C

#ifdef __cplusplus
namespace afcu {

/// The stream that Kiln queues a device's work on. See afcu_get_stream.
AFAPI CUstream_st* getStream(int id);
/// CUDA's number for a device.
AFAPI int getNativeId(int id);
/// Makes the device with that CUDA number this thread's active CUDA device.
AFAPI void setNativeId(int nativeId);

}  // namespace afcu
#endif
