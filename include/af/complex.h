// The elements of c32 and c64 arrays, and their arithmetic on the host.
#pragma once

#include <af/defines.h>

#ifndef __cplusplus

typedef struct af_cfloat {
    float real;
    float imag;
} af_cfloat;

typedef struct af_cdouble {
    double real;
    double imag;
} af_cdouble;

#else
#include <istream>
#include <ostream>

namespace af {

/// An element of c32.
struct af_cfloat {
    float real;
    float imag;
    af_cfloat(float re = 0, float im = 0) : real(re), imag(im) {}
};

/// An element of c64.
struct af_cdouble {
    double real;
    double imag;
    af_cdouble(double re = 0, double im = 0) : real(re), imag(im) {}
};

using cfloat = af_cfloat;
using cdouble = af_cdouble;

AFAPI float real(cfloat val);
AFAPI double real(cdouble val);
AFAPI float imag(cfloat val);
AFAPI double imag(cdouble val);
AFAPI float abs(const cfloat& val);
AFAPI double abs(const cdouble& val);
AFAPI cfloat conj(const cfloat& val);
AFAPI cdouble conj(const cdouble& val);

#define KILN_DECLARE(OP)                                      \
    AFAPI cfloat OP(const cfloat& lhs, const cfloat& rhs);    \
    AFAPI cfloat OP(const cfloat& lhs, const double& rhs);    \
    AFAPI cfloat OP(const double& lhs, const cfloat& rhs);    \
    AFAPI cdouble OP(const cdouble& lhs, const cdouble& rhs); \
    AFAPI cdouble OP(const cdouble& lhs, const double& rhs);  \
    AFAPI cdouble OP(const double& lhs, const cdouble& rhs);  \
    AFAPI cdouble OP(const cfloat& lhs, const cdouble& rhs);  \
    AFAPI cdouble OP(const cdouble& lhs, const cfloat& rhs);
KILN_DECLARE(operator+)
KILN_DECLARE(operator-)
KILN_DECLARE(operator*)
KILN_DECLARE(operator/)
#undef KILN_DECLARE

AFAPI bool operator==(const cfloat& lhs, const cfloat& rhs);
AFAPI bool operator==(const cdouble& lhs, const cdouble& rhs);
AFAPI bool operator!=(const cfloat& lhs, const cfloat& rhs);
AFAPI bool operator!=(const cdouble& lhs, const cdouble& rhs);

/// Writes (real,imag).
AFAPI std::ostream& operator<<(std::ostream& os, const cfloat& in);
AFAPI std::ostream& operator<<(std::ostream& os, const cdouble& in);
/// Reads real, (real) or (real,imag).
AFAPI std::istream& operator>>(std::istream& is, cfloat& in);
AFAPI std::istream& operator>>(std::istream& is, cdouble& in);

}  // namespace af
#endif
