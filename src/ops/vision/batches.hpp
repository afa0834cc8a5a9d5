// Work on many points, cut up so that its temporaries stay small.
#pragma once

#include <algorithm>

#include "ops/common.hpp"

namespace kiln::ops {

/// Enough to fill a GPU, and little beside an image.
inline constexpr Index elementsInBatch = Index{1} << 24;

/// Calls `work(first, count)` on runs of equal length, or nearly, that cover `items`, each of which takes
/// `elementsEach` elements of temporary arrays.
void forEachRun(Index items, Index elementsEach, const auto& work) {
    const Index longest = std::max(elementsInBatch / elementsEach, Index{1});
    const Index runs = core::ceilDiv(items, longest);
    for (Index run = 0, first = 0; run < runs; ++run) {
        const Index count = (items - first) / (runs - run);
        work(first, count);
        first += count;
    }
}

}  // namespace kiln::ops
