// The op table's functions on integers and real numbers. None traps or is undefined for any input.
#pragma once

#include "core/scalar/numbers.hpp"

namespace kiln::scalar {

template <class T>
using Arithmetic = typename Choice<isInteger<T>, Wrapping<T>, T>::Type;

template <class T>
KILN_INLINE Wrapping<T> wrapping(T integer) {
    return static_cast<Wrapping<T>>(integer);
}

#define KILN_OPERATOR(name, symbol)                                                                \
    template <class T>                                                                             \
    KILN_INLINE T name(T a, T b) {                                                                 \
        return static_cast<T>(static_cast<Arithmetic<T>>(a) symbol static_cast<Arithmetic<T>>(b)); \
    }
KILN_OPERATOR(add, +)
KILN_OPERATOR(sub, -)
KILN_OPERATOR(mul, *)
KILN_OPERATOR(bitAnd, &)
KILN_OPERATOR(bitOr, |)
KILN_OPERATOR(bitXor, ^)
#undef KILN_OPERATOR

#define KILN_COMPARISON(name, symbol)       \
    template <class T>                      \
    KILN_INLINE b8 name(T a, T b) {         \
        return static_cast<b8>(a symbol b); \
    }
KILN_COMPARISON(equal, ==)
KILN_COMPARISON(notEqual, !=)
KILN_COMPARISON(less, <)
KILN_COMPARISON(lessEqual, <=)
#undef KILN_COMPARISON

#define KILN_FROM_LIBM(name)  \
    template <class T>        \
    KILN_INLINE T name(T x) { \
        return ::name(x);     \
    }
KILN_FROM_LIBM(round)
KILN_FROM_LIBM(trunc)
KILN_FROM_LIBM(floor)
KILN_FROM_LIBM(ceil)
KILN_FROM_LIBM(sqrt)
KILN_FROM_LIBM(cbrt)
KILN_FROM_LIBM(exp)
KILN_FROM_LIBM(expm1)
KILN_FROM_LIBM(log)
KILN_FROM_LIBM(log1p)
KILN_FROM_LIBM(log2)
KILN_FROM_LIBM(log10)
KILN_FROM_LIBM(erf)
KILN_FROM_LIBM(erfc)
KILN_FROM_LIBM(sin)
KILN_FROM_LIBM(cos)
KILN_FROM_LIBM(tan)
KILN_FROM_LIBM(asin)
KILN_FROM_LIBM(acos)
KILN_FROM_LIBM(atan)
KILN_FROM_LIBM(sinh)
KILN_FROM_LIBM(cosh)
KILN_FROM_LIBM(tanh)
KILN_FROM_LIBM(asinh)
KILN_FROM_LIBM(acosh)
KILN_FROM_LIBM(atanh)
#undef KILN_FROM_LIBM

template <class T>
KILN_INLINE T tgamma(T x) {
#ifdef __CUDA_ARCH__
    return ::tgamma(x);
#else  // glibc's is up to 9 ULP out in its own type.
    return static_cast<T>(::tgamma(static_cast<typename Choice<isSame<T, f32>, f64, long double>::Type>(x)));
#endif
}

template <class T>
KILN_INLINE T lgamma(T x) {
#ifdef __CUDA_ARCH__
    return ::lgamma(x);
#else  // Widened as tgamma is. The plain one leaves the sign in a global, which all threads would write.
    int sign = 0;
    return isSame<T, f32> ? static_cast<T>(::lgamma_r(x, &sign)) : static_cast<T>(::lgammal_r(x, &sign));
#endif
}

template <class T>
KILN_INLINE T atan2(T y, T x) {
    return ::atan2(y, x);
}

template <class T>
KILN_INLINE T hypot(T a, T b) {
#ifdef __CUDA_ARCH__
    // CUDA's may round the largest f64 up to infinity, even beside a number too small to change it.
    if constexpr (isSame<T, f64>) {
        if (::fabs(a) * 0x1p-27 > ::fabs(b)) return ::fabs(a);
        if (::fabs(b) * 0x1p-27 > ::fabs(a)) return ::fabs(b);
    }
#endif
    return ::hypot(a, b);
}

template <class T>
KILN_INLINE T abs(T x) {
    return ::fabs(x);
}

template <class T>
KILN_INLINE T negate(T x) {
    return static_cast<T>(-static_cast<Arithmetic<T>>(x));
}

template <class T>
KILN_INLINE T bitNot(T x) {
    return static_cast<T>(~x);
}

template <class T>
KILN_INLINE T bitCount(T x) {
    constexpr auto all = static_cast<Wrapping<T>>(~u64{0} >> (64 - 8 * sizeof(T)));
    auto bits = wrapping(x) & all;
#ifdef __CUDA_ARCH__
    return static_cast<T>(sizeof bits == 4 ? __popc(bits) : __popcll(bits));
#else  // Unlike the processor's own instruction, this vectorises. It adds up ever wider fields.
    bits -= bits >> 1U & all / 3;
    bits = (bits & all / 5) + (bits >> 2U & all / 5);
    bits = (bits + (bits >> 4U)) & all / 17;
    for (unsigned width = 8; width < 8 * sizeof(T); width *= 2) bits += bits >> width;
    return static_cast<T>(bits & 0x7fU);
#endif
}

template <class T>
KILN_INLINE b8 isZero(T x) {
    return static_cast<b8>(x == 0);
}

template <class T>
KILN_INLINE b8 isNan(T x) {
    return notEqual(x, x);
}

template <class T>
KILN_INLINE b8 isInf(T x) {
    return equal(abs(x), highest<T>());
}

template <class T>
KILN_INLINE T sign(T x) {
    return x < 0 ? T(1) : T(0);
}

template <class T>
KILN_INLINE T rsqrt(T x) {
    return 1 / sqrt(x);
}

template <class T>
KILN_INLINE T sigmoid(T x) {
    const T small = exp(-abs(x));  // never overflows, so the far left tail keeps its digits
    return (x < 0 ? small : T(1)) / (1 + small);
}

/// Skips NaN, as fmin does. Of equals it gives the first.
template <class T>
KILN_INLINE T min(T a, T b) {
    const T least = b < a ? b : a;
    return isNan(a) ? b : least;
}

template <class T>
KILN_INLINE T max(T a, T b) {
    const T greatest = b > a ? b : a;
    return isNan(a) ? b : greatest;
}

/// These may give either of two zeros, which lets a GPU take one instruction and not three.
template <class T>
KILN_INLINE T quickMin(T a, T b) {
#ifdef __CUDA_ARCH__
    if constexpr (isSame<T, f32>) return ::fminf(a, b);
#endif
    return min(a, b);
}

template <class T>
KILN_INLINE T quickMax(T a, T b) {
#ifdef __CUDA_ARCH__
    if constexpr (isSame<T, f32>) return ::fmaxf(a, b);
#endif
    return max(a, b);
}

/// The one that `quickMin` leaves. Together they sort a pair, with NaN last.
template <class T>
KILN_INLINE T maxOrNan(T a, T b) {
#ifdef __CUDA_ARCH__
    if constexpr (isSame<T, f32>) return quickMin(a, b) == a ? b : a;
#endif
    const T greatest = a > b ? a : b;
    return isNan(a) ? a : greatest;
}

/// For an integer that a function branches on. Where all of a thread's points have the same one, NVRTC would
/// copy the code between those branches for each outcome, and take minutes over a few divisions.
template <class T>
KILN_INLINE T ownCopy(T integer) {
#ifdef __CUDA_ARCH__
    return hardware::disguised(integer);
#else
    return integer;
#endif
}

/// An integer divided by 0 is 0, and the lowest divided by -1 wraps.
template <class T>
KILN_INLINE T div(T a, T b) {
    if constexpr (isInteger<T>) {
        b = ownCopy(b);
        if (b == 0) return 0;
        if (isSigned<T> && b == T(-1)) return negate(a);
    }
    return static_cast<T>(a / b);
}

/// Has the dividend's sign. An integer's remainder by 0 is 0.
template <class T>
KILN_INLINE T mod(T a, T b) {
    if constexpr (isInteger<T>) {
        b = ownCopy(b);
        return b == 0 || (isSigned<T> && b == T(-1)) ? T(0) : static_cast<T>(a % b);
    } else {
        return ::fmod(a, b);
    }
}

/// Any index as one of 0 to `length` - 1: those outside come back in from the nearer end.
template <class T>
KILN_INLINE T mirror(T index, T length) {
    if constexpr (isSigned<T>) {
        if (index < 0) return mod(static_cast<T>(~index), length);
    }
    return index < length ? index : static_cast<T>(length - 1 - mod(index, length));
}

template <class T>
KILN_INLINE T rem(T a, T b) {
    if constexpr (isInteger<T>) {
        return mod(a, b);
    } else {
        const T left = ::remainder(a, b);
        return left == 0 ? ::copysign(left, a) : left;  // glibc's zero may have the wrong sign.
    }
}

/// Exact for integers, wrapping on overflow. A negative exponent gives the truncated reciprocal.
template <class T>
KILN_INLINE T pow(T base, T exponent) {
    if constexpr (isInteger<T>) {
        exponent = ownCopy(exponent);
        if constexpr (isSigned<T>) {
            if (exponent < 0 && base != 1 && base != -1) return 0;
        }
        T result = 1;
        for (auto bits = wrapping(exponent); bits != 0; bits >>= 1U) {
            if ((bits & 1U) != 0) result = mul(result, base);
            base = mul(base, base);
        }
        return result;
    } else {
        return ::pow(base, exponent);
    }
}

/// A negative count, or one of the type's width or more, shifts every bit out.
template <class T>
KILN_INLINE T shiftLeft(T x, T count) {
    const auto bits = wrapping(count);
    return bits < 8 * sizeof(T) ? static_cast<T>(wrapping(x) << bits) : T(0);
}

template <class T>
KILN_INLINE T shiftRight(T x, T count) {
    const auto bits = wrapping(count);
    const auto signBits = static_cast<T>(isSigned<T> ? x >> (8 * sizeof(T) - 1) : 0);
    return bits < 8 * sizeof(T) ? static_cast<T>(x >> bits) : signBits;
}

}  // namespace kiln::scalar
