// Counter-based random numbers. Element i of a draw comes from block `counter + i / perBlock` of the seed's
// stream, so it can be computed anywhere, in any order, and again.
#pragma once

#include "core/scalar/functions.hpp"

namespace kiln::scalar {

/// The elements that one 128-bit block of the generator gives.
template <class T>
struct Draws {
    static constexpr int count = 16 / sizeof(T);
    T values[count];
};

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), with the upper half of its counter zero.
KILN_INLINE Draws<u32> philox(u64 seed, u64 block) {
    Draws<u32> x{{static_cast<u32>(block), static_cast<u32>(block >> 32U), 0, 0}};
    auto key0 = static_cast<u32>(seed);
    auto key1 = static_cast<u32>(seed >> 32U);
#ifdef __CUDA_ARCH__
#pragma unroll
#elif !defined(__CUDACC__)
#pragma GCC unroll 10
#endif
    for (int step = 0; step < 10; ++step) {
        const u64 first = 0xD2511F53ULL * x.values[0];
        const u64 second = 0xCD9E8D57ULL * x.values[2];
        x.values[0] = static_cast<u32>(second >> 32U) ^ x.values[1] ^ key0;
        x.values[1] = static_cast<u32>(second);
        x.values[2] = static_cast<u32>(first >> 32U) ^ x.values[3] ^ key1;
        x.values[3] = static_cast<u32>(first);
        key0 += 0x9E3779B9U;
        key1 += 0xBB67AE85U;
    }
    return x;
}

/// Integers over their whole range; floating-point numbers and parts in [0, 1).
template <class T>
KILN_INLINE T uniformFrom(const Draws<u32>& bits, int lane) {
    if constexpr (isComplex<T>) {
        using Part = decltype(T::re);
        return {uniformFrom<Part>(bits, 2 * lane), uniformFrom<Part>(bits, 2 * lane + 1)};
    } else if constexpr (isSame<T, f64>) {
        return static_cast<f64>(static_cast<s64>(uniformFrom<u64>(bits, lane) >> 11U)) * 0x1p-53;
    } else if constexpr (isSame<T, f32>) {
        return static_cast<f32>(static_cast<s32>(bits.values[lane] >> 8U)) * 0x1p-24F;
    } else if constexpr (isSame<T, f16>) {
        return toHalf(static_cast<f32>(uniformFrom<u16>(bits, lane) >> 5U) * 0x1p-11F);
    } else if constexpr (isSame<T, b8>) {
        return static_cast<b8>(uniformFrom<u8>(bits, lane) & 1U);
    } else if constexpr (sizeof(T) == 8) {
        return static_cast<T>(bits.values[2 * lane] | static_cast<u64>(bits.values[2 * lane + 1]) << 32U);
    } else {
        constexpr int perWord = 4 / sizeof(T);
        return static_cast<T>(bits.values[lane / perWord] >> (8 * sizeof(T) * (lane % perWord)));
    }
}

template <class T>
KILN_INLINE Draws<T> uniform(u64 seed, u64 block) {
    const Draws<u32> bits = philox(seed, block);
    Draws<T> draws;
    for (int lane = 0; lane < Draws<T>::count; ++lane) draws.values[lane] = uniformFrom<T>(bits, lane);
    return draws;
}

/// Box and Muller's transform of two uniform numbers into two normal ones, in its two halves.
template <class T>
KILN_INLINE T normalRadius(T uniformValue) {
    return sqrt(-2 * log(1 - uniformValue));
}

template <class T>
KILN_INLINE T normalAngle(T uniformValue) {
    return static_cast<T>(6.283185307179586476925) * (uniformValue - static_cast<T>(0.5));
}

/// For f32, f64, c32 and c64. Each part of a complex number has variance 1.
template <class T>
KILN_INLINE Draws<T> normal(u64 seed, u64 block) {
    if constexpr (isComplex<T>) {
        return bitCast<Draws<T>>(normal<decltype(T::re)>(seed, block));
    } else {
        Draws<T> draws = uniform<T>(seed, block);
        for (int lane = 0; lane < Draws<T>::count; lane += 2) {
            const T radius = normalRadius(draws.values[lane]);
            const T angle = normalAngle(draws.values[lane + 1]);
            draws.values[lane] = radius * cos(angle);
            draws.values[lane + 1] = radius * sin(angle);
        }
        return draws;
    }
}

}  // namespace kiln::scalar
