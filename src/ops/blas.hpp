// Products of matrices and vectors.
#pragma once

#include "core/library.hpp"
#include "ops/common.hpp"

namespace kiln::ops {

using core::MatrixForm;

/// Floating types, and s8, which gives f32. Extents of 1 stretch along axes 2 and 3.
Array matmul(Array lhs, Array rhs, MatrixForm lhsForm = MatrixForm::plain,
             MatrixForm rhsForm = MatrixForm::plain);

enum class Conjugate : bool { no, yes };

/// Of two columns of one floating type: one element of that type, pending, or none if they are empty.
Array dot(const Array& lhs, const Array& rhs, Conjugate conjugateLhs = Conjugate::no,
          Conjugate conjugateRhs = Conjugate::no);

}  // namespace kiln::ops
