// The threads on which all of the plug-in's work runs.
#pragma once

#include <tbb/task_arena.h>

namespace kiln::cpu {

/// The cores that the process may use, or KILN_NUM_THREADS if that is fewer. Throws Status::argument if the
/// variable is set to anything but a positive whole number.
int threadCount();

/// Has `threadCount()` threads, the caller included.
tbb::task_arena& arena();

}  // namespace kiln::cpu
