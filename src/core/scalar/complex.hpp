// The op table's functions on complex numbers. The inverse functions follow W. Kahan, "Branch Cuts for
// Complex Elementary Functions" (1987), so they take the principal value and the sign of zero picks a side.
#pragma once

#include "core/scalar/real.hpp"

namespace kiln::scalar {

#define KILN_COMPLEX   \
    template <class T> \
    KILN_INLINE
// Too long to repeat for every lane and use.
#define KILN_COMPLEX_CALL \
    template <class T>    \
    KILN_OUTLINE

// clang-format off
KILN_COMPLEX Complex<T> makeComplex(T re, T im) { return {re, im}; }
KILN_COMPLEX T real(Complex<T> z) { return z.re; }
KILN_COMPLEX T imag(Complex<T> z) { return z.im; }
KILN_COMPLEX T abs(Complex<T> z) { return hypot(z.re, z.im); }
KILN_COMPLEX T arg(Complex<T> z) { return atan2(z.im, z.re); }
KILN_COMPLEX Complex<T> conj(Complex<T> z) { return {z.re, -z.im}; }
KILN_COMPLEX Complex<T> negate(Complex<T> z) { return {-z.re, -z.im}; }
KILN_COMPLEX Complex<T> timesI(Complex<T> z) { return {-z.im, z.re}; }
KILN_COMPLEX Complex<T> overI(Complex<T> z) { return {z.im, -z.re}; }

KILN_COMPLEX Complex<T> scaled(Complex<T> z, T factor) { return {z.re * factor, z.im * factor}; }
/// At least the magnitude, and at most 1.5 times it.
KILN_COMPLEX T roughAbs(Complex<T> z) { return abs(z.re) + abs(z.im); }
/// Beyond this, 1 is nothing beside a number's square. Times itself, it still fits f32.
KILN_COMPLEX T vast() { return T(0x1p60); }
KILN_COMPLEX T logOf2() { return T(0.6931471805599453); }
KILN_COMPLEX T halfPi() { return T(1.5707963267948966); }

KILN_COMPLEX Complex<T> add(Complex<T> a, Complex<T> b) { return {a.re + b.re, a.im + b.im}; }
KILN_COMPLEX Complex<T> sub(Complex<T> a, Complex<T> b) { return {a.re - b.re, a.im - b.im}; }
KILN_COMPLEX Complex<T> mul(Complex<T> a, Complex<T> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// Smith's method, which does not square the divisor.
KILN_COMPLEX Complex<T> div(Complex<T> a, Complex<T> b) {
    // The sums below must neither overflow nor be rounded as subnormals.
    const T factor = roughAbs(a) + roughAbs(b) > vast<T>() ? T(0.5) : vast<T>();
    a = scaled(a, factor);
    b = scaled(b, factor);
    if (abs(b.re) < abs(b.im)) {
        a = overI(a);
        b = overI(b);
    }
    const T ratio = b.im == 0 ? T(0) : b.im / b.re;
    const T scale = b.re + b.im * ratio;
    return {(a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale};
}

KILN_COMPLEX b8 isZero(Complex<T> z) { return bitAnd(isZero(z.re), isZero(z.im)); }
KILN_COMPLEX b8 isNan(Complex<T> z) { return bitOr(isNan(z.re), isNan(z.im)); }
KILN_COMPLEX b8 isInf(Complex<T> z) { return bitOr(isInf(z.re), isInf(z.im)); }
KILN_COMPLEX b8 equal(Complex<T> a, Complex<T> b) { return bitAnd(equal(a.re, b.re), equal(a.im, b.im)); }
KILN_COMPLEX b8 notEqual(Complex<T> a, Complex<T> b) { return isZero(equal(a, b)); }

/// What orders values: a real number itself, and for a complex one something that grows with its magnitude.
KILN_COMPLEX T rankOf(T x) { return x; }
KILN_INLINE f64 rankOf(c32 z) { return static_cast<f64>(z.re) * z.re + static_cast<f64>(z.im) * z.im; }
KILN_INLINE f64 rankOf(c64 z) { return isNan(z) ? z.re + z.im : abs(z); }

KILN_COMPLEX b8 less(Complex<T> a, Complex<T> b) { return less(rankOf(a), rankOf(b)); }
KILN_COMPLEX b8 lessEqual(Complex<T> a, Complex<T> b) { return lessEqual(rankOf(a), rankOf(b)); }
KILN_COMPLEX Complex<T> min(Complex<T> a, Complex<T> b) { return less(b, a) || isNan(a) ? b : a; }
KILN_COMPLEX Complex<T> max(Complex<T> a, Complex<T> b) { return less(a, b) || isNan(a) ? b : a; }

KILN_COMPLEX_CALL Complex<T> sqrt(Complex<T> z) {
    if (isZero(z)) return {0, z.im};
    if (isInf(z.im)) return {highest<T>(), z.im};
    const bool isSmall = roughAbs(z) < 1;
    const Complex<T> safe = scaled(z, isSmall ? T(0x1p63) : T(0.125));
    const T larger = sqrt(abs(safe.re) + abs(safe)) * (isSmall ? T(0x1p-32) : T(2));
    const T smaller = abs(z.im) / (2 * larger);
    return {z.re < 0 ? smaller : larger, ::copysign(z.re < 0 ? larger : smaller, z.im)};
}

/// `factor` times exp(z), whose parts may be finite although its radius is not.
KILN_COMPLEX_CALL Complex<T> hugeExp(Complex<T> z, T factor) {
    const T root = exp(z.re / 2);
    return {factor * root * cos(z.im) * root, z.im == 0 ? factor * z.im : factor * root * sin(z.im) * root};
}

KILN_COMPLEX_CALL Complex<T> exp(Complex<T> z) {
    const T radius = exp(z.re);
    if (isInf(radius)) return hugeExp(z, T(1));
    if (isInf(z.re) && (isInf(z.im) || isNan(z.im))) return {0, 0};
    return {radius * cos(z.im), z.im == 0 ? z.im : radius * sin(z.im)};
}

KILN_COMPLEX_CALL Complex<T> log(Complex<T> z) {
    // The radius could overflow, or be rounded as a subnormal.
    const T size = roughAbs(z);
    const T factor = size > vast<T>() ? T(0x1p-55) : size < 1 / vast<T>() ? T(0x1p55) : T(1);
    const T radius = abs(scaled(z, factor));
    // Near 1, rounding the radius would lose the digits of its logarithm.
    const bool nearOne = radius > T(0.75) && radius < T(1.5);
    if (nearOne) return {log1p((z.re - 1) * (z.re + 1) + z.im * z.im) / 2, arg(z)};
    return {factor == 1 ? log(radius) : log(radius) - log(factor), arg(z)};
}

KILN_COMPLEX_CALL Complex<T> pow(Complex<T> base, Complex<T> exponent) {
    if (isZero(exponent)) return {1, 0};
    if (isZero(base) && exponent.re > 0) return {0, 0};
    return exp(mul(exponent, log(base)));
}

KILN_COMPLEX_CALL Complex<T> sinh(Complex<T> z) {
    const T even = cosh(z.re);
    if (isInf(even)) return z.re < 0 ? hugeExp(negate(z), T(-0.5)) : hugeExp(z, T(0.5));
    return {sinh(z.re) * cos(z.im), even * sin(z.im)};
}

KILN_COMPLEX_CALL Complex<T> cosh(Complex<T> z) {
    const T even = cosh(z.re);
    if (isInf(even)) return hugeExp(z.re < 0 ? negate(z) : z, T(0.5));
    return {even * cos(z.im), sinh(z.re) * sin(z.im)};
}

KILN_COMPLEX_CALL Complex<T> tanh(Complex<T> z) {
    const T s = sin(z.im);
    const T c = cos(z.im);
    if (isInf(z.re) && isNan(s)) return {::copysign(T(1), z.re), 0};
    // Past 20 the real part is 1 in f64, and the square below would soon overflow f32.
    if (abs(z.re) > 20) return {::copysign(T(1), z.re), 4 * s * c * exp(-2 * abs(z.re))};
    const T h = sinh(z.re);
    const T scale = h * h + c * c;
    return {h * cosh(z.re) / scale, s * c / scale};
}

KILN_COMPLEX Complex<T> sin(Complex<T> z) { return overI(sinh(timesI(z))); }
KILN_COMPLEX Complex<T> cos(Complex<T> z) { return cosh(timesI(z)); }
KILN_COMPLEX Complex<T> tan(Complex<T> z) { return overI(tanh(timesI(z))); }

/// For a vast or infinite z: the imaginary part of asin(z).
KILN_COMPLEX T farAsinImag(Complex<T> z) { return ::copysign(log(z).re + logOf2<T>(), z.im); }

KILN_COMPLEX_CALL Complex<T> asin(Complex<T> z) {
    if (isInf(z) || roughAbs(z) > vast<T>()) return {atan2(z.re, abs(z.im)), farAsinImag(z)};
    const Complex<T> below = sqrt(Complex<T>{1 - z.re, -z.im});
    const Complex<T> above = sqrt(Complex<T>{1 + z.re, z.im});
    return {atan2(z.re, mul(below, above).re), asinh(mul(conj(below), above).im)};
}

KILN_COMPLEX_CALL Complex<T> acos(Complex<T> z) {
    if (isInf(z) || roughAbs(z) > vast<T>()) return {abs(arg(z)), -farAsinImag(z)};
    const Complex<T> below = sqrt(Complex<T>{1 - z.re, -z.im});
    const Complex<T> above = sqrt(Complex<T>{1 + z.re, z.im});
    return {2 * atan2(below.re, above.re), asinh(mul(conj(above), below).im)};
}

KILN_COMPLEX Complex<T> acosh(Complex<T> z) {
    const Complex<T> angle = acos(z);
    return {abs(angle.im), ::copysign(angle.re, z.im)};
}

KILN_COMPLEX_CALL Complex<T> atanh(Complex<T> z) {
    if (isInf(z)) return {::copysign(T(0), z.re), isNan(z.im) ? z.im : ::copysign(halfPi<T>(), z.im)};
    const T x = abs(z.re);
    const T distance = hypot(1 - x, z.im);
    const bool nearPole = distance < 1 / vast<T>();  // where the quotient would overflow
    const T re = nearPole ? (logOf2<T>() - log(distance)) / 2 : log1p(4 * (x / distance) / distance) / 4;
    return {::copysign(re, z.re), atan2(z.im, ((1 - x) * (1 + x) - z.im * z.im) / 2) / 2};
}

KILN_COMPLEX Complex<T> asinh(Complex<T> z) { return timesI(asin(overI(z))); }
KILN_COMPLEX Complex<T> atan(Complex<T> z) { return overI(atanh(timesI(z))); }
// clang-format on

#undef KILN_COMPLEX
#undef KILN_COMPLEX_CALL

}  // namespace kiln::scalar
