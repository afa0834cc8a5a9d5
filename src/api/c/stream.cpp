#include <kiln/stream.h>

#include "api/c/call.hpp"
#include "core/recorder.hpp"
#include "core/runtime.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

/// What a kiln_stream points to.
struct StreamHandle {
    StreamHandle(core::Device& device, std::optional<void*> native)
        : streams(device.streams()), stream(streams.open(native)) {}

    core::Streams& streams;
    std::shared_ptr<core::Stream> stream;
};

StreamHandle& streamOf(kiln_stream stream) { return *static_cast<StreamHandle*>(REQUIRED(stream)); }

}  // namespace

af_err kiln_create_stream(kiln_stream* out) {
    return PRODUCE(out, new StreamHandle(core::activeDevice(), std::nullopt));
}

af_err kiln_wrap_stream(kiln_stream* out, CUstream_st* native) {
    constexpr core::BackendId cuda = core::BackendId::cuda;
    return PRODUCE(out, new StreamHandle(core::device(cuda, core::activeOrdinal(cuda)), native));
}

af_err kiln_release_stream(kiln_stream stream) { return GUARD(delete static_cast<StreamHandle*>(stream)); }
af_err kiln_sync_stream(kiln_stream stream) { return GUARD(streamOf(stream).stream->wait()); }

af_err kiln_get_native_stream(CUstream_st** out, kiln_stream stream) {
    return PRODUCE(out, streamOf(stream).stream->queue().nativeHandle());
}

af_err kiln_enter_stream(kiln_stream stream) {
    return guard(__func__, [&] {
        const StreamHandle& handle = streamOf(stream);
        core::Recorder::forbid("enters a stream; a replay overlaps its independent work by itself");
        handle.streams.enter(handle.stream);
    });
}

af_err kiln_leave_stream(kiln_stream stream) {
    return guard(__func__, [&] {
        const StreamHandle& handle = streamOf(stream);
        if (!handle.streams.leave(*handle.stream))
            fail(Status::argument, "stream is not one that this thread has entered");
    });
}
