// Matrix arithmetic on the host, for checking results against their definitions. All of it works on batches.
#pragma once

#include "support/support.hpp"

namespace kiln::test {

inline constexpr std::array lapackTypes{f32, f64, c32, c64};

/// As c64. Extents of 1 stretch along axes 2 and 3.
Host product(const Host& lhs, const Host& rhs);
Host adjoint(const Host& in);
/// `in` as matmul takes it under `option`.
Host asOperand(const Host& in, af::matProp option);

/// Keeps the elements for which `keeps(row, column)` holds, and has `other` in place of the rest.
Host masked(Host in, const std::function<bool(dim_t, dim_t)>& keeps, Number other = 0);
Host identity(af::dtype type, const af::dim4& dims);

af::dtype partTypeOf(af::dtype type);
/// Of the same precision; c32 for an integer.
af::dtype complexTypeOf(af::dtype type);
/// The same batch, of matrices of another shape.
af::dim4 withShape(const af::dim4& dims, dim_t rows, dim_t columns);
dim_t matrixCount(const Host& batch);
Host matrixAt(const Host& batch, dim_t index);
/// Along axis 2.
Host batchOf(const std::vector<Host>& matrices);
/// The first rows and columns.
Host corner(const Host& in, dim_t rows, dim_t columns);
Host times(const Host& in, Number factor);
/// in diag(factors), as c64.
Host timesDiagonal(const Host& in, const Host& factors);

/// Random, with singular values within a small factor of each other, and with its largest elements off the
/// diagonal, so that LU has to pivot.
Host wellConditioned(af::dtype type, const af::dim4& dims, std::uint64_t seed);

/// Every element lies within `epsilons` of `actual`'s type, relative to the largest expected element.
testing::AssertionResult near(const Host& actual, const Host& expected, double epsilons);
testing::AssertionResult isAllNan(const Host& in);

}  // namespace kiln::test
