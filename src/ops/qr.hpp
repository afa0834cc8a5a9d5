// QR factorizations. An M x N matrix has K = min(M, N) reflectors.
#pragma once

#include "ops/matrices.hpp"

namespace kiln::ops {

struct Qr {
    Array q;
    Array r;
    Array tau;
};

/// Q is M x M, or M x K if it is thin.
Qr qr(const Array& in, Vectors vectors);
/// Leaves R and the reflectors in `matrix`, as LAPACK's geqrf does, and returns tau. No other handle sees it.
Array qrInPlace(Array& matrix);

/// The same with no checks, for a dense array that the caller alone holds.
Array reflectInPlace(const Array& packed);
/// Overwrites `c`, a dense array that the caller alone holds, with Q c or Q^H c, and returns it.
Array multiplyByQ(MatrixForm form, const Array& packed, const Array& tau, Array c);

}  // namespace kiln::ops
