// The measure of LAPACK's own tests: the 1-norm of an error, over n times the unit roundoff times the norms
// that a backward-stable method answers to, is below 30. Each matrix of a batch is judged by itself.
#pragma once

#include <valarray>

#include "library/matrices.hpp"

namespace kiln::test {

/// One for each matrix.
using Norms = std::valarray<long double>;

Norms oneNorms(const Host& in);

/// The roundoff is that of `input`'s type, and n is its longer side.
testing::AssertionResult withinRounding(const Host& actual, const Host& expected, const Norms& scales,
                                        const Host& input);

/// `rebuilt` is a product of the factors of `input`.
testing::AssertionResult reproduces(const Host& rebuilt, const Host& input);
testing::AssertionResult hasOrthonormalColumns(const Host& q);
/// a x = b, where all three have one type.
testing::AssertionResult solves(const Host& a, const Host& x, const Host& b);

testing::AssertionResult hasForm(const Host& in, af::dtype type, const af::dim4& dims);
/// Every element is exactly 0 unless `isInside(row, column)`.
testing::AssertionResult isTriangular(const Host& in, const std::function<bool(dim_t, dim_t)>& isInside);

}  // namespace kiln::test
