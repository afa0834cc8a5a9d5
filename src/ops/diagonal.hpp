// The diagonals and triangles of each matrix of an array. Diagonal 1 is the one above the main one.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// A column for each matrix, which shares the storage. It is empty if the matrices have no such diagonal.
Array diagonalOf(const Array& in, Index number);
/// A square matrix for each column of `in`, with zeros off that diagonal. Pending.
Array diagonalMatrices(const Array& in, Index number);

enum class Triangle : bool { lower, upper };

/// Zeros in place of the other triangle, and perhaps ones on the diagonal. Pending.
Array triangle(const Array& in, Triangle kept, bool hasUnitDiagonal = false);

}  // namespace kiln::ops
