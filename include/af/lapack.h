// Factorizations and linear systems, in f32, f64, c32 and c64.
//
// Axes 2 and 3 are a batch, except where the result is one number on the host. Empty matrices give empty
// results.
//
// A matrix that has no answer is no error. Every floating-point result for it is NaN, and the rest of its
// batch is not affected. That is so if it holds a NaN or an infinity where it is read, if it is to be
// inverted or solved with and has a pivot of exactly zero, if it is given to `cholesky` and is not positive
// definite, if its LU factors or singular values overflow, and if an iteration fails to converge. A column of
// a solution that would hold a NaN or an infinity is NaN throughout, and so may be one that needs a subnormal
// pivot.
#pragma once

#include <af/array.h>
#include <af/defines.h>

KILN_BEGIN_C

/// For an M x N matrix, `q` is M x M, `r` is M x N, and `tau` holds the factors of the Householder
/// reflections.
AFAPI af_err af_qr(af_array* q, af_array* r, af_array* tau, af_array in);
/// Leaves R and the reflections in `in`, as LAPACK's geqrf does.
AFAPI af_err af_qr_inplace(af_array* tau, af_array in);

/// in(pivot, span) = lower upper. With K = min(M, N), `lower` is M x K with ones on its diagonal, `upper` is
/// K x N, and `pivot` is M s32 rows, counted from 0. A singular matrix has a factorization like any other.
AFAPI af_err af_lu(af_array* lower, af_array* upper, af_array* pivot, af_array in);
/// Leaves both factors in `in`, as LAPACK's getrf does. With `is_lapack_piv`, `pivot` is getrf's too: K
/// swaps, counted from 1, which is what af_solve_lu takes.
AFAPI af_err af_lu_inplace(af_array* pivot, af_array in, bool is_lapack_piv);

/// The triangle U of in = U^H U, or the L of in = L L^H. Only that triangle of `in` is read. `info` is 0, or
/// the order of the first leading minor that is not finite and positive, in the first matrix that has one.
AFAPI af_err af_cholesky(af_array* out, int* info, af_array in, bool is_upper);
/// Leaves the other triangle as it is, unless the matrix has no factor.
AFAPI af_err af_cholesky_inplace(int* info, af_array in, bool is_upper);

/// in = u diag(s) vt, where `u` is M x M, `vt` is N x N, and `s` is a real column that descends.
AFAPI af_err af_svd(af_array* u, af_array* s, af_array* vt, af_array in);
/// The same, but may leave anything in `in`.
AFAPI af_err af_svd_inplace(af_array* u, af_array* s, af_array* vt, af_array in);

/// Solves a x = b: by LU if `a` is square, and otherwise as kiln::lstsq does. The options are AF_MAT_NONE, or
/// AF_MAT_UPPER or AF_MAT_LOWER with or without AF_MAT_DIAG_UNIT.
AFAPI af_err af_solve(af_array* x, af_array a, af_array b, af_mat_prop options);
/// `a` and `piv` are from af_lu_inplace with `is_lapack_piv`. Here and in the next two, `options` is
/// AF_MAT_NONE.
AFAPI af_err af_solve_lu(af_array* x, af_array a, af_array piv, af_array b, af_mat_prop options);

AFAPI af_err af_inverse(af_array* out, af_array in, af_mat_prop options);
/// Singular values below `tol` max(M, N) times the largest count as zero.
AFAPI af_err af_pinverse(af_array* out, af_array in, double tol, af_mat_prop options);

/// The number of singular values that are above `tol`, and above what rounding can cause: the
/// Frobenius norm times twice the type's epsilon, plus the largest times max(M, N) times that of f64. As a
/// count cannot be NaN, a matrix that has no answer gives AF_ERR_ARG.
AFAPI af_err af_rank(unsigned* rank, af_array in, double tol);
/// Overflows or underflows only if the determinant itself is beyond a double, or a factor beyond the type. It
/// is 1 for an empty matrix.
AFAPI af_err af_det(double* det_real, double* det_imag, af_array in);
/// Takes f16 too. A vector norm is over all elements. AF_NORM_MATRIX_L_PQ is the q-norm of the columns'
/// p-norms; `p` and `q` are above 0, and may be infinite. No norm overflows or underflows on the way. A NaN
/// gives NaN, and an infinity gives infinity, except in AF_NORM_MATRIX_2, which has no answer for it.
AFAPI af_err af_norm(double* out, af_array in, af_norm_type type, double p, double q);

AFAPI af_err af_is_lapack_available(bool* out);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// in = q r. For an M x N matrix, `q` is M x M and orthonormal, and `r` is M x N and upper triangular. `tau`
/// holds the factors of the Householder reflections. For a tall matrix, see kiln::thinQr.
AFAPI void qr(array& q, array& r, array& tau, const array& in);
/// `out` is packed, as by `qrInPlace`.
AFAPI void qr(array& out, array& tau, const array& in);
/// Leaves R and the reflections in `in`, as LAPACK's geqrf does.
AFAPI void qrInPlace(array& tau, array& in);

/// in(pivot, span) = lower upper, where `lower` has ones on its diagonal. See af_lu.
AFAPI void lu(array& lower, array& upper, array& pivot, const array& in);
/// `out` is packed, as by `luInPlace`.
AFAPI void lu(array& out, array& pivot, const array& in, bool is_lapack_piv = true);
/// Leaves both factors in `in`, as LAPACK's getrf does. With `is_lapack_piv`, they and `pivot` suit
/// `solveLU`.
AFAPI void luInPlace(array& pivot, array& in, bool is_lapack_piv = true);

/// The triangle U of in = U^H U, or the L of in = L L^H. Returns 0, or the order of the first leading minor
/// that is not positive. See af_cholesky and af_cholesky_inplace.
AFAPI int cholesky(array& out, const array& in, bool is_upper = true);
AFAPI int choleskyInPlace(array& in, bool is_upper = true);

/// in = u diag(s) vt, where `u` and `vt` are square and `s` descends. For a tall matrix, see kiln::thinSvd.
AFAPI void svd(array& u, array& s, array& vt, const array& in);
/// The same, but may leave anything in `in`.
AFAPI void svdInPlace(array& u, array& s, array& vt, array& in);

/// The x of a x = b, by least squares unless `a` is square. `options` may name a triangle. See af_solve.
AFAPI array solve(const array& a, const array& b, matProp options = AF_MAT_NONE);
/// The same, from the factors and pivots of `luInPlace`.
AFAPI array solveLU(const array& a, const array& piv, const array& b, matProp options = AF_MAT_NONE);
/// Of a square matrix.
AFAPI array inverse(const array& in, matProp options = AF_MAT_NONE);
/// The pseudo-inverse. Singular values below `tol` max(M, N) times the largest count as zero.
AFAPI array pinverse(const array& in, double tol = 1e-6, matProp options = AF_MAT_NONE);

/// The number of singular values above `tol`, and above what rounding can cause. See af_rank.
AFAPI unsigned rank(const array& in, double tol = 1e-5);
/// The determinant, on the host.
template <typename T>
T det(const array& in);
/// By default, the square root of the sum of all squared magnitudes. See af_norm_type and af_norm.
AFAPI double norm(const array& in, normType type = AF_NORM_EUCLID, double p = 1, double q = 1);

AFAPI bool isLAPACKAvailable();

}  // namespace af
#endif
