// af/lapack.h and kiln/linalg.h
#include <algorithm>

#include "api/cpp/call.hpp"

using namespace kiln::api;

namespace af {

void qr(array& q, array& r, array& tau, const array& in) { makeThree(__func__, af_qr, q, r, tau, in); }
void qrInPlace(array& tau, array& in) { tau = MAKE(af_qr_inplace, &handleOf(in)); }

void qr(array& out, array& tau, const array& in) {
    array packed = in;
    tau = MAKE(af_qr_inplace, packed);
    out = std::move(packed);
}

void lu(array& lower, array& upper, array& pivot, const array& in) {
    makeThree(__func__, af_lu, lower, upper, pivot, in);
}
void luInPlace(array& pivot, array& in, bool is_lapack_piv) {
    pivot = MAKE(af_lu_inplace, &handleOf(in), is_lapack_piv);
}

void lu(array& out, array& pivot, const array& in, bool is_lapack_piv) {
    array packed = in;
    pivot = MAKE(af_lu_inplace, packed, is_lapack_piv);
    out = std::move(packed);
}

int cholesky(array& out, const array& in, bool is_upper) {
    int info = 0;
    out = MAKE(af_cholesky, &info, in, is_upper);
    return info;
}

int choleskyInPlace(array& in, bool is_upper) { return QUERY(af_cholesky_inplace, &handleOf(in), is_upper); }

void svd(array& u, array& s, array& vt, const array& in) { makeThree(__func__, af_svd, u, s, vt, in); }
void svdInPlace(array& u, array& s, array& vt, array& in) {
    makeThree(__func__, af_svd_inplace, u, s, vt, in);
}

array solve(const array& a, const array& b, matProp options) { return MAKE(af_solve, a, b, options); }
array solveLU(const array& a, const array& piv, const array& b, matProp options) {
    return MAKE(af_solve_lu, a, piv, b, options);
}
array inverse(const array& in, matProp options) { return MAKE(af_inverse, in, options); }
array pinverse(const array& in, double tol, matProp options) { return MAKE(af_pinverse, in, tol, options); }

unsigned rank(const array& in, double tol) { return QUERY(af_rank, in, tol); }
double norm(const array& in, normType type, double p, double q) { return QUERY(af_norm, in, type, p, q); }

template <class T>
T det(const array& in) {
    cdouble determinant;
    CALL(af_det(&determinant.real, &determinant.imag, toC(in)));
    return fromScalar<T>(toScalar(determinant));
}

#define INSTANTIATE(T) template AFAPI T det<T>(const array&);
NUMBER_TYPES(INSTANTIATE)

bool isLAPACKAvailable() { return QUERY(af_is_lapack_available); }

}  // namespace af

namespace kiln {

using af::array;

void thinQr(array& q, array& r, const array& in) { makeTwo("kiln::thinQr", kiln_thin_qr, q, r, in); }
void thinSvd(array& u, array& s, array& vt, const array& in) {
    makeThree("kiln::thinSvd", kiln_thin_svd, u, s, vt, in);
}
array singularValues(const array& in) {
    return array(query("kiln::singularValues", kiln_singular_values, in));
}

void eigh(array& values, array& vectors, const array& in, bool is_upper) {
    makeTwo("kiln::eigh", kiln_eigh, values, vectors, in, is_upper);
}
array eigh(const array& in, bool is_upper) {
    return array(query("kiln::eigh", kiln_eigh, nullptr, in, is_upper));
}
void eig(array& values, array& vectors, const array& in) {
    makeTwo("kiln::eig", kiln_eig, values, vectors, in);
}
array eig(const array& in) { return array(query("kiln::eig", kiln_eig, nullptr, in)); }

void lstsq(array& x, array& residuals, array& rank, const array& a, const array& b, double tol) {
    makeThree("kiln::lstsq", kiln_lstsq, x, residuals, rank, a, b, tol);
}

array einsum(const char* subscripts, const std::vector<array>& operands) {
    std::vector<af_array> handles(operands.size());
    std::ranges::transform(operands, handles.begin(), toC<array>);
    return array(query("kiln::einsum", kiln_einsum, subscripts, static_cast<unsigned>(handles.size()),
                       handles.data()));
}

}  // namespace kiln
