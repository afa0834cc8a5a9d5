// Statistics.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

/// 64-bit integers give f64, and other integers f32.
AFAPI af_err af_mean(af_array* out, af_array in, dim_t dim);
AFAPI af_err af_mean_all(double* real, double* imag, af_array in);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// A `dim` of -1 is the first axis that is longer than 1.
AFAPI array mean(const array& in, dim_t dim = -1);
/// Of all elements.
template <typename T>
T mean(const array& in);

}  // namespace af
#endif
