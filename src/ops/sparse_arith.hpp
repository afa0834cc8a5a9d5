// Arithmetic and products with sparse matrices.
#pragma once

#include "ops/matrices.hpp"
#include "ops/sparse.hpp"

namespace kiln::ops {

/// `op` is add, sub or mul. The result has the format of `lhs`.
Sparse combine(Op op, const Sparse& lhs, const Sparse& rhs);
/// `op` is mul or div, and is applied only to the entries. `rhs` stretches along its extents of 1.
Sparse scale(Op op, const Sparse& lhs, const Array& rhs);

/// The dense operand may be a batch.
Array matmul(const Sparse& lhs, const Array& rhs, MatrixForm lhsForm, MatrixForm rhsForm);
Array matmul(const Array& lhs, const Sparse& rhs, MatrixForm lhsForm, MatrixForm rhsForm);

}  // namespace kiln::ops
