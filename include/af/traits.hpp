// From C++ types to element types.
#pragma once

#include <af/complex.h>
#include <af/defines.h>
#include <af/half.h>

#ifdef __cplusplus
#include <complex>

namespace af {

/// `af_type` is the type of an array of T, `ctype` the type that `constant` gives a T by default, and
/// `base_type` that of a T's real part.
template <typename T>
struct dtype_traits;

#define KILN_TRAITS(T, type, constantType, Base, name)     \
    template <>                                            \
    struct dtype_traits<T> {                               \
        enum { af_type = (type), ctype = (constantType) }; \
        using base_type = Base;                            \
        static const char* getName() { return name; }      \
    }
KILN_TRAITS(float, f32, f32, float, "float");
KILN_TRAITS(double, f64, f32, double, "double");
KILN_TRAITS(half, f16, f16, half, "half");
KILN_TRAITS(cfloat, c32, c32, float, "std::complex<float>");
KILN_TRAITS(cdouble, c64, c64, double, "std::complex<double>");
KILN_TRAITS(std::complex<float>, c32, c32, float, "std::complex<float>");
KILN_TRAITS(std::complex<double>, c64, c64, double, "std::complex<double>");
KILN_TRAITS(char, b8, f32, char, "char");
KILN_TRAITS(signed char, s8, f32, signed char, "schar");
KILN_TRAITS(unsigned char, u8, f32, unsigned char, "uchar");
KILN_TRAITS(short, s16, s16, short, "short");
KILN_TRAITS(unsigned short, u16, u16, unsigned short, "ushort");
KILN_TRAITS(int, s32, f32, int, "int");
KILN_TRAITS(unsigned, u32, f32, unsigned, "uint");
KILN_TRAITS(long long, s64, s64, long long, "long");
KILN_TRAITS(unsigned long long, u64, u64, unsigned long long, "ulong");
#undef KILN_TRAITS

}  // namespace af
#endif
