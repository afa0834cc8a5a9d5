// The interface's rules for numbers that come from the host or go to it.
#pragma once

#include "api/arguments.hpp"
#include "ops/create.hpp"

namespace kiln::api {

using ops::convert;
using ops::filledLike;

/// The type that a scalar takes as the operand of a C++ operator. It never raises an array's precision.
constexpr Type operandType(Type scalar, Type array) {
    if (isComplex(scalar)) return promote(array, Type::c32);
    return isFloating(array) ? array : promote(array, scalar == Type::f64 ? Type::f32 : scalar);
}

}  // namespace kiln::api
