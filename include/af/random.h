// Random arrays, from one Philox 4x32-10 stream that all threads and backends share.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

/// Uniform: between 0 and 1 for floating types, and over all values for the others.
AFAPI af_err af_randu(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type);
/// Standard normal, for floating types.
AFAPI af_err af_randn(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type);
/// Restarts the stream.
AFAPI af_err af_set_seed(unsigned long long seed);
AFAPI af_err af_get_seed(unsigned long long* seed);

KILN_END_C

#ifdef __cplusplus
namespace af {

AFAPI array randu(const dim4& dims, dtype ty = f32);
AFAPI array randu(dim_t d0, dtype ty = f32);
AFAPI array randu(dim_t d0, dim_t d1, dtype ty = f32);
AFAPI array randu(dim_t d0, dim_t d1, dim_t d2, dtype ty = f32);
AFAPI array randu(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty = f32);

AFAPI array randn(const dim4& dims, dtype ty = f32);
AFAPI array randn(dim_t d0, dtype ty = f32);
AFAPI array randn(dim_t d0, dim_t d1, dtype ty = f32);
AFAPI array randn(dim_t d0, dim_t d1, dim_t d2, dtype ty = f32);
AFAPI array randn(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty = f32);

AFAPI void setSeed(unsigned long long seed);
AFAPI unsigned long long getSeed();

}  // namespace af
#endif
