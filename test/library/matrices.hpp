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

/// Random, with singular values within a small factor of each other, and with its largest elements off the
/// diagonal, so that LU has to pivot.
Host wellConditioned(af::dtype type, const af::dim4& dims, std::uint64_t seed);

/// Every element lies within `epsilons` of `actual`'s type, relative to the largest expected element.
testing::AssertionResult near(const Host& actual, const Host& expected, double epsilons);

}  // namespace kiln::test
