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

KILN_END_C

#ifdef __cplusplus
namespace af {

AFAPI void qr(array& q, array& r, array& tau, const array& in);
/// `out` is packed, as by `qrInPlace`.
AFAPI void qr(array& out, array& tau, const array& in);
AFAPI void qrInPlace(array& tau, array& in);
AFAPI array solve(const array& a, const array& b, matProp options = AF_MAT_NONE);
AFAPI bool isLAPACKAvailable();

}  // namespace af
#endif
