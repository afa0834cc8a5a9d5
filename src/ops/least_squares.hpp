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
double defaultRankTolerance(Type type, Index longerSide);
double defaultRankTolerance(const Array& a);

/// See kiln::lstsq. The operands are checked, not empty, and on one device. `given` is the type of the user's
/// data and of x, which the operands may be more precise than. Waits.
Fit fit(const Array& a, const Array& b, double tolerance, Type given);

/// The N + 1 rows [R | c; 0 | d], in double precision, that pose the same problem as the rows [a | b]. R is
/// triangular, and d has the length of what each column of `b` leaves over. The operands are as for `fit`,
/// and `a` is not wide. In single precision it waits.
Array condense(const Array& a, const Array& b);

}  // namespace kiln::ops
