// Reductions, scans, differences, sorting and sets.
//
// Sums and products of 8- and 16-bit types are 32-bit; counts and positions are u32. min and max skip NaN,
// and order complex numbers by magnitude. The `nan` forms replace NaN by `nanval` first. In C++, a `dim` of
// -1 is the first axis that is longer than 1.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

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

// By key. Over each run of equal neighbours in `keys`, a column of s32 or u32 that is as long as axis `dim`
// of `vals`.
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
/// As af_imax, over the first `ragged_len` elements of each line. That is u32, and has the shape of `in`
/// with an extent of 1 along `dim`.
AFAPI af_err af_max_ragged(af_array* val, af_array* idx, af_array in, af_array ragged_len, int dim);

// Running results along an axis. They have the type of a sum. An exclusive scan leaves each element out of
// its own result, so it starts at the operator's identity.

/// Inclusive running sums.
AFAPI af_err af_accum(af_array* out, af_array in, int dim);
/// The running sum, product, minimum or maximum.
AFAPI af_err af_scan(af_array* out, af_array in, int dim, af_binary_op op, bool inclusive_scan);
/// Starts afresh wherever `key` changes along the axis. It is s32, u32, s64 or u64, with the shape of `in`.
AFAPI af_err af_scan_by_key(af_array* out, af_array key, af_array in, int dim, af_binary_op op,
                            bool inclusive_scan);

// Positions and differences.
/// A u32 column of the positions, among all elements, of those that are not zero.
AFAPI af_err af_where(af_array* idx, af_array in);

/// First and second differences of neighbours, which shorten the axis by 1 and by 2.
AFAPI af_err af_diff1(af_array* out, af_array in, int dim);
AFAPI af_err af_diff2(af_array* out, af_array in, int dim);

// Sorts. They put NaN last in either order. With indices, which are u32, or by key they are stable; values
// alone are sorted with -0 below +0.
AFAPI af_err af_sort(af_array* out, af_array in, unsigned dim, bool isAscending);
AFAPI af_err af_sort_index(af_array* out, af_array* indices, af_array in, unsigned dim, bool isAscending);
AFAPI af_err af_sort_by_key(af_array* out_keys, af_array* out_values, af_array keys, af_array values,
                            unsigned dim, bool isAscending);

// Sets. They are ascending columns of distinct values. The flags promise that the inputs are already so.
AFAPI af_err af_set_unique(af_array* out, af_array in, bool is_sorted);
AFAPI af_err af_set_union(af_array* out, af_array first, af_array second, bool is_unique);
AFAPI af_err af_set_intersect(af_array* out, af_array first, af_array second, bool is_unique);

KILN_END_C

#ifdef __cplusplus
namespace af {

// Reductions along an axis. The result keeps that axis, with an extent of 1.
AFAPI array sum(const array& in, int dim = -1);
AFAPI array product(const array& in, int dim = -1);
AFAPI array min(const array& in, int dim = -1);
AFAPI array max(const array& in, int dim = -1);
/// How many elements are not zero.
AFAPI array count(const array& in, int dim = -1);
/// Whether every element, or any, is not zero, as b8.
AFAPI array allTrue(const array& in, int dim = -1);
AFAPI array anyTrue(const array& in, int dim = -1);
/// With `nanval` in place of each NaN.
AFAPI array sum(const array& in, int dim, double nanval);
AFAPI array product(const array& in, int dim, double nanval);

// Reductions of all elements. T is any element type, `long`, `unsigned long`, `bool`, or `array` to stay on
// the device.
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

// Reductions by key. Each run of equal neighbours in `keys`, an s32 or u32 vector that is as long as axis
// `dim` of `vals`, gives one key and one slice. For keys that are not sorted, see kiln::groupBy.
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

// Extremes with their positions. On ties, min gives the last and max the first.
/// Along an axis; `idx` is u32.
AFAPI void min(array& val, array& idx, const array& in, int dim = -1);
AFAPI void max(array& val, array& idx, const array& in, int dim = -1);
/// Of all elements, counted in the order of memory.
template <typename T>
void min(T* val, unsigned* idx, const array& in);
template <typename T>
void max(T* val, unsigned* idx, const array& in);
/// Of the first `ragged_len` elements of each line. See af_max_ragged.
AFAPI void max(array& val, array& idx, const array& in, const array& ragged_len, int dim);

// Scans, positions and differences.
/// Running sums, each with its own element.
AFAPI array accum(const array& in, int dim = 0);
/// The running sum, product, minimum or maximum. An exclusive scan starts at the operator's identity.
AFAPI array scan(const array& in, int dim = 0, binaryOp op = AF_BINARY_ADD, bool inclusive_scan = true);
/// A scan that starts afresh wherever `key`, an integer array with the shape of `in`, changes along the axis.
AFAPI array scanByKey(const array& key, const array& in, int dim = 0, binaryOp op = AF_BINARY_ADD,
                      bool inclusive_scan = true);

/// A u32 column of the positions, among all elements, of those that are not zero.
AFAPI array where(const array& in);

/// in[i + 1] - in[i], which shortens the axis by 1.
AFAPI array diff1(const array& in, int dim = 0);
/// in[i + 2] - 2 in[i + 1] + in[i], which shortens the axis by 2.
AFAPI array diff2(const array& in, int dim = 0);

// Sorting and sets.
/// Each line along `dim`, with NaN last in either order.
AFAPI array sort(const array& in, unsigned dim = 0, bool isAscending = true);
/// Stable, and gives the u32 position along `dim` that each element came from.
AFAPI void sort(array& out, array& indices, const array& in, unsigned dim = 0, bool isAscending = true);
/// Sorts `keys` stably, and moves `values` with them.
AFAPI void sort(array& out_keys, array& out_values, const array& keys, const array& values, unsigned dim = 0,
                bool isAscending = true);

/// An ascending column of the distinct values. `is_sorted` promises that `in` ascends.
AFAPI array setUnique(const array& in, bool is_sorted = false);
/// An ascending column of the values in either, or in both. `is_unique` promises that each is such a column.
AFAPI array setUnion(const array& first, const array& second, bool is_unique = false);
AFAPI array setIntersect(const array& first, const array& second, bool is_unique = false);

}  // namespace af
#endif
