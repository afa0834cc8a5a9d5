// Products and transposes.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

/// The options are AF_MAT_NONE, AF_MAT_TRANS and AF_MAT_CTRANS. Axes 2 and 3 are a batch, and may stretch.
/// One of the two may be sparse. CSR is the quickest; COO is sorted anew for each product.
AFAPI af_err af_matmul(af_array* out, af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs);
/// C = alpha opA(A) opB(B) + beta C, where `alpha` and `beta` point to host numbers of the product's type. If
/// `*C` is null it becomes a new array, and `beta` counts as 0. Otherwise it must have the product's type and
/// shape, and is written in place: if it is a slice, so is that part of its parent. With a `beta` of 0, C is
/// not read.
AFAPI af_err af_gemm(af_array* C, af_mat_prop opA, af_mat_prop opB, const void* alpha, af_array A, af_array B,
                     const void* beta);
/// Of two columns. The options are AF_MAT_NONE and AF_MAT_CONJ.
AFAPI af_err af_dot(af_array* out, af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs);
AFAPI af_err af_dot_all(double* real, double* imag, af_array lhs, af_array rhs, af_mat_prop optLhs,
                        af_mat_prop optRhs);
/// Swaps axes 0 and 1.
AFAPI af_err af_transpose(af_array* out, af_array in, bool conjugate);
/// For square matrices.
AFAPI af_err af_transpose_inplace(af_array in, bool conjugate);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// The matrix product. The options are AF_MAT_NONE, AF_MAT_TRANS and AF_MAT_CTRANS. Axes 2 and 3 are a batch,
/// and may stretch. One of the two may be sparse.
AFAPI array matmul(const array& lhs, const array& rhs, matProp optLhs = AF_MAT_NONE,
                   matProp optRhs = AF_MAT_NONE);
/// N and T say whether each operand is taken as it is or transposed.
AFAPI array matmulNT(const array& lhs, const array& rhs);
AFAPI array matmulTN(const array& lhs, const array& rhs);
AFAPI array matmulTT(const array& lhs, const array& rhs);
/// A chain, multiplied in the cheapest order.
AFAPI array matmul(const array& a, const array& b, const array& c);
AFAPI array matmul(const array& a, const array& b, const array& c, const array& d);

/// The inner product of two columns, as an array of one element or on the host. AF_MAT_CONJ conjugates one.
AFAPI array dot(const array& lhs, const array& rhs, matProp optLhs = AF_MAT_NONE,
                matProp optRhs = AF_MAT_NONE);
template <typename T>
T dot(const array& lhs, const array& rhs, matProp optLhs = AF_MAT_NONE, matProp optRhs = AF_MAT_NONE);

/// Swaps axes 0 and 1.
AFAPI array transpose(const array& in, bool conjugate = false);
/// For square matrices.
AFAPI void transposeInPlace(array& in, bool conjugate = false);

}  // namespace af
#endif
