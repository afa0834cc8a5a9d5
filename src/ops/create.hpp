// New arrays. Unless a model says otherwise they belong to the active device, and an empty one to none.
#pragma once

#include <type_traits>

#include "ops/common.hpp"

namespace kiln::ops {

Array uninitialized(Type type, const Dims& dims);
Array fromHost(Type type, const Dims& dims, const void* elements);
/// Takes over device memory.
Array fromDevice(Type type, const Dims& dims, void* elements);
/// Overwrites the first `bytes` of `target` from host or device memory.
void write(Array& target, const void* data, std::size_t bytes, core::Transfer transfer);
/// Gives `target` a value of its own type and shape, for the functions that work in place.
void overwrite(Array& target, Array value);
/// The same for a preallocated output, which shows the write in all that shares its memory.
void writeInto(const Array& out, Array value);

/// The interface's rule for a number from the host. It differs from a cast of an array in two ways: a real
/// type takes the real part, and b8 keeps a non-zero byte.
Scalar convert(const Scalar& value, Type type);

/// Has the scalar's type.
Array constant(const Scalar& value, const Dims& dims);
/// Has the scalar's type, and the shape and device of `model`: how a scalar operand follows its array.
Array constantLike(const Array& model, const Scalar& value);
/// `value` in the type, the shape and the place of `model`.
Array filledLike(const Array& model, const Scalar& value);
template <class Number>
requires std::is_arithmetic_v<Number> Array filledLike(const Array& model, Number value) {
    using Widest = std::conditional_t<std::is_integral_v<Number>, scalar::s64, double>;
    return filledLike(model, Scalar(static_cast<Widest>(value)));
}

/// 0, 1, 2, ... along one axis of `dims`, and of extent 1 along the others: u32, or u64 if need be.
Array coordinates(core::Device& device, const Dims& dims, int axis);
/// The same, counting from `first`. The type has room for twice the extent, so that a negative number, which
/// wraps, is above every coordinate as long as `first` is no further from 0 than the extent.
Array coordinates(core::Device& device, const Dims& dims, int axis, Index first);
Array range(const Dims& dims, int axis, Type type);
Array iota(const Dims& dims, const Dims& repeats, Type type);
Array identity(const Dims& dims, Type type);

}  // namespace kiln::ops
