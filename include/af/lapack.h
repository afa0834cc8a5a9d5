// Factorizations and linear systems, in f32, f64, c32 and c64.
#pragma once

#include <af/array.h>
#include <af/defines.h>

KILN_BEGIN_C

/// For an M x N matrix, `q` is M x M, `r` is M x N, and `tau` holds the factors of the Householder
/// reflections.
AFAPI af_err af_qr(af_array* q, af_array* r, af_array* tau, af_array in);
/// Leaves R and the reflections in `in`, as LAPACK's geqrf does.
AFAPI af_err af_qr_inplace(af_array* tau, af_array in);
/// Solves a x = b: by least squares if `a` is tall, and with the least norm if it is wide. Axes 2 and 3 are a
/// batch. The options are AF_MAT_NONE, or AF_MAT_UPPER or AF_MAT_LOWER with or without AF_MAT_DIAG_UNIT.
/// A singular or rank-deficient `a` is no error: an exactly zero pivot or column gives infinities or NaN. A
/// square system that holds a NaN gives all NaN.
AFAPI af_err af_solve(af_array* x, af_array a, af_array b, af_mat_prop options);
AFAPI af_err af_is_lapack_available(bool* out);

// Not built yet: these give AF_ERR_NOT_SUPPORTED.

AFAPI af_err af_svd(af_array* u, af_array* s, af_array* vt, af_array in);
AFAPI af_err af_svd_inplace(af_array* u, af_array* s, af_array* vt, af_array in);
AFAPI af_err af_lu(af_array* lower, af_array* upper, af_array* pivot, af_array in);
AFAPI af_err af_lu_inplace(af_array* pivot, af_array in, bool is_lapack_piv);
AFAPI af_err af_cholesky(af_array* out, int* info, af_array in, bool is_upper);
AFAPI af_err af_cholesky_inplace(int* info, af_array in, bool is_upper);
AFAPI af_err af_solve_lu(af_array* x, af_array a, af_array piv, af_array b, af_mat_prop options);
AFAPI af_err af_inverse(af_array* out, af_array in, af_mat_prop options);
AFAPI af_err af_pinverse(af_array* out, af_array in, double tol, af_mat_prop options);
AFAPI af_err af_rank(unsigned* rank, af_array in, double tol);
AFAPI af_err af_det(double* det_real, double* det_imag, af_array in);
AFAPI af_err af_norm(double* out, af_array in, af_norm_type type, double p, double q);

KILN_END_C

#ifdef __cplusplus
namespace af {

AFAPI void qr(array& q, array& r, array& tau, const array& in);
/// `out` is packed, as by `qrInPlace`.
AFAPI void qr(array& out, array& tau, const array& in);
AFAPI void qrInPlace(array& tau, array& in);
AFAPI array solve(const array& a, const array& b, matProp options = AF_MAT_NONE);
AFAPI bool isLAPACKAvailable();

// Not built yet: these give AF_ERR_NOT_SUPPORTED.

AFAPI void svd(array& u, array& s, array& vt, const array& in);
AFAPI void svdInPlace(array& u, array& s, array& vt, array& in);
AFAPI void lu(array& out, array& pivot, const array& in, bool is_lapack_piv = true);
AFAPI void lu(array& lower, array& upper, array& pivot, const array& in);
AFAPI void luInPlace(array& pivot, array& in, bool is_lapack_piv = true);
AFAPI int cholesky(array& out, const array& in, bool is_upper = true);
AFAPI int choleskyInPlace(array& in, bool is_upper = true);
AFAPI array solveLU(const array& a, const array& piv, const array& b, matProp options = AF_MAT_NONE);
AFAPI array inverse(const array& in, matProp options = AF_MAT_NONE);
AFAPI array pinverse(const array& in, double tol = 1e-6, matProp options = AF_MAT_NONE);
AFAPI unsigned rank(const array& in, double tol = 1e-5);
template <typename T>
T det(const array& in);
AFAPI double norm(const array& in, normType type = AF_NORM_EUCLID, double p = 1, double q = 1);

}  // namespace af
#endif
