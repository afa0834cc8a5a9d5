#pragma once

#include <functional>

#include "backend/cpu/threads.hpp"
#include "core/shape.hpp"

namespace kiln::cpu {

/// Calls `run(first, last)` on parts of [0, count). Up to `grain` items are not worth another thread.
template <class Run>
void parallelFor(core::Index count, core::Index grain, const Run& run) {
    if (count <= grain || threadCount() == 1) return run(0, count);
    shareOut(count, grain, std::cref(run));
}

/// Calls both, on two threads if a second is free.
template <class First, class Second>
void parallelInvoke(const First& first, const Second& second) {
    if (threadCount() == 1) return first(), second();
    runSideBySide(std::cref(first), std::cref(second));
}

}  // namespace kiln::cpu
