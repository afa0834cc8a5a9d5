// af/lapack.h and kiln/linalg.h
#include "api/c/call.hpp"
#include "ops/eigen.hpp"
#include "ops/einsum.hpp"
#include "ops/lu.hpp"
#include "ops/norm.hpp"
#include "ops/qr.hpp"
#include "ops/solve.hpp"
#include "ops/svd.hpp"

using namespace kiln;
using namespace kiln::api;
using ops::Vectors;

namespace {

core::Triangle triangleOf(af_mat_prop options) {
    const int side = options & ~AF_MAT_DIAG_UNIT;
    if (side != AF_MAT_UPPER && side != AF_MAT_LOWER) {
        fail(Status::notSupported, "options of ", static_cast<int>(options),
             " are not supported; use AF_MAT_NONE, or AF_MAT_UPPER or AF_MAT_LOWER with or without "
             "AF_MAT_DIAG_UNIT");
    }
    return {.upper = side == AF_MAT_UPPER, .unitDiagonal = side != options};
}

const Array& withNoOptions(const Array& in, af_mat_prop options) {
    if (options == AF_MAT_NONE) return in;
    fail(Status::notSupported, "options of ", static_cast<int>(options),
         " are not supported; use AF_MAT_NONE");
}

std::pair<Array, Array> thinQr(const Array& in) {
    const ops::Qr factors = ops::qr(in, Vectors::thin);
    return {factors.q, factors.r};
}

}  // namespace

af_err af_qr(af_array* q, af_array* r, af_array* tau, af_array in) {
    return PRODUCE_THREE(q, r, tau, ops::qr(ARRAY(in), Vectors::full));
}
af_err af_qr_inplace(af_array* tau, af_array in) {
    return GUARD(Output(tau, "tau").set(ops::qrInPlace(ARRAY(in))));
}
af_err kiln_thin_qr(af_array* q, af_array* r, af_array in) { return PRODUCE_BOTH(q, r, thinQr(ARRAY(in))); }

af_err af_lu(af_array* lower, af_array* upper, af_array* pivot, af_array in) {
    return PRODUCE_THREE(lower, upper, pivot, ops::lu(ARRAY(in)));
}

af_err af_lu_inplace(af_array* pivot, af_array in, bool is_lapack_piv) {
    return GUARD(Output(pivot, "pivot").set(ops::luInPlace(ARRAY(in), ops::Pivots{is_lapack_piv})));
}

af_err af_cholesky(af_array* out, int* info, af_array in, bool is_upper) {
    return guard(__func__, [&] {
        Output factor(out, "out");
        REQUIRED(info);
        ops::Cholesky result = ops::cholesky(ARRAY(in), {.upper = is_upper});
        factor.set(std::move(result.factor));
        *info = result.info;
    });
}

af_err af_cholesky_inplace(int* info, af_array in, bool is_upper) {
    return PRODUCE(info, ops::choleskyInPlace(ARRAY(in), {.upper = is_upper}));
}

af_err af_svd(af_array* u, af_array* s, af_array* vt, af_array in) {
    return PRODUCE_THREE(u, s, vt, ops::svd(ARRAY(in), Vectors::full));
}
af_err af_svd_inplace(af_array* u, af_array* s, af_array* vt, af_array in) {
    return PRODUCE_THREE(u, s, vt, ops::svd(ARRAY(in), Vectors::full));
}
af_err kiln_thin_svd(af_array* u, af_array* s, af_array* vt, af_array in) {
    return PRODUCE_THREE(u, s, vt, ops::svd(ARRAY(in), Vectors::thin));
}
af_err kiln_singular_values(af_array* s, af_array in) {
    return PRODUCE(s, ops::svd(ARRAY(in), Vectors::none).s);
}

af_err kiln_eigh(af_array* values, af_array* vectors, af_array in, bool is_upper) {
    if (!vectors)
        return PRODUCE(values, ops::hermitianEigen(ARRAY(in), {.upper = is_upper}, Vectors::none).values);
    return PRODUCE_BOTH(values, vectors, ops::hermitianEigen(ARRAY(in), {.upper = is_upper}, Vectors::full));
}

af_err kiln_eig(af_array* values, af_array* vectors, af_array in) {
    if (!vectors) return PRODUCE(values, ops::generalEigen(ARRAY(in), Vectors::none).values);
    return PRODUCE_BOTH(values, vectors, ops::generalEigen(ARRAY(in), Vectors::full));
}

af_err af_solve(af_array* x, af_array a, af_array b, af_mat_prop options) {
    if (options == AF_MAT_NONE) return PRODUCE(x, ops::solve(ARRAY(a), ARRAY(b)));
    return PRODUCE(x, ops::solveTriangular(ARRAY(a), ARRAY(b), triangleOf(options)));
}

af_err af_solve_lu(af_array* x, af_array a, af_array piv, af_array b, af_mat_prop options) {
    return PRODUCE(x, ops::solveLu(withNoOptions(ARRAY(a), options), ARRAY(piv), ARRAY(b)));
}

af_err kiln_lstsq(af_array* x, af_array* residuals, af_array* rank, af_array a, af_array b, double tol) {
    return PRODUCE_THREE(x, residuals, rank, ops::leastSquares(ARRAY(a), ARRAY(b), tol));
}

af_err af_inverse(af_array* out, af_array in, af_mat_prop options) {
    return PRODUCE(out, ops::inverse(withNoOptions(ARRAY(in), options)));
}

af_err af_pinverse(af_array* out, af_array in, double tol, af_mat_prop options) {
    return PRODUCE(out, ops::pseudoinverse(withNoOptions(ARRAY(in), options), tol));
}

af_err af_rank(unsigned* rank, af_array in, double tol) {
    return PRODUCE(rank, ops::matrixRank(ARRAY(in), tol));
}

af_err af_det(double* det_real, double* det_imag, af_array in) {
    return produceNumber(__func__, det_real, det_imag, [&] { return ops::determinant(ARRAY(in)); });
}

af_err af_norm(double* out, af_array in, af_norm_type type, double p, double q) {
    return PRODUCE(out, ops::norm(ARRAY(in), static_cast<ops::Norm>(type), p, q));
}

af_err kiln_einsum(af_array* out, const char* subscripts, unsigned count, const af_array* operands) {
    return produce(__func__, out, "out", [&] {
        std::vector<Array> arrays;
        arrays.reserve(count);
        for (unsigned i = 0; i < count; ++i)
            arrays.push_back(arrayOf(REQUIRED(operands)[i], "one of operands"));
        return ops::einsum(REQUIRED(subscripts), std::move(arrays));
    });
}

// No build leaves it out.
af_err af_is_lapack_available(bool* out) { return PRODUCE(out, true); }
