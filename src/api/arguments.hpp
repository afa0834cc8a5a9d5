// From the interface's arguments to the library's, with a message for each that is bad.
#pragma once

#include <af/defines.h>
#include <af/index.h>

#include <array>
#include <span>

#include "api/handle.hpp"
#include "core/device.hpp"
#include "ops/create.hpp"
#include "ops/index.hpp"

namespace kiln::api {

using core::Array;
using core::Dims;
using core::fail;
using core::Op;
using core::Scalar;
using core::Status;
using core::Type;
using ops::overwrite;

template <class T>
T* required(T* pointer, const char* name) {
    if (!pointer) fail(Status::argument, name, " is null");
    return pointer;
}

/// An empty list may be null.
template <class T>
std::span<T> listOf(T* first, std::size_t count, const char* name) {
    return {count > 0 ? required(first, name) : first, count};
}

inline Handle& handleOf(af_array handle, const char* name) {
    Handle& found = *static_cast<Handle*>(required(handle, name));
    if (found.isWithdrawn())
        fail(Status::invalidArray, name,
             " was lent by features that have been released; keep them, or copy it first");
    return found;
}
inline Array& arrayOf(af_array handle, const char* name) { return handleOf(handle, name).dense(name); }
inline af_array newHandle(Handle value) { return new Handle(std::move(value)); }

/// An operation with nothing to do returns its operand, whose memory the user may write if it is locked.
inline Handle asResult(Handle value) {
    if (!value.isSparse() && value.values().isLocked()) return value.values().copy();
    return value;
}

Type typeOf(af_dtype type);
core::BackendId backendOf(af_backend backend);
/// No extents at all give an empty shape.
Dims dimsOf(unsigned count, const dim_t* extents, const char* name = "dims");
/// The functions that fill an array take no extent of 0: an empty result is asked for with no extents at all.
Dims shapeToFill(unsigned count, const dim_t* extents, const char* name = "dims");
core::Transfer transferFrom(af_source source);

ops::Selection selectionOf(dim_t count, const af_seq* sequences);
/// Only C++ heeds `isBatch`.
ops::Selection selectionOf(dim_t count, const af_index_t* indices, bool heedsBatch);

}  // namespace kiln::api
