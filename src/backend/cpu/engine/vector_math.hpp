// Tells the compiler which of libm's functions have vector forms, so that a plain loop over one calls those.
// <math.h> says so only under -ffast-math. The forms come from glibc's libmvec, or from vector_math.cpp.
#pragma once

#include <cmath>

// Each with the suffix of SLEEF's most accurate version.
// clang-format off
#define KILN_SLEEF_FUNCTIONS(UNARY, BINARY)                                                             \
    UNARY(cbrt, u10) UNARY(exp, u10) UNARY(expm1, u10) UNARY(erf, u10) UNARY(erfc, u15)                 \
    UNARY(log, u10) UNARY(log2, u10) UNARY(log10, u10) UNARY(tanh, u10) UNARY(atanh, u10)               \
    UNARY(sin, u10) UNARY(cos, u10) UNARY(tan, u10) UNARY(asin, u10) UNARY(acos, u10) UNARY(atan, u10)  \
    BINARY(atan2, u10) BINARY(hypot, u05)
// SLEEF's versions of these overflow early.
#define KILN_LIBMVEC_ONLY_FUNCTIONS(UNARY, BINARY) \
    UNARY(log1p) UNARY(sinh) UNARY(cosh) UNARY(asinh) UNARY(acosh) BINARY(pow)
// clang-format on

#if defined(KILN_VECTOR_MATH) && !defined(__clang__)

#define KILN_VECTORISED __attribute__((simd("notinbranch")))
#define KILN_UNARY(name, ...)                      \
    KILN_VECTORISED float name##f(float) noexcept; \
    KILN_VECTORISED double name(double) noexcept;
#define KILN_BINARY(name, ...)                            \
    KILN_VECTORISED float name##f(float, float) noexcept; \
    KILN_VECTORISED double name(double, double) noexcept;

extern "C" {
KILN_SLEEF_FUNCTIONS(KILN_UNARY, KILN_BINARY)
#ifdef __x86_64__
KILN_LIBMVEC_ONLY_FUNCTIONS(KILN_UNARY, KILN_BINARY)
#endif
}

#undef KILN_BINARY
#undef KILN_UNARY
#undef KILN_VECTORISED

#endif
