// The interface's rules for combining elements, which reductions, by-key reductions and scans share.
#pragma once

#include <optional>

#include "ops/common.hpp"

namespace kiln::ops {

enum class Reduction { sum, product, min, max, count, allTrue, anyTrue };

/// What replaces NaN before reducing, if anything.
using NanValue = std::optional<double>;

/// A reduction as a kernel sees it: the values to combine, how, and the type to give the result.
struct Recipe {
    Array values;
    core::Combiner combiner;
    Type result;

    /// The value that changes nothing, in the type of `values`.
    Scalar identity() const;
};

Recipe recipeFor(Reduction reduction, const Array& in, NanValue nanValue = {});

/// In the type of its sum. b8 counts as 0 or 1, whatever byte it holds.
Array widen(const Array& in);

}  // namespace kiln::ops
