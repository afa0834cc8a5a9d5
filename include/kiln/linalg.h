// Kiln's additions to linear algebra. The rules at the top of af/lapack.h, on types, batches and matrices
// that have no answer, hold for all but einsum. K is min(M, N) of an M x N matrix.
#pragma once

#include <af/array.h>
#include <af/defines.h>

KILN_BEGIN_C

/// See kiln::thinQr, kiln::thinSvd and kiln::singularValues.
AFAPI af_err kiln_thin_qr(af_array* q, af_array* r, af_array in);
AFAPI af_err kiln_thin_svd(af_array* u, af_array* s, af_array* vt, af_array in);
AFAPI af_err kiln_singular_values(af_array* s, af_array in);
/// See kiln::eigh and kiln::eig. `vectors` may be null, which saves most of the work.
AFAPI af_err kiln_eigh(af_array* values, af_array* vectors, af_array in, bool is_upper);
AFAPI af_err kiln_eig(af_array* values, af_array* vectors, af_array in);
/// See kiln::lstsq and kiln::einsum.
AFAPI af_err kiln_lstsq(af_array* x, af_array* residuals, af_array* rank, af_array a, af_array b, double tol);
AFAPI af_err kiln_einsum(af_array* out, const char* subscripts, unsigned count, const af_array* operands);

KILN_END_C

#ifdef __cplusplus
#include <vector>

namespace kiln {

/// in = q r, where `q` is M x K with orthonormal columns, and `r` is K x N and upper triangular.
AFAPI void thinQr(af::array& q, af::array& r, const af::array& in);

/// in = u diag(s) vt, where `u` is M x K, `vt` is K x N, and `s` is a real column that descends.
AFAPI void thinSvd(af::array& u, af::array& s, af::array& vt, const af::array& in);
/// The `s` of `thinSvd` alone.
AFAPI af::array singularValues(const af::array& in);

/// Of a symmetric or Hermitian matrix, of which only one triangle is read: a real column of ascending
/// `values`, and a column of `vectors` for each. Those are orthonormal.
AFAPI void eigh(af::array& values, af::array& vectors, const af::array& in, bool is_upper = true);
/// The values alone.
AFAPI af::array eigh(const af::array& in, bool is_upper = true);

/// Of any square matrix: a complex column of `values`, ordered by real and then by imaginary part, and for
/// each a complex right eigenvector of length 1. For a real matrix, each value is exactly real or one of an
/// exactly conjugate pair.
AFAPI void eig(af::array& values, af::array& vectors, const af::array& in);
/// The values alone.
AFAPI af::array eig(const af::array& in);

/// Of all the x for which |a x - b| is least, the shortest, for each column of `b`. `residuals` is a real row
/// of those norms, and `rank` is one s32 for each matrix, or -1 for one that has no answer.
///
/// The rank does not depend on units. It is that of `a` with its columns, or its rows if it is wide, scaled
/// to length 1, where singular values of at most `tol` times the largest count as zero. A negative `tol`
/// means 2 + sqrt(max(M, N)) times the type's epsilon, plus max(M, N) times that of f64. Where the rank of an
/// f32 or c32 matrix is in doubt, its batch is solved in double precision.
AFAPI void lstsq(af::array& x, af::array& residuals, af::array& rank, const af::array& a, const af::array& b,
                 double tol = -1);

/// Sums of products in Einstein's notation: "ij,jk->ik" is a matrix product, "ii" a trace and "ijb,jb->ib" a
/// batch of products with vectors. An operand's letters name its axes from axis 0 on, and any further axis
/// has extent 1. Letters that are not in the result are summed over. Without "->", the result has the letters
/// that appear once, in the order of their character codes. Spaces are ignored, and extents of 1 stretch.
///
/// The result has the operands' promoted type, or for integers and fp8 the type of a sum of that. There may
/// be up to 64 operands. They are joined two at a time, the cheapest pair first, and no pair may leave more
/// than 8 letters.
AFAPI af::array einsum(const char* subscripts, const std::vector<af::array>& operands);
template <class... More>
af::array einsum(const char* subscripts, const af::array& first, const More&... more) {
    return einsum(subscripts, std::vector<af::array>{first, more...});
}

}  // namespace kiln
#endif
