// The element types and the conversions between them. The headers of this folder are read by the host
// compiler, nvcc and NVRTC, and NVRTC has no standard library.
#pragma once

#ifndef __CUDACC_RTC__
#include <math.h>  // NOLINT(modernize-deprecated-headers): declares the overloads globally, as CUDA does
#endif

#ifdef __CUDACC__
#define KILN_INLINE __host__ __device__ __forceinline__
#define KILN_OUTLINE __host__ __device__ __noinline__ inline
#else
#define KILN_INLINE inline __attribute__((always_inline))
#define KILN_OUTLINE inline __attribute__((noinline))
#endif

namespace kiln::scalar {

/// Storage only: the core computes f16 in f32.
struct Half {
    unsigned short bits;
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
using f16 = Half;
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
inline constexpr bool isInteger = !isComplex<T> && !isFloat<T> && !isSame<T, f16>;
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

KILN_INLINE f32 fromHalf(Half half) {
#ifdef __CUDA_ARCH__
    f32 value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half.bits));
    return value;
#else
    const u32 magnitude = half.bits & 0x7fffU;
    const u32 subnormal = bitCast<u32>(static_cast<f32>(static_cast<s32>(magnitude)) * 0x1p-24F);
    const u32 normal = (magnitude << 13U) + (magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U);
    return bitCast<f32>((magnitude < 0x400U ? subnormal : normal) | ((half.bits & 0x8000U) << 16U));
#endif
}

/// Rounds to nearest, ties to even.
KILN_INLINE Half toHalf(f32 value) {
#ifdef __CUDA_ARCH__
    Half half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(value));
    return half;
#else
    const u32 bits = bitCast<u32>(value);
    const u32 magnitude = bits & 0x7fffffffU;
    // Adding one half leaves a subnormal's ten bits, rounded by the hardware, at the end of the fraction.
    const u32 subnormal = bitCast<u32>(bitCast<f32>(magnitude) + 0.5F) - 0x3f000000U;
    const u32 normal = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13U) & 1U)) >> 13U;
    const u32 finite = magnitude < 0x38800000U ? subnormal : normal;
    const u32 special = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    return {static_cast<u16>((magnitude < 0x47800000U ? finite : special) | ((bits >> 16U) & 0x8000U))};
#endif
}

/// The step to f32 rounds to odd, so that the two roundings equal one.
KILN_INLINE Half toHalf(f64 value) {
    const f32 nearest = static_cast<f32>(value);
    const u32 towardZero = bitCast<u32>(nearest) - (fabs(static_cast<f64>(nearest)) > fabs(value) ? 1U : 0U);
    return toHalf(bitCast<f32>(towardZero | (static_cast<f64>(nearest) != value ? 1U : 0U)));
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
    if constexpr (isSame<From, f16> && !isSame<To, f16>) {
        return convert<To>(fromHalf(value));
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
    } else if constexpr (isSame<To, f16>) {
        return toHalf(static_cast<typename Choice<isSame<From, f64>, f64, f32>::Type>(value));
    } else if constexpr (isFloat<From> && isInteger<To>) {
        return static_cast<To>(saturate<typename Choice<sizeof(To) < 4, s32, To>::Type>(value));
    } else {
        return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): s8 is a number
    }
}

}  // namespace kiln::scalar
