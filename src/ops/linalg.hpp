// Factorizations and linear systems, in f32, f64, c32 and c64.
#pragma once

#include "core/library.hpp"
#include "ops/common.hpp"

namespace kiln::ops {

/// Of an MxN matrix: Q is MxM, R is MxN, and tau has min(M, N) elements.
struct Qr {
    Array q;
    Array r;
    Array tau;
};

Qr qr(const Array& in);
/// Leaves R and the reflectors in `matrix`, as LAPACK's geqrf does, and returns tau. No other handle sees it.
Array qrInPlace(Array& matrix);

/// The x of a x = b, for each matrix along axes 2 and 3: by LU if `a` is square, with the least squared
/// residual if it is tall, and with the least norm if it is wide. An exactly singular square matrix gives
/// infinities or NaN; any other shape throws Status::notSupported unless it has full rank.
Array solve(Array a, Array b);
Array solveTriangular(Array a, Array b, core::Triangle triangle);

}  // namespace kiln::ops
