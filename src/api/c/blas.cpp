// af/blas.h
#include "ops/blas.hpp"

#include "api/c/call.hpp"
#include "ops/linear.hpp"
#include "ops/rearrange.hpp"
#include "ops/sparse_arith.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

ops::MatrixForm formOf(af_mat_prop option, const char* name) {
    if (option == AF_MAT_NONE) return ops::MatrixForm::plain;
    if (option == AF_MAT_TRANS) return ops::MatrixForm::transposed;
    if (option == AF_MAT_CTRANS) return ops::MatrixForm::adjoint;
    fail(Status::notSupported, name, " of ", static_cast<int>(option),
         " is not supported; use AF_MAT_NONE, AF_MAT_TRANS or AF_MAT_CTRANS");
}

ops::Conjugate conjugateOf(af_mat_prop option, const char* name) {
    if (option == AF_MAT_NONE) return ops::Conjugate::no;
    if (option == AF_MAT_CONJ) return ops::Conjugate::yes;
    fail(Status::notSupported, name, " of ", static_cast<int>(option),
         " is not supported; use AF_MAT_NONE or AF_MAT_CONJ");
}

Array multiply(const Handle& lhs, Handle& rhs, ops::MatrixForm lhsForm, ops::MatrixForm rhsForm) {
    if (lhs.isSparse()) return ops::matmul(lhs.sparse("lhs"), rhs.dense("rhs"), lhsForm, rhsForm);
    if (rhs.isSparse()) return ops::matmul(lhs.values(), rhs.sparse("rhs"), lhsForm, rhsForm);
    return ops::matmul(lhs.values(), rhs.values(), lhsForm, rhsForm);
}

Array dot(af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs) {
    return ops::dot(ARRAY(lhs), ARRAY(rhs), conjugateOf(optLhs, "optLhs"), conjugateOf(optRhs, "optRhs"));
}

core::Activation activationOf(kiln_activation activation) {
    if (static_cast<unsigned>(activation) > KILN_ACTIVATION_TANH)
        fail(Status::argument, "activation is ", static_cast<int>(activation),
             ", which is no kiln_activation");
    return static_cast<core::Activation>(activation);
}

Array arrayOrEmpty(af_array handle, const char* name) { return handle ? arrayOf(handle, name) : Array(); }

}  // namespace

af_err af_matmul(af_array* out, af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs) {
    return PRODUCE(out,
                   multiply(HANDLE(lhs), HANDLE(rhs), formOf(optLhs, "optLhs"), formOf(optRhs, "optRhs")));
}

af_err af_gemm(af_array* C, af_mat_prop opA, af_mat_prop opB, const void* alpha, af_array A, af_array B,
               const void* beta) {
    return guard(__func__, [&] {
        const Type type = ops::productType(ARRAY(A), ARRAY(B));
        const core::Blend blend{Scalar(type, REQUIRED(alpha)), Scalar(type, REQUIRED(beta))};
        const ops::MatrixForm formA = formOf(opA, "opA"), formB = formOf(opB, "opB");
        if (*REQUIRED(C) != nullptr)
            return ops::gemm(arrayOf(*C, "C"), ARRAY(A), ARRAY(B), formA, formB, blend);
        *C = newHandle(ops::matmul(ARRAY(A), ARRAY(B), formA, formB, blend.alpha));
    });
}

af_err af_dot(af_array* out, af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs) {
    return PRODUCE(out, dot(lhs, rhs, optLhs, optRhs));
}

af_err af_dot_all(double* real, double* imag, af_array lhs, af_array rhs, af_mat_prop optLhs,
                  af_mat_prop optRhs) {
    return produceNumber(__func__, real, imag, [&] {
        const Array product = dot(lhs, rhs, optLhs, optRhs);
        return product.isEmpty() ? Scalar(0) : ops::firstElement(product);
    });
}

af_err af_transpose(af_array* out, af_array in, bool conjugate) {
    return PRODUCE(
        out, HANDLE(in).transformed([&](const auto& matrix) { return ops::transpose(matrix, conjugate); }));
}

af_err af_transpose_inplace(af_array in, bool conjugate) {
    return guard(__func__, [&] {
        Array& matrix = ARRAY(in);
        if (matrix.dims()[0] != matrix.dims()[1])
            fail(Status::size, "in is ", matrix.dims(), "; it must be square");
        overwrite(matrix, ops::transpose(matrix, conjugate));
    });
}

af_err kiln_linear(af_array* out, af_array a, af_array b, af_array bias, kiln_activation activation,
                   af_mat_prop form_a, af_mat_prop form_b, double scale, af_array scale_a, af_array scale_b,
                   af_dtype type, bool tf32) {
    return PRODUCE(
        out,
        ops::linear(ARRAY(a), ARRAY(b),
                    {formOf(form_a, "formA"), formOf(form_b, "formB"), scale, arrayOrEmpty(scale_a, "scaleA"),
                     arrayOrEmpty(scale_b, "scaleB"), arrayOrEmpty(bias, "bias"), activationOf(activation),
                     type == KILN_DEFAULT_TYPE ? std::nullopt : std::optional(typeOf(type)), tf32}));
}
