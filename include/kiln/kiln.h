// Kiln's additions to the ArrayFire interface.
#pragma once

#include <af/array.h>
#include <af/defines.h>

#define KILN_VERSION "0.1.0"

/// Totals over all devices and threads since the process began.
typedef enum {
    /// Fused kernels run. Library calls and plain copies are not counted.
    KILN_COUNTER_LAUNCHES = 0,
    /// Kernels compiled from source: found neither in memory nor on disk.
    KILN_COUNTER_COMPILATIONS = 1,
    /// Bytes of array memory that those launches wrote.
    KILN_COUNTER_BYTES_STORED = 2
} kiln_counter;

KILN_BEGIN_C

/// The same values on the active device of `backend`. The active backend does not change.
AFAPI af_err kiln_to(af_array* out, af_array in, af_backend backend);
AFAPI af_err kiln_get_counter(unsigned long long* value, kiln_counter counter);

KILN_END_C

#ifdef __cplusplus
namespace kiln {

/// The same values on the active device of `backend`. The active backend does not change.
AFAPI af::array to(const af::array& in, af::Backend backend);

/// See kiln_counter.
struct Counters {
    unsigned long long launches;
    unsigned long long compilations;
    unsigned long long bytesStored;
};

/// Inline, so that the struct can grow without breaking compiled programs.
inline Counters counters() {
    Counters now{};
    kiln_get_counter(&now.launches, KILN_COUNTER_LAUNCHES);
    kiln_get_counter(&now.compilations, KILN_COUNTER_COMPILATIONS);
    kiln_get_counter(&now.bytesStored, KILN_COUNTER_BYTES_STORED);
    return now;
}

}  // namespace kiln
#endif
