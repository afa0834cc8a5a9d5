// Linear systems.
#pragma once

#include "ops/matrices.hpp"

namespace kiln::ops {

/// Throws unless a x = b makes sense. Returns whether there is anything to solve.
bool checkSystem(const Array& a, const Array& b);

/// The x of a x = b: by LU if `a` is square, and otherwise by least squares.
Array solve(Array a, Array b);
Array solveTriangular(Array a, Array b, core::Triangle triangle);
/// `packed` and `swaps` are from `luInPlace`.
Array solveLu(Array packed, Array swaps, Array b);
Array inverse(const Array& in);

struct Solution {
    Array x;
    Array residuals;
    Array rank;
};

/// See kiln::lstsq. A negative tolerance asks for the default. See `fit` for `given`.
Solution leastSquares(Array a, Array b, double tolerance, std::optional<Type> given = {});

}  // namespace kiln::ops
