// Products of matrices and vectors.
#pragma once

#include "ops/matrices.hpp"

namespace kiln::ops {

/// The operands' type, which must be floating; or f32 for s8.
Type productType(const Array& lhs, const Array& rhs);

/// Checks that operands of these shapes can be multiplied.
Dims productDims(const Dims& lhs, const Dims& rhs, MatrixForm lhsForm, MatrixForm rhsForm);

/// Alpha times the product. Extents of 1 stretch along axes 2 and 3.
Array matmul(Array lhs, Array rhs, MatrixForm lhsForm = MatrixForm::plain,
             MatrixForm rhsForm = MatrixForm::plain, const Scalar& alpha = Scalar(1));

/// Blends the product into `target`, and so into all that shares its memory: see core/write_through.hpp.
/// Operands that do so give their old values.
void gemm(const Array& target, Array lhs, Array rhs, MatrixForm lhsForm, MatrixForm rhsForm,
          const core::Blend& blend);

enum class Conjugate : bool { no, yes };

/// Of two columns of one floating type: one element of that type, pending, or none if they are empty.
Array dot(const Array& lhs, const Array& rhs, Conjugate conjugateLhs = Conjugate::no,
          Conjugate conjugateRhs = Conjugate::no);

}  // namespace kiln::ops
