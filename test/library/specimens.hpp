// The matrices that every factorization and solver has to get right.
//
// A GPU has other code for one matrix, for a batch of matrices of up to 64 x 64, for a few larger ones, and
// for many larger ones.
#pragma once

#include "library/matrices.hpp"

namespace kiln::test {

enum class Family { any, square, invertible, hermitian, positiveDefinite };

/// Those of the family that are random, ill-conditioned, rank-deficient, zero, huge, tiny or structured; in
/// all shapes and views; alone and in batches. Also expects `visit` to leave them as they were.
void forEachSpecimen(af::dtype type, Family family, const std::function<void(const Operand&)>& visit);

/// Square, and one for each of a GPU's ways but the last.
inline const std::vector<af::dim4> squaresOfEachPath{{6, 6}, {6, 6, 3}, {37, 37, 2}, {67, 67, 2}};
inline const af::dim4 manyLargeMatrices{130, 130, 10};

/// Its square overflows the type.
long double hugeIn(af::dtype type);

/// Dense orthonormal columns, as c64, but with real values for a real type.
Host orthonormal(af::dtype type, dim_t rows, dim_t columns, std::uint64_t seed);
/// The remaining ones are 0.
Host withSingularValues(af::dtype type, dim_t rows, dim_t columns, const std::vector<Number>& values,
                        std::uint64_t seed);
/// Exactly Hermitian.
Host withEigenvalues(af::dtype type, const std::vector<Number>& values, std::uint64_t seed);
/// Well conditioned.
Host positiveDefinite(af::dtype type, const af::dim4& dims, std::uint64_t seed);
Host cyclicPermutation(af::dtype type, dim_t order);

/// `count` values that fall from 1 to `last` by a constant factor.
std::vector<Number> graded(dim_t count, long double last);

/// The upper or the lower triangle, for `masked`.
std::function<bool(dim_t, dim_t)> triangle(bool isUpper);

}  // namespace kiln::test
