// A point in a device's work, which the host or another device can wait for.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

typedef void* af_event;

/// Until it is marked, there is nothing to wait for.
AFAPI af_err af_create_event(af_event* eventHandle);
/// Waits that are already queued still hold. A null handle is ignored.
AFAPI af_err af_delete_event(af_event eventHandle);
/// Moves the event to the end of the active device's work: all that af_sync would wait for now.
AFAPI af_err af_mark_event(af_event eventHandle);
/// Makes the active device's later work wait for the event. The host waits only if the backends differ.
AFAPI af_err af_enqueue_wait_event(af_event eventHandle);
/// Makes this thread wait for the event.
AFAPI af_err af_block_event(af_event eventHandle);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// Owns an af_event.
class AFAPI event {
public:
    event();
    /// Takes over the handle.
    event(af_event e);

    event(event&& other) noexcept;
    event& operator=(event&& other) noexcept;
    event(const event&) = delete;
    event& operator=(const event&) = delete;
    ~event();

    /// Null once the event has been moved from.
    af_event get() const;
    /// Moves the event to the end of the active device's work.
    void mark();
    /// Makes the active device's later work wait for the event.
    void enqueue();
    /// Makes this thread wait for the event.
    void block() const;

private:
    af_event e_;
};

}  // namespace af
#endif
