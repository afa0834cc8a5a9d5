// Sharing memory with NumPy, PyTorch, JAX, CuPy and others through DLPack. See docs/exchange.md.
#pragma once

#include <af/array.h>
#include <af/defines.h>

struct DLManagedTensor;
struct DLManagedTensorVersioned;
struct CUstream_st;

KILN_BEGIN_C

/// See kiln::fromDLPack.
AFAPI af_err kiln_from_dlpack(af_array* out, struct DLManagedTensor* tensor, struct CUstream_st* stream,
                              bool is_constant);
AFAPI af_err kiln_from_dlpack_versioned(af_array* out, struct DLManagedTensorVersioned* tensor,
                                        struct CUstream_st* stream, bool is_constant);
/// See kiln::toDLPack.
AFAPI af_err kiln_to_dlpack(struct DLManagedTensor** out, af_array in, struct CUstream_st* stream, int ndims);
AFAPI af_err kiln_to_dlpack_versioned(struct DLManagedTensorVersioned** out, af_array in,
                                      struct CUstream_st* stream, int ndims);

KILN_END_C

#ifdef __cplusplus
namespace kiln {

/// An array in the tensor's memory, on its device, in which `a(i, j)` is the tensor's `[i, j]`. Kiln calls
/// the deleter when it has finished with the memory; if this throws, the tensor is still the caller's.
///
/// On a GPU, Kiln's work follows what is now queued on `stream`. Null means CUDA's legacy default stream.
///
/// Each side sees the other's writes, so an operation that reads the array runs at once. `isConstant`
/// promises that the tensor will not change: expressions then fuse, and a write moves the array to memory of
/// its own.
AFAPI af::array fromDLPack(DLManagedTensor* tensor, CUstream_st* stream = nullptr, bool isConstant = false);
AFAPI af::array fromDLPack(DLManagedTensorVersioned* tensor, CUstream_st* stream = nullptr,
                           bool isConstant = false);

/// A tensor in the array's memory, which lasts until its deleter is called. It has `ndims` dimensions; -1
/// leaves out trailing ones of 1, except the first.
///
/// On a GPU, `stream` is where the tensor will be used. It waits for Kiln's work on the array, and must exist
/// until the deleter is called, when Kiln waits for it in turn.
AFAPI DLManagedTensor* toDLPack(const af::array& in, CUstream_st* stream = nullptr, int ndims = -1);
AFAPI DLManagedTensorVersioned* toDLPackVersioned(const af::array& in, CUstream_st* stream = nullptr,
                                                  int ndims = -1);

}  // namespace kiln
#endif
