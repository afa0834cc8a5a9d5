// The type rules and checks that operations on images share.
#pragma once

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

/// Throws Status::size if it has more than one plane.
inline void checkOnePlane(const Array& in, const char* argument) {
    if (in.dims().rank() > 2) fail(Status::size, argument, " is ", in.dims(), ", but must be one grey image");
}

}  // namespace kiln::ops
