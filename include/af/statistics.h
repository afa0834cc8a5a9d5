// Statistics.
//
// 64-bit integers give f64, and other integers f32. Weights are f32 or f64, stretch along their axes of 1,
// and count as frequencies. AF_VARIANCE_SAMPLE, like `isbiased = true`, divides by N - 1; the others by N.
// The variance of complex numbers is their mean squared distance from the mean, in the real part.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

// Along an axis, 0 to 3.
AFAPI af_err af_mean(af_array* out, af_array in, dim_t dim);
AFAPI af_err af_mean_weighted(af_array* out, af_array in, af_array weights, dim_t dim);
AFAPI af_err af_var_v2(af_array* out, af_array in, af_var_bias bias, dim_t dim);
AFAPI af_err af_var_weighted(af_array* out, af_array in, af_array weights, dim_t dim);
/// `weights` may be null or empty.
AFAPI af_err af_meanvar(af_array* mean, af_array* var, af_array in, af_array weights, af_var_bias bias,
                        dim_t dim);

AFAPI af_err af_stdev_v2(af_array* out, af_array in, af_var_bias bias, dim_t dim);
AFAPI af_err af_median(af_array* out, af_array in, dim_t dim);

// Over all elements, to the host. The imaginary part may be null unless the result is complex.
AFAPI af_err af_mean_all(double* real, double* imag, af_array in);
AFAPI af_err af_mean_all_weighted(double* real, double* imag, af_array in, af_array weights);
AFAPI af_err af_var_all_v2(double* real, double* imag, af_array in, af_var_bias bias);
AFAPI af_err af_var_all_weighted(double* real, double* imag, af_array in, af_array weights);
AFAPI af_err af_stdev_all_v2(double* real, double* imag, af_array in, af_var_bias bias);
AFAPI af_err af_median_all(double* real, double* imag, af_array in);

// Covariance, correlation and extremes.
/// A row: the covariance of each column of `X` with the same column of `Y`.
AFAPI af_err af_cov_v2(af_array* out, af_array X, af_array Y, af_var_bias bias);
/// Pearson's correlation, over all elements.
AFAPI af_err af_corrcoef(double* real, double* imag, af_array X, af_array Y);

/// The `k` greatest or least elements of each column, the most extreme first, and their u32 positions.
AFAPI af_err af_topk(af_array* values, af_array* indices, af_array in, int k, int dim,
                     af_topk_function order);

// Older forms.
AF_DEPRECATED("use af_var_v2")
AFAPI af_err af_var(af_array* out, af_array in, bool isbiased, dim_t dim);
AF_DEPRECATED("use af_var_all_v2")
AFAPI af_err af_var_all(double* real, double* imag, af_array in, bool isbiased);
AF_DEPRECATED("use af_stdev_v2")
AFAPI af_err af_stdev(af_array* out, af_array in, dim_t dim);
AF_DEPRECATED("use af_stdev_all_v2")
AFAPI af_err af_stdev_all(double* real, double* imag, af_array in);
AF_DEPRECATED("use af_cov_v2")
AFAPI af_err af_cov(af_array* out, af_array X, af_array Y, bool isbiased);

KILN_END_C

#ifdef __cplusplus
namespace af {

// Along an axis in C++. A `dim` of -1 is the first axis that is longer than 1.
AFAPI array mean(const array& in, dim_t dim = -1);
AFAPI array mean(const array& in, const array& weights, dim_t dim = -1);
/// The variance.
AFAPI array var(const array& in, af_var_bias bias, dim_t dim = -1);
AFAPI array var(const array& in, const array& weights, dim_t dim = -1);
/// Both at once. `weights` may be empty.
AFAPI void meanvar(array& mean, array& var, const array& in, const array& weights,
                   af_var_bias bias = AF_VARIANCE_POPULATION, dim_t dim = -1);
/// The standard deviation.
AFAPI array stdev(const array& in, af_var_bias bias, dim_t dim = -1);
/// Of an even count, the mean of the middle two.
AFAPI array median(const array& in, dim_t dim = -1);

// Over all elements in C++. The result comes to the host, as any type of number.
template <typename T>
T mean(const array& in);
template <typename T>
T mean(const array& in, const array& weights);
template <typename T>
T var(const array& in, af_var_bias bias);
template <typename T>
T var(const array& in, const array& weights);
template <typename T>
T stdev(const array& in, af_var_bias bias);
template <typename T>
T median(const array& in);

// Covariance, correlation and extremes in C++.
/// A row: the covariance of each column of `X` with the same column of `Y`.
AFAPI array cov(const array& X, const array& Y, af_var_bias bias);
/// Pearson's correlation, over all elements.
template <typename T>
T corrcoef(const array& X, const array& Y);

/// The `k` greatest or least elements of each column, the most extreme first, and their u32 positions. The
/// axis must be 0.
AFAPI void topk(array& values, array& indices, const array& in, int k, int dim = -1,
                topkFunction order = AF_TOPK_MAX);

// Older forms in C++.
AF_DEPRECATED("pass an af_var_bias")
AFAPI array var(const array& in, bool isbiased = false, dim_t dim = -1);
AF_DEPRECATED("pass an af_var_bias")
AFAPI array stdev(const array& in, dim_t dim = -1);
AF_DEPRECATED("pass an af_var_bias")
AFAPI array cov(const array& X, const array& Y, bool isbiased = false);
template <typename T>
AF_DEPRECATED("pass an af_var_bias")
T var(const array& in, bool isbiased = false);
template <typename T>
AF_DEPRECATED("pass an af_var_bias")
T stdev(const array& in);

}  // namespace af
#endif
