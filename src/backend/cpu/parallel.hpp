#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include "backend/cpu/threads.hpp"
#include "core/shape.hpp"

namespace kiln::cpu {

/// Calls `run(first, last)` on parts of [0, count). Up to `grain` items are not worth another thread.
template <class Run>
void parallelFor(core::Index count, core::Index grain, const Run& run) {
    if (count <= grain || threadCount() == 1) return run(0, count);
    using Range = tbb::blocked_range<core::Index>;
    arena().execute([&] {
        tbb::parallel_for(Range(0, count, grain), [&](const Range& part) { run(part.begin(), part.end()); });
    });
}

}  // namespace kiln::cpu
