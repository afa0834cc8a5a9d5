// The interface's preallocated outputs are the exception to arrays being values: a write to one shows in its
// parent, and in every other handle and slice on that memory. Pending results still keep the old values.
#pragma once

#include "core/array.hpp"

namespace kiln::core {

/// Evaluates `target`, in its parent's memory if it is a slice, and leaves no pending result reading there.
Storage openForWriting(const Array& target);

/// Overwrites `target` with `value`, of the same type, shape and device.
void writeThrough(const Array& target, const Array& value);

/// Whether both are stored, in one buffer or in two that overlap, as other libraries' tensors may.
bool shareMemory(const Array& a, const Array& b);

/// Another handle on `source`, or a copy if it overlaps `target` from another buffer, which no write would
/// notice.
Array apartFrom(const Array& target, const Array& source);

/// Every new pending node comes here, so that the readers of a buffer can be found. Needs the graph's mutex.
void rememberPending(const std::shared_ptr<Node>& node);

/// Lets the pending slices of a stored node's buffer share it, and gives its other readers copies.
void releaseFromReaders(const Node& stored);

/// False only if each axis steps over all that the axes of shorter strides reach.
bool mayRepeatElements(const Dims& dims, const Strides& strides);

}  // namespace kiln::core
