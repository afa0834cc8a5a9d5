// New arrays. Unless a model says otherwise they belong to the active device, and an empty one to none.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

Array uninitialized(Type type, const Dims& dims);
Array fromHost(Type type, const Dims& dims, const void* elements);
/// Takes over device memory.
Array fromDevice(Type type, const Dims& dims, void* elements);
/// Overwrites the first `bytes` of `target` from host or device memory.
void write(Array& target, const void* data, std::size_t bytes, core::Transfer transfer);

/// Has the scalar's type.
Array constant(const Scalar& value, const Dims& dims);
/// Has the scalar's type, and the shape and device of `model`: how a scalar operand follows its array.
Array constantLike(const Array& model, const Scalar& value);

/// 0, 1, 2, ... along one axis of `dims`, and of extent 1 along the others: u32, or u64 if need be.
Array coordinates(core::Device& device, const Dims& dims, int axis);
Array range(const Dims& dims, int axis, Type type);
Array iota(const Dims& dims, const Dims& repeats, Type type);
Array identity(const Dims& dims, Type type);

}  // namespace kiln::ops
