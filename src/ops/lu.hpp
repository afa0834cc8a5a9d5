// LU and Cholesky factorizations, and the determinant.
#pragma once

#include "ops/matrices.hpp"

namespace kiln::ops {

/// LAPACK's swaps, counted from 1, or the row that each row of the product came from, counted from 0.
enum class Pivots : bool { order, swaps };

struct Lu {
    Array lower;
    Array upper;
    Array order;
};

Lu lu(const Array& in);

struct PackedLu {
    /// As LAPACK's getrf leaves them.
    Array factors;
    Array swaps;

    Array order() const;
};

/// `in` is checked, and not empty. Waits.
PackedLu packedLu(const Array& in);
/// Leaves both factors in `matrix`, as LAPACK's getrf does. No other handle sees it.
Array luInPlace(Array& matrix, Pivots pivots);

/// Of one matrix: f64, or c64 if that is complex.
Scalar determinant(const Array& in);

struct Cholesky {
    Array factor;
    /// 0, or the order of the first leading minor that is not positive, in the first matrix that has one.
    int info;
};

Cholesky cholesky(const Array& in, core::Triangle triangle);
/// Leaves the other triangle as it is, and returns the info.
int choleskyInPlace(Array& matrix, core::Triangle triangle);

}  // namespace kiln::ops
