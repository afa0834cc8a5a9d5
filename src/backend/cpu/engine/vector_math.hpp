// Tells the compiler which of libm's functions have vector forms, in glibc's libmvec or in SLEEF, so that a
// plain loop over one calls those. <math.h> says so only under -ffast-math.
#pragma once

#include <cmath>

#if defined(KILN_VECTOR_MATH) && !defined(__clang__)

#define KILN_VECTORISED __attribute__((simd("notinbranch")))
#define KILN_UNARY(name)                           \
    KILN_VECTORISED float name##f(float) noexcept; \
    KILN_VECTORISED double name(double) noexcept;
#define KILN_BINARY(name)                                 \
    KILN_VECTORISED float name##f(float, float) noexcept; \
    KILN_VECTORISED double name(double, double) noexcept;

extern "C" {
KILN_UNARY(cbrt)
KILN_UNARY(exp)
KILN_UNARY(expm1)
KILN_UNARY(log)
KILN_UNARY(log1p)
KILN_UNARY(log2)
KILN_UNARY(log10)
KILN_UNARY(erf)
KILN_UNARY(erfc)
KILN_UNARY(sin)
KILN_UNARY(cos)
KILN_UNARY(tan)
KILN_UNARY(asin)
KILN_UNARY(acos)
KILN_UNARY(atan)
KILN_UNARY(sinh)
KILN_UNARY(cosh)
KILN_UNARY(tanh)
KILN_UNARY(asinh)
KILN_UNARY(acosh)
KILN_UNARY(atanh)
KILN_BINARY(atan2)
KILN_BINARY(hypot)
KILN_BINARY(pow)
}

#undef KILN_BINARY
#undef KILN_UNARY
#undef KILN_VECTORISED

#endif
