// The element types and the conversions between them. The headers of this folder are read by the host
// compiler, nvcc and NVRTC, and NVRTC has no standard library.
#pragma once

#ifndef __CUDACC_RTC__
#include <math.h>  // NOLINT(modernize-deprecated-headers): declares the overloads globally, as CUDA does
#endif

#ifdef __CUDACC__
#include "core/scalar/hardware.hpp"
#define KILN_INLINE __host__ __device__ __forceinline__
#define KILN_OUTLINE __host__ __device__ __noinline__ inline
#else
#define KILN_INLINE inline __attribute__((always_inline))
#define KILN_OUTLINE inline __attribute__((noinline))
#endif

namespace kiln::scalar {

/// A floating-point format narrower than f32, laid out as IEEE 754 lays out its own. It is storage only: the
/// core computes in f32.
template <class Word, int fractionLength, bool keepsInfinity = true>
struct Narrow {
    using Bits = Word;
    static constexpr unsigned fraction = fractionLength;
    static constexpr unsigned sign = 1U << (8 * sizeof(Bits) - 1);
    static constexpr unsigned bias = (sign >> fraction) / 2 - 1;
    /// Otherwise the highest exponent holds numbers too, and only a magnitude of all ones is NaN.
    static constexpr bool hasInfinity = keepsInfinity;
    /// The greatest magnitude that is not NaN.
    static constexpr unsigned top = hasInfinity ? sign - (1U << fraction) : sign - 2;

    Bits bits;
};

template <class T>
struct alignas(2 * sizeof(T)) Complex {
    T re, im;
};

using b8 = char;
using s8 = signed char;
using u8 = unsigned char;
using s16 = short;
using u16 = unsigned short;
using s32 = int;
using u32 = unsigned;
using s64 = long long;
using u64 = unsigned long long;
using f8e4m3 = Narrow<u8, 3, false>;
using f8e5m2 = Narrow<u8, 2>;
using bf16 = Narrow<u16, 7>;
using f16 = Narrow<u16, 10>;
using f32 = float;
using f64 = double;
using c32 = Complex<float>;
using c64 = Complex<double>;

template <class A, class B>
inline constexpr bool isSame = false;
template <class A>
inline constexpr bool isSame<A, A> = true;

template <class T>
inline constexpr bool isComplex = isSame<T, c32> || isSame<T, c64>;
template <class T>
inline constexpr bool isFloat = isSame<T, f32> || isSame<T, f64>;
template <class T>
inline constexpr bool isNarrow = false;
template <class Word, int fraction, bool hasInfinity>
inline constexpr bool isNarrow<Narrow<Word, fraction, hasInfinity>> = true;
template <class T>
inline constexpr bool isInteger = !isComplex<T> && !isFloat<T> && !isNarrow<T>;
template <class T>
inline constexpr bool isSigned = T(-1) < T(0);

template <bool condition, class A, class B>
struct Choice {
    using Type = A;
};
template <class A, class B>
struct Choice<false, A, B> {
    using Type = B;
};

/// The type in which integer arithmetic on T wraps instead of overflowing.
template <class T>
using Wrapping = typename Choice<sizeof(T) == 8, u64, u32>::Type;

template <class To, class From>
KILN_INLINE To bitCast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
#ifdef __CUDACC__
    memcpy(&to, &from, sizeof to);
#else
    __builtin_memcpy(&to, &from, sizeof to);
#endif
    return to;
}

template <class T>
KILN_INLINE T highest() {
    if constexpr (isFloat<T>) {
        return static_cast<T>(bitCast<f32>(0x7f800000U));
    } else {
        return static_cast<T>(~0ULL >> (64 - 8 * sizeof(T) + (isSigned<T> ? 1 : 0)));
    }
}

template <class T>
KILN_INLINE T lowest() {
    if constexpr (isFloat<T>) {
        return -highest<T>();
    } else {
        return static_cast<T>(~highest<T>());
    }
}

/// How the bits of a narrow format lie in those of an f32.
template <class T>
struct InF32 {
    static constexpr unsigned fractionShift = 23 - T::fraction;
    static constexpr unsigned signShift = 32 - 8 * sizeof(T);
    static constexpr u32 extraBias = (127 - T::bias) << 23U;
    static constexpr u32 infinity = 0x7f800000U;
    static constexpr u32 leastNormal = extraBias + (1U << 23U);
    /// The f32 whose last place is worth T's least subnormal.
    static constexpr u32 anchor = leastNormal + (fractionShift << 23U);
};

template <class T>
KILN_INLINE f32 widened(T number) {
#ifdef __CUDA_ARCH__
    if constexpr (isSame<T, f16>) return hardware::widenHalf(number.bits);
#endif
    using In = InF32<T>;
    if constexpr (In::extraBias == 0) return bitCast<f32>(u32{number.bits} << In::signShift);
    const u32 magnitude = number.bits & (T::sign - 1);
    const u32 subnormal = bitCast<u32>(bitCast<f32>(In::anchor + magnitude) - bitCast<f32>(In::anchor));
    const bool isFinite = T::hasInfinity ? magnitude < T::top : magnitude <= T::top;
    const u32 shifted = magnitude << In::fractionShift;
    const u32 normal = isFinite ? shifted + In::extraBias : shifted | In::infinity;
    return bitCast<f32>((magnitude >> T::fraction == 0 ? subnormal : normal) | (number.bits & T::sign)
                                                                                   << In::signShift);
}

/// Rounds to nearest, ties to even. What is too large becomes infinite, or the largest number if T has no
/// infinity.
template <class T>
KILN_INLINE T narrowed(f32 value) {
#ifdef __CUDA_ARCH__
    if constexpr (isSame<T, f16>) return {hardware::narrowToHalf(value)};
#endif
    using In = InF32<T>;
    const u32 bits = bitCast<u32>(value);
    const u32 magnitude = bits & 0x7fffffffU;
    const u32 halfOrLess = (1U << (In::fractionShift - 1)) - 1 + (magnitude >> In::fractionShift & 1U);
    u32 rounded = (magnitude - In::extraBias + halfOrLess) >> In::fractionShift;
    if constexpr (In::extraBias != 0) {
        // The sum leaves a subnormal's bits, rounded by the hardware, at the end of the fraction.
        const u32 subnormal = bitCast<u32>(bitCast<f32>(magnitude) + bitCast<f32>(In::anchor)) - In::anchor;
        rounded = magnitude < In::leastNormal ? subnormal : rounded < T::top ? rounded : T::top;
    }
    constexpr u32 quietNan = T::hasInfinity ? T::top | 1U << (T::fraction - 1) : T::top + 1;
    const u32 sign = bits >> In::signShift & T::sign;
    return {static_cast<typename T::Bits>((magnitude > In::infinity ? quietNan : rounded) | sign)};
}

/// Rounds to odd, so that narrowing the result equals narrowing `value` in one step.
template <class From>
KILN_INLINE f32 roundedToOdd(From value) {
    if constexpr (isSame<From, f64>) {
        const f32 nearest = static_cast<f32>(value);
        const u32 towardZero =
            bitCast<u32>(nearest) - (fabs(static_cast<f64>(nearest)) > fabs(value) ? 1U : 0U);
        return bitCast<f32>(towardZero | (static_cast<f64>(nearest) != value ? 1U : 0U));
    } else if constexpr (sizeof(From) == 8) {
        constexpr From lost = 0x7ff;  // by f64
        const From odd = (value & ~lost) | ((value & lost) != 0 ? lost + 1 : 0);
        return roundedToOdd(static_cast<f64>(fabs(static_cast<f64>(value)) < 0x1p53 ? value : odd));
    } else {
        return roundedToOdd(static_cast<f64>(value));
    }
}

/// What a GPU's conversion does, and C++ leaves undefined: clamps to the range, and NaN gives 0.
template <class To, class From>
KILN_INLINE To saturate(From value) {
    const auto low = static_cast<From>(lowest<To>());
    const auto high = static_cast<From>(highest<To>());
    const To inside = static_cast<To>(value > low && value < high ? value : 0);
    return value >= high ? highest<To>() : value <= low ? lowest<To>() : inside;
}

template <class To, class From>
KILN_INLINE To convert(From value) {
    if constexpr (isNarrow<From> && !isSame<To, From>) {
        return convert<To>(widened(value));
    } else if constexpr (isSame<To, b8> && isComplex<From>) {
        return static_cast<b8>(value.re != 0 || value.im != 0);
    } else if constexpr (isSame<To, b8>) {
        return static_cast<b8>(value != 0);
    } else if constexpr (isSame<To, From>) {
        return value;
    } else if constexpr (isComplex<To> && isComplex<From>) {
        return {static_cast<decltype(To::re)>(value.re), static_cast<decltype(To::re)>(value.im)};
    } else if constexpr (isComplex<To>) {
        return {static_cast<decltype(To::re)>(value), 0};
    } else if constexpr (isComplex<From>) {  // As in ArrayFire, an integer takes the magnitude.
        return convert<To>(isInteger<To> ? hypot(value.re, value.im) : value.re);
    } else if constexpr (isNarrow<To>) {
        // Only bf16 reaches the integers that f32 would round.
        if constexpr (isSame<From, f64> || (isSame<To, bf16> && isInteger<From> && sizeof(From) >= 4))
            return narrowed<To>(roundedToOdd(value));
        return narrowed<To>(static_cast<f32>(value));
    } else if constexpr (isFloat<From> && isInteger<To>) {
        return static_cast<To>(saturate<typename Choice<sizeof(To) < 4, s32, To>::Type>(value));
    } else {
        return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): s8 is a number
    }
}

}  // namespace kiln::scalar
