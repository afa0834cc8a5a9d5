// Fourier transforms.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

/// Transforms axes 0 and 1 and multiplies by `norm_factor`. If both sizes are given, `in` is first cut or
/// padded with zeros to them.
AFAPI af_err af_fft2(af_array* out, af_array in, double norm_factor, dim_t odim0, dim_t odim1);

KILN_END_C

#ifdef __cplusplus
namespace af {

AFAPI array fft2(const array& in, dim_t odim0 = 0, dim_t odim1 = 0);
AFAPI array fft2Norm(const array& in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0);

}  // namespace af
#endif
