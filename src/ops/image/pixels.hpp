// The type rules and checks that operations on images share.
#pragma once

#include <cmath>

#include "ops/arith.hpp"

namespace kiln::ops {

/// The type in which pixels are weighed and summed: their own, if that is one of LAPACK's, else f32. Integers
/// of 64 bits get f64.
constexpr Type workingType(Type type) {
    if (isFloating(type)) return isNarrow(type) ? Type::f32 : type;
    return sizeOf(type) == 8 ? Type::f64 : Type::f32;
}

inline Array inWorkingType(const Array& in) { return cast(in, workingType(in.type())); }

/// Throws Status::type for complex numbers.
inline void checkReal(const Array& in, const char* argument) {
    if (isComplex(in.type())) fail(Status::type, argument, " is ", in.type(), ", but must be real");
}

/// Throws Status::size.
inline void checkHasPixels(const Array& in, const char* argument = "in") {
    if (in.isEmpty()) fail(Status::size, argument, " is ", in.dims(), ", but must have pixels");
}

/// As checkReal, and throws `status` if it has more than one plane.
inline void checkGreyImage(const Array& in, Status status) {
    checkReal(in, "in");
    if (in.dims().rank() > 2) fail(status, "in is ", in.dims(), ", but must be one grey image");
}

// These two throw Status::argument, as they do for NaN.
inline void checkFinite(double value, const char* argument) {
    if (!std::isfinite(value)) fail(Status::argument, argument, " is ", value, ", but must be finite");
}

inline void checkPositive(double value, const char* argument) {
    if (!(value > 0)) fail(Status::argument, argument, " is ", value, ", but must be above 0");
}

}  // namespace kiln::ops
