#include <kiln/stream.h>

#include "api/cpp/call.hpp"

namespace kiln {
namespace {

constexpr const char* className = "kiln::Stream";

}  // namespace

Stream::Stream() : handle_(api::query(className, kiln_create_stream), kiln_release_stream) {}
Stream::Stream(CUstream_st* native)
    : handle_(api::query(className, kiln_wrap_stream, native), kiln_release_stream) {}

void Stream::sync() const { api::check("kiln::Stream::sync", kiln_sync_stream(get())); }
CUstream_st* Stream::native() const {
    return api::query("kiln::Stream::native", kiln_get_native_stream, get());
}

Stream::Scope::Scope(const Stream& stream) : stream_(stream) {
    api::check("kiln::Stream::Scope", kiln_enter_stream(stream.get()));
}

// If the device has failed, the next call says so.
Stream::Scope::~Scope() { kiln_leave_stream(stream_.get()); }

}  // namespace kiln
