// How a launch's threads map to points. The host fills this in, so it reads this header too.
#pragma once

#include "core/scalar/numbers.hpp"

namespace kiln::cuda {

inline constexpr int warpThreads = 32;
inline constexpr int blockThreads = 256;
inline constexpr int blockWarps = blockThreads / warpThreads;
inline constexpr int maxRank = 8;

/// A transposing block covers this many units of axis 0 by this many points of axis 1, each thread four
/// units.
inline constexpr int transposedUnits = 16;
inline constexpr int transposedRows = 64;

/// A tile of a reduction by key parks its runs if it has at most one for this many points.
inline constexpr int pointsPerParkedRun = 32;

/// The largest target of a scatter that a block copies into shared memory.
inline constexpr int targetCopyBytes = 32 << 10;

/// Divides numbers below half the range of Count by multiplying (Granlund and Montgomery, 1994).
template <class Count>
struct Divisor {
    Count value;
    Count multiplier;
    Count shift;
};

/// A unit is what a thread takes at once: the program's `width` neighbours along axis 0.
/// Count is u32 or u64.
template <class Count>
struct Geometry {
    /// How many steps the launch takes along each axis: points, units or tiles, as the kernel says.
    Divisor<Count> steps[maxRank];
    /// In points: axes 0 and 1, and the combined axes together.
    Count extent0, extent1, combinedPoints;
    /// The products of the steps.
    Count keptSteps, combinedSteps;
    /// A block of teams is rows of this many neighbouring threads; a power of two.
    unsigned lanes;
    /// How far ahead a tile that looks back prefetches.
    unsigned blocksAhead;
    /// The first of a scan's two launches.
    bool onlyFindsTotals;
    /// Partial results, or look-back records.
    void* workspace;
    /// Null, or room for the few runs of each tile of a reduction by key.
    void* parked;
};

/// The records of one line of tiles: one for each tile, then one for each 32 of those, and so on.
KILN_INLINE scalar::u64 lookBackRecords(scalar::u64 tiles) {
    scalar::u64 records = tiles;
    while (tiles > 1) records += tiles = (tiles + warpThreads - 1) / warpThreads;
    return records;
}

}  // namespace kiln::cuda
