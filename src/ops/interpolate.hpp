// Interpolation between evenly spaced samples: see af_approx1. All stay pending.
#pragma once

#include <vector>

#include "ops/common.hpp"

namespace kiln::ops {

enum class Interpolation { nearest, lower, linear, cosine, cubic, catmullRom };

/// Whether a result is a copy of one sample.
constexpr bool picksOneSample(Interpolation method) {
    return method == Interpolation::nearest || method == Interpolation::lower;
}

/// Where along one axis each result is read.
struct Place {
    int axis;
    /// In range: the nearest sample for that method, else the one at or before the place. It is s32 or s64,
    /// as `sampleType` says.
    Array sample;
    /// How far beyond that sample, from 0 to 1. A method that picks one sample does not read it.
    Array fraction;
};

Type sampleType(Index length);
/// `x` counts in samples, and may be anything. Beyond the ends, the place is just some valid one.
Place placeOf(const Array& x, int axis, Index length, Interpolation method);
/// The values of `in` at the places, which stretch to `dims`. The samples on the edges repeat beyond them.
/// They are weighed in the precision of the fractions; integers are then truncated, and kept in range.
Array valuesAt(const Array& in, const Dims& dims, std::span<const Place> places, Interpolation method);

/// Positions along one axis, where sample i stands at start + i step.
struct Query {
    const char* name;
    Array positions;
    Index axis;
    double start = 0;
    double step = 1;
};

/// Along the axes of one or two queries.
Array interpolate(Array in, std::vector<Query> queries, Interpolation method, double offGrid);

}  // namespace kiln::ops
