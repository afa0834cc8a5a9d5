// Reductions along axes. All stay pending, unless they give a Scalar or a count that might not fit.
#pragma once

#include "core/space.hpp"
#include "ops/recipe.hpp"

namespace kiln::ops {

using core::AxisSet;

inline constexpr AxisSet allAxes{0b1111};
/// Checks the axis.
inline AxisSet only(Index axis) { return AxisSet().set(checkAxis(axis)); }
/// How many elements go into each result.
Index pointsAlong(const Dims& dims, AxisSet axes);

/// An empty array stays empty: an axis of 0 is not reduced to 1.
Array reduceOver(Reduction reduction, const Array& in, AxisSet axes, NanValue nanValue = {});
Array reduce(Reduction reduction, const Array& in, Index axis, NanValue nanValue = {});
/// One element. For an empty `in` that is the identity, but min and max throw Status::argument.
Array reduceAll(Reduction reduction, const Array& in, NanValue nanValue = {});
/// As `reduceAll`, on the host. A count is u64 if u32 might not hold it.
Scalar reduceToScalar(Reduction reduction, const Array& in, NanValue nanValue = {});
/// Whether some element is not zero. Waits.
bool holdsAny(const Array& in);

struct Extremum {
    Array value;
    Array position;  // u32
};

/// `reduction` is min or max. On ties, min gives the last position and max the first.
Extremum findExtremum(Reduction reduction, const Array& in, Index axis);
Extremum findExtremumOfAll(Reduction reduction, const Array& in);
/// Among the first `lengths` elements of each line. A length of 0 gives the identity, at position 0.
Extremum findRaggedMax(Array in, Array lengths, Index axis);

}  // namespace kiln::ops
