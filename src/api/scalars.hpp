// The interface's rules for numbers that come from the host or go to it.
#pragma once

#include "api/arguments.hpp"
#include "ops/create.hpp"

namespace kiln::api {

/// Differs from a cast of an array in two ways: a real type takes the real part, and b8 keeps a non-zero
/// byte.
inline Scalar convert(const Scalar& value, Type type) {
    if (value.type() == type) return value;
    if (isComplex(value.type()) && !isComplex(type)) return convert(Scalar(value.as<double>()), type);
    const char byte = type == Type::b8 ? static_cast<char>(value.as<scalar::u8>()) : '\0';
    return byte != 0 ? Scalar(byte) : value.as(type);
}

/// `value` in the type, the shape and the place of `model`.
inline Array filledLike(const Array& model, const Scalar& value) {
    return ops::constantLike(model, convert(value, model.type()));
}

/// The type that a scalar takes as the operand of a C++ operator. It never raises an array's precision.
constexpr Type operandType(Type scalar, Type array) {
    if (isComplex(scalar)) return promote(array, Type::c32);
    return isFloating(array) ? array : promote(array, scalar == Type::f64 ? Type::f32 : scalar);
}

}  // namespace kiln::api
