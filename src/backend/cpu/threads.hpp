// The threads on which all of the plug-in's work runs.
#pragma once

#include <functional>

#include "core/shape.hpp"

namespace kiln::cpu {

/// The cores that the process may use, or KILN_NUM_THREADS if that is fewer. Throws Status::argument if the
/// variable is set to anything but a positive whole number.
int threadCount();

/// These use `threadCount()` threads, the caller included. parallel.hpp calls them without copying a closure.
void shareOut(core::Index count, core::Index grain, const std::function<void(core::Index, core::Index)>& run);
void runSideBySide(const std::function<void()>& first, const std::function<void()>& second);

}  // namespace kiln::cpu
