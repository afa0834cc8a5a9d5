// For plug-ins, whose threads and drivers do not survive a fork.
#pragma once

#include <pthread.h>

namespace kiln::core {

namespace detail {
inline bool forked = false;
inline const int watchingForks = pthread_atfork(nullptr, nullptr, [] { forked = true; });
}  // namespace detail

/// Whether this process was forked from the one that loaded the plug-in.
inline bool isForked() { return detail::forked; }

}  // namespace kiln::core
