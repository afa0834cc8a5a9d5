#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include "backend/cpu/threads.hpp"
#include "core/shape.hpp"

namespace kiln::cpu {

using core::Index;

/// Calls `work(begin, end)` for ranges that cover 0 to `count`. Up to `grain` stay on the calling thread.
template <class Work>
void forRanges(Index count, Index grain, const Work& work) {
    if (count <= grain || threadCount() == 1) return work(0, count);
    arena().execute([&] {
        tbb::parallel_for(tbb::blocked_range<Index>(0, count, grain),
                          [&](const tbb::blocked_range<Index>& range) { work(range.begin(), range.end()); });
    });
}

}  // namespace kiln::cpu
