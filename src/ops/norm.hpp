// Norms that neither overflow nor underflow on the way, and that pass NaN on.
#pragma once

#include "ops/reduce.hpp"

namespace kiln::ops {

/// The p-norms of a floating array that is not empty, in its precision. `p` is above 0, and may be infinite.
/// Pending.
Array normAlong(const Array& in, AxisSet axes, double p = 2);

/// In the order of af_norm_type.
enum class Norm { vector1, vectorInfinity, vector2, vectorP, matrix1, matrixInfinity, matrix2, matrixPq };

/// Of one matrix.
double norm(const Array& in, Norm kind, double p, double q);

}  // namespace kiln::ops
