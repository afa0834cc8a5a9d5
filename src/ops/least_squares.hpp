// Least squares by QR, which turns to the SVD only where the rank is in doubt.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

struct Fit {
    Array x;
    /// One s32 for each matrix: -1 if it has no answer.
    Array rank;
};

/// A little above the rounding errors of QR, which grow like a random walk.
double defaultRankTolerance(const Array& a);

/// See kiln::lstsq. The operands are checked, not empty, and on one device. Waits.
Fit fit(const Array& a, const Array& b, double tolerance);

}  // namespace kiln::ops
