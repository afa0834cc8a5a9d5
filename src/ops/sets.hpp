// Sets, as ascending columns. -0 and +0 are one element, and so are all NaNs.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// b8: where an element of a column, which is not empty, is the first or differs from the one before.
Array runStarts(const Array& column);

/// With `isSorted`, only equal neighbours are dropped, so the order stays as it is.
Array setUnique(const Array& in, bool isSorted);
Array setUnion(const Array& first, const Array& second);
/// `areSets` promises that both are ascending and free of repeats.
Array setIntersect(const Array& first, const Array& second, bool areSets);

}  // namespace kiln::ops
