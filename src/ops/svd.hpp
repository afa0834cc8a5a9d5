// The singular value decomposition, and what follows from it.
#pragma once

#include "ops/matrices.hpp"

namespace kiln::ops {

/// in = u diag(s) vt. Vectors that are not wanted are empty.
struct Svd {
    Array u;
    Array s;
    Array vt;
};

Svd svd(const Array& in, Vectors vectors);
/// Singular values below `tolerance` times the longer side times the largest count as zero.
Array pseudoinverse(const Array& in, double tolerance);
/// Of one matrix: how many singular values are above `tolerance`, and above rounding errors.
Index matrixRank(const Array& in, double tolerance);

}  // namespace kiln::ops
