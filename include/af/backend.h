// Choosing a backend. Each thread has an active one, where its new arrays are made.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

/// If the backend is unavailable, fails with the reason.
AFAPI af_err af_set_backend(af_backend bknd);

AFAPI af_err af_get_active_backend(af_backend* backend);
AFAPI af_err af_get_backend_count(unsigned* num_backends);
/// The af_backend values of those that can be used, or-ed together.
AFAPI af_err af_get_available_backends(int* backends);
/// An empty array lives nowhere, and reports the active backend and device.
AFAPI af_err af_get_backend_id(af_backend* backend, af_array in);
AFAPI af_err af_get_device_id(int* device, af_array in);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// If the backend is unavailable, throws the reason.
AFAPI void setBackend(Backend bknd);
/// This thread's.
AFAPI Backend getActiveBackend();
/// How many can be used.
AFAPI unsigned getBackendCount();
/// The values of those that can be used, or-ed together.
AFAPI int getAvailableBackends();
/// Where the array lives. An empty one reports the active backend and device.
AFAPI Backend getBackendId(const array& in);
AFAPI int getDeviceId(const array& in);

}  // namespace af
#endif
