// How an array lies in memory. Offsets and strides count elements. A slice lies in its array's memory, with
// strides that may be negative; asking about a pending one evaluates it.
#pragma once

#include <af/defines.h>
#include <af/dim4.hpp>

KILN_BEGIN_C

/// Element (i, j, k, l) is data[offset + i * strides[0] + ... + l * strides[3]]. Elements may overlap, but
/// none may lie before `data`. Host memory is copied, up to the last element; device memory is taken over.
/// Unless the layout is dense, a write to the array first moves it to dense memory of its own.
AFAPI af_err af_create_strided_array(af_array* arr, const void* data, dim_t offset, unsigned ndims,
                                     const dim_t* dims, const dim_t* strides, af_dtype ty,
                                     af_source location);

/// From one element to the next along each axis.
AFAPI af_err af_get_strides(dim_t* s0, dim_t* s1, dim_t* s2, dim_t* s3, af_array arr);
/// From the raw pointer to the first element.
AFAPI af_err af_get_offset(dim_t* offset, af_array arr);
/// Evaluates, and gives the start of the buffer, which is not locked and may be shared. Null if it is empty.
AFAPI af_err af_get_raw_ptr(void** ptr, af_array arr);
/// Whether the elements follow each other without gaps.
AFAPI af_err af_is_linear(bool* result, af_array arr);
/// False for a slice or a reshape that lies in memory which was allocated for another array.
AFAPI af_err af_is_owner(bool* result, af_array arr);
/// The size of the whole buffer, or 0 if there is none yet. Never evaluates.
AFAPI af_err af_get_allocated_bytes(size_t* bytes, af_array arr);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// An array over memory with any offset and strides. See af_create_strided_array.
AFAPI array createStridedArray(const void* data, dim_t offset, dim4 dims, dim4 strides, dtype ty,
                               source location);
/// From one element to the next along each axis.
AFAPI dim4 getStrides(const array& in);
/// From the raw pointer to the first element.
AFAPI dim_t getOffset(const array& in);
/// The start of the buffer, which is not locked and may be shared.
AFAPI void* getRawPtr(const array& in);
/// Whether the elements follow each other without gaps.
AFAPI bool isLinear(const array& in);
/// False for a slice or a reshape that lies in another array's memory.
AFAPI bool isOwner(const array& in);

}  // namespace af
#endif
