// Products of matrices and vectors.
#pragma once

#include "ops/matrices.hpp"

namespace kiln::ops {

/// The operands' type, which must be floating; or f32 for s8 and fp8, whose sums would overflow.
Type productType(const Array& lhs, const Array& rhs);

/// Checks that operands of these shapes can be multiplied.
Dims productDims(const Dims& lhs, const Dims& rhs, MatrixForm lhsForm, MatrixForm rhsForm,
                 std::pair<const char*, const char*> names = {"lhs", "rhs"});

/// Calls `multiply(a, b, c)` on as few batches as cover `product`, which is stored as libraries take it.
template <class Multiply>
void forEachBatch(const Array& lhs, const Array& rhs, const Array& product, const Multiply& multiply) {
    const Dims& dims = product.dims();
    const StoredMatrices a(lhs);
    const StoredMatrices b(rhs);
    const StoredMatrices c(product);
    if (a.hasOneStride(dims) && b.hasOneStride(dims) && c.hasOneStride(dims))
        return multiply(a.all(dims), b.all(dims), c.all(dims));

    const int longer = dims[2] >= dims[3] ? 2 : 3;
    for (Index i = 0; i < std::min(dims[2], dims[3]); ++i)
        multiply(a.line(dims, longer, i), b.line(dims, longer, i), c.line(dims, longer, i));
}

/// Alpha times the product. Extents of 1 stretch along axes 2 and 3.
Array matmul(Array lhs, Array rhs, MatrixForm lhsForm = MatrixForm::plain,
             MatrixForm rhsForm = MatrixForm::plain, const Scalar& alpha = Scalar(1));

/// Blends the product into `target`, and so into all that shares its memory: see core/write_through.hpp.
/// Operands that do so give their old values.
void gemm(const Array& target, Array lhs, Array rhs, MatrixForm lhsForm, MatrixForm rhsForm,
          const core::Blend& blend);

enum class Conjugate : bool { no, yes };

/// Of two columns of one floating type: one element of their product's type, pending, or none if they are
/// empty.
Array dot(const Array& lhs, const Array& rhs, Conjugate conjugateLhs = Conjugate::no,
          Conjugate conjugateRhs = Conjugate::no);

}  // namespace kiln::ops
