// Wall-clock timing.
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
#include <sys/time.h>

namespace af {

/// Work is queued, so call af::sync before reading a timer.
struct AFAPI timer {
    struct timeval val;

    /// The present time.
    static timer start();
    /// Seconds since this thread last called `start`.
    static double stop();
    /// Seconds since `start`.
    static double stop(timer start);
};

/// The median seconds that a call of `fn` takes, with the device's work. Calls it many times.
/// Element-wise results that `fn` neither evaluates nor reduces are never computed.
AFAPI double timeit(void (*fn)());

}  // namespace af
#endif
