// Linear systems.
#pragma once

#include "ops/matrices.hpp"

namespace kiln::ops {

/// The x of a x = b: by LU if `a` is square, and otherwise by least squares.
Array solve(Array a, Array b);
Array solveTriangular(Array a, Array b, core::Triangle triangle);
/// `packed` and `swaps` are from `luInPlace`.
Array solveLu(Array packed, Array swaps, Array b);
Array inverse(const Array& in);

struct LeastSquares {
    Array x;
    Array residuals;
    Array rank;
};

/// See kiln::lstsq. A negative tolerance asks for the default.
LeastSquares leastSquares(Array a, Array b, double tolerance);

}  // namespace kiln::ops
