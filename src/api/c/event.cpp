// af/event.h
#include "core/event.hpp"

#include "api/c/call.hpp"
#include "core/runtime.hpp"

using namespace kiln;

namespace {

core::Event& eventOf(af_event eventHandle) { return *static_cast<core::Event*>(REQUIRED(eventHandle)); }

}  // namespace

af_err af_create_event(af_event* eventHandle) { return PRODUCE(eventHandle, new core::Event); }
af_err af_delete_event(af_event eventHandle) { return GUARD(delete static_cast<core::Event*>(eventHandle)); }
af_err af_mark_event(af_event eventHandle) { return GUARD(eventOf(eventHandle).mark(core::activeDevice())); }
af_err af_block_event(af_event eventHandle) { return GUARD(eventOf(eventHandle).wait()); }

af_err af_enqueue_wait_event(af_event eventHandle) {
    return GUARD(eventOf(eventHandle).holdUp(core::activeDevice()));
}
