// Queues whose work may overlap on a GPU. See docs/exchange.md.
#pragma once

#include <af/defines.h>

/// Release each one once, with kiln_release_stream.
typedef void* kiln_stream;
struct CUstream_st;

KILN_BEGIN_C

/// See kiln::Stream.
AFAPI af_err kiln_create_stream(kiln_stream* out);
AFAPI af_err kiln_wrap_stream(kiln_stream* out, struct CUstream_st* native);
AFAPI af_err kiln_release_stream(kiln_stream stream);
AFAPI af_err kiln_sync_stream(kiln_stream stream);
AFAPI af_err kiln_get_native_stream(struct CUstream_st** out, kiln_stream stream);
/// The beginning and the end of a kiln::Stream::Scope.
AFAPI af_err kiln_enter_stream(kiln_stream stream);
AFAPI af_err kiln_leave_stream(kiln_stream stream);

KILN_END_C

#ifdef __cplusplus
#include <memory>

namespace kiln {

/// A queue of work on one device. Any array may be used on any stream: Kiln makes one wait for another where
/// they share memory, and nowhere else. Copies are the same stream, and the last waits for its work.
class AFAPI Stream {
public:
    class Scope;

    /// A new one on the active device. On the CPU, where work is done when its call returns, it changes
    /// nothing.
    Stream();
    /// Your own stream of the active CUDA device. It stays yours, and must outlive this and its copies.
    explicit Stream(CUstream_st* native);

    /// Waits for the work that has been queued on it. af::sync waits for all of a device's streams.
    void sync() const;
    /// Its cudaStream_t; null on the CPU.
    CUstream_st* native() const;
    kiln_stream get() const { return handle_.get(); }

private:
    std::shared_ptr<void> handle_;
};

/// While one exists, this thread's work on the stream's device is queued on that stream. An expression is
/// queued when it is evaluated, so call `eval` inside the scope.
class AFAPI Stream::Scope {
public:
    explicit Scope(const Stream& stream);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

private:
    Stream stream_;
};

}  // namespace kiln
#endif
