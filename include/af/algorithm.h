// Reductions, running sums and sorting.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

// Sums and products of 8- and 16-bit types are 32-bit; counts and positions are u32. min and max skip NaN,
// and order complex numbers by magnitude. The `nan` forms replace NaN by `nanval` first.

// Along an axis, 0 to 3.
AFAPI af_err af_sum(af_array* out, af_array in, int dim);
AFAPI af_err af_product(af_array* out, af_array in, int dim);
AFAPI af_err af_min(af_array* out, af_array in, int dim);
AFAPI af_err af_max(af_array* out, af_array in, int dim);
AFAPI af_err af_count(af_array* out, af_array in, int dim);
AFAPI af_err af_all_true(af_array* out, af_array in, int dim);
AFAPI af_err af_any_true(af_array* out, af_array in, int dim);
AFAPI af_err af_sum_nan(af_array* out, af_array in, int dim, double nanval);
AFAPI af_err af_product_nan(af_array* out, af_array in, int dim, double nanval);

// Over all elements, to the host. `imag` may be null unless the result is complex.
AFAPI af_err af_sum_all(double* real, double* imag, af_array in);
AFAPI af_err af_product_all(double* real, double* imag, af_array in);
AFAPI af_err af_min_all(double* real, double* imag, af_array in);
AFAPI af_err af_max_all(double* real, double* imag, af_array in);
AFAPI af_err af_count_all(double* real, double* imag, af_array in);
AFAPI af_err af_all_true_all(double* real, double* imag, af_array in);
AFAPI af_err af_any_true_all(double* real, double* imag, af_array in);
AFAPI af_err af_sum_nan_all(double* real, double* imag, af_array in, double nanval);
AFAPI af_err af_product_nan_all(double* real, double* imag, af_array in, double nanval);

// Over all elements, to an array of one.
AFAPI af_err af_sum_all_array(af_array* out, af_array in);
AFAPI af_err af_product_all_array(af_array* out, af_array in);
AFAPI af_err af_min_all_array(af_array* out, af_array in);
AFAPI af_err af_max_all_array(af_array* out, af_array in);
AFAPI af_err af_count_all_array(af_array* out, af_array in);
AFAPI af_err af_all_true_all_array(af_array* out, af_array in);
AFAPI af_err af_any_true_all_array(af_array* out, af_array in);
AFAPI af_err af_sum_nan_all_array(af_array* out, af_array in, double nanval);
AFAPI af_err af_product_nan_all_array(af_array* out, af_array in, double nanval);

// Over each run of equal neighbours in `keys`, a column of s32 or u32 that is as long as axis `dim` of
// `vals`.
AFAPI af_err af_sum_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals, int dim);
AFAPI af_err af_product_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals, int dim);
AFAPI af_err af_min_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals, int dim);
AFAPI af_err af_max_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals, int dim);
AFAPI af_err af_count_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals, int dim);
AFAPI af_err af_all_true_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals,
                                int dim);
AFAPI af_err af_any_true_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals,
                                int dim);
AFAPI af_err af_sum_by_key_nan(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals, int dim,
                               double nanval);
AFAPI af_err af_product_by_key_nan(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals,
                                   int dim, double nanval);

// With positions. On ties, min gives the last and max the first.
AFAPI af_err af_imin(af_array* out, af_array* idx, af_array in, int dim);
AFAPI af_err af_imax(af_array* out, af_array* idx, af_array in, int dim);
AFAPI af_err af_imin_all(double* real, double* imag, unsigned* idx, af_array in);
AFAPI af_err af_imax_all(double* real, double* imag, unsigned* idx, af_array in);

/// Inclusive running sums.
AFAPI af_err af_accum(af_array* out, af_array in, int dim);
AFAPI af_err af_sort(af_array* out, af_array in, unsigned dim, bool isAscending);

KILN_END_C

#ifdef __cplusplus
namespace af {

// A `dim` of -1 is the first axis that is longer than 1.
AFAPI array sum(const array& in, int dim = -1);
AFAPI array product(const array& in, int dim = -1);
AFAPI array min(const array& in, int dim = -1);
AFAPI array max(const array& in, int dim = -1);
AFAPI array count(const array& in, int dim = -1);
AFAPI array allTrue(const array& in, int dim = -1);
AFAPI array anyTrue(const array& in, int dim = -1);
AFAPI array sum(const array& in, int dim, double nanval);
AFAPI array product(const array& in, int dim, double nanval);

// Over all elements. T is any element type, `long`, `unsigned long`, `bool`, or `array` to stay on the
// device.
template <typename T>
T sum(const array& in);
template <typename T>
T product(const array& in);
template <typename T>
T min(const array& in);
template <typename T>
T max(const array& in);
template <typename T>
T count(const array& in);
template <typename T>
T allTrue(const array& in);
template <typename T>
T anyTrue(const array& in);
template <typename T>
T sum(const array& in, double nanval);
template <typename T>
T product(const array& in, double nanval);

AFAPI void sumByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, int dim = -1);
AFAPI void productByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, int dim = -1);
AFAPI void minByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, int dim = -1);
AFAPI void maxByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, int dim = -1);
AFAPI void countByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, int dim = -1);
AFAPI void allTrueByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, int dim = -1);
AFAPI void anyTrueByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, int dim = -1);
AFAPI void sumByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, int dim,
                    double nanval);
AFAPI void productByKey(array& keys_out, array& vals_out, const array& keys, const array& vals, int dim,
                        double nanval);

AFAPI void min(array& val, array& idx, const array& in, int dim = -1);
AFAPI void max(array& val, array& idx, const array& in, int dim = -1);
template <typename T>
void min(T* val, unsigned* idx, const array& in);
template <typename T>
void max(T* val, unsigned* idx, const array& in);

AFAPI array accum(const array& in, int dim = 0);
AFAPI array sort(const array& in, unsigned dim = 0, bool isAscending = true);

}  // namespace af
#endif
