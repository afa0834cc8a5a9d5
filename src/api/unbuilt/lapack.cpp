#include <af/complex.h>
#include <af/lapack.h>

#include "api/unbuilt/unbuilt.hpp"

af_err af_svd(af_array*, af_array*, af_array*, af_array) { return UNBUILT_ERROR; }
af_err af_svd_inplace(af_array*, af_array*, af_array*, af_array) { return UNBUILT_ERROR; }
af_err af_lu(af_array*, af_array*, af_array*, af_array) { return UNBUILT_ERROR; }
af_err af_lu_inplace(af_array*, af_array, bool) { return UNBUILT_ERROR; }
af_err af_cholesky(af_array*, int*, af_array, bool) { return UNBUILT_ERROR; }
af_err af_cholesky_inplace(int*, af_array, bool) { return UNBUILT_ERROR; }
af_err af_solve_lu(af_array*, af_array, af_array, af_array, af_mat_prop) { return UNBUILT_ERROR; }
af_err af_inverse(af_array*, af_array, af_mat_prop) { return UNBUILT_ERROR; }
af_err af_pinverse(af_array*, af_array, double, af_mat_prop) { return UNBUILT_ERROR; }
af_err af_rank(unsigned*, af_array, double) { return UNBUILT_ERROR; }
af_err af_det(double*, double*, af_array) { return UNBUILT_ERROR; }
af_err af_norm(double*, af_array, af_norm_type, double, double) { return UNBUILT_ERROR; }

namespace af {

void svd(array&, array&, array&, const array&) { THROW_UNBUILT; }
void svdInPlace(array&, array&, array&, array&) { THROW_UNBUILT; }
void lu(array&, array&, const array&, bool) { THROW_UNBUILT; }
void lu(array&, array&, array&, const array&) { THROW_UNBUILT; }
void luInPlace(array&, array&, bool) { THROW_UNBUILT; }
int cholesky(array&, const array&, bool) { THROW_UNBUILT; }
int choleskyInPlace(array&, bool) { THROW_UNBUILT; }
array solveLU(const array&, const array&, const array&, matProp) { THROW_UNBUILT; }
array inverse(const array&, matProp) { THROW_UNBUILT; }
array pinverse(const array&, double, matProp) { THROW_UNBUILT; }
unsigned rank(const array&, double) { THROW_UNBUILT; }
template <typename T>
T det(const array&) {
    THROW_UNBUILT;
}
double norm(const array&, normType, double, double) { THROW_UNBUILT; }

template AFAPI float det(const array&);
template AFAPI double det(const array&);
template AFAPI cfloat det(const array&);
template AFAPI cdouble det(const array&);

}  // namespace af
