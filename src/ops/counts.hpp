// Counts are u32, and never wrap: those that could are taken in u64, and refused if one is too large.
#pragma once

#include "ops/recipe.hpp"

namespace kiln::ops {

/// A sum of b8 is a count too.
bool isCount(Reduction reduction, Type type);
/// Whether this is a count, and `length` elements could take it past u32.
bool needsWideCounts(Reduction reduction, Type type, Index length);
/// The ones and zeros to add up then, in u64.
Array wideFlags(const Array& in);
/// Their sums as u32. Waits, and throws Status::size if one does not fit.
Array narrowedCounts(const Array& counts);
/// Throws Status::size if `type` is an integer type that cannot hold the count.
void checkCountFits(const Scalar& count, Type type);

}  // namespace kiln::ops
