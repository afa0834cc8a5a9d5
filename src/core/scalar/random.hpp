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

struct Philox {
    static constexpr int rounds = 10;
    static constexpr u32 multiplier0 = 0xD2511F53;
    static constexpr u32 multiplier1 = 0xCD9E8D57;
    static constexpr u32 keyStep0 = 0x9E3779B9;
    static constexpr u32 keyStep1 = 0xBB67AE85;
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
    for (int step = 0; step < Philox::rounds; ++step) {
        const u64 first = u64{Philox::multiplier0} * x.values[0];
        const u64 second = u64{Philox::multiplier1} * x.values[2];
        x.values[0] = static_cast<u32>(second >> 32U) ^ x.values[1] ^ key0;
        x.values[1] = static_cast<u32>(second);
        x.values[2] = static_cast<u32>(first >> 32U) ^ x.values[3] ^ key1;
        x.values[3] = static_cast<u32>(first);
        key0 += Philox::keyStep0;
        key1 += Philox::keyStep1;
    }
    return x;
}

/// Threefry2x32, from the same paper. The low half of each number is its first word.
template <int rounds>
KILN_INLINE u64 threefry2x32(u64 key, u64 counter) {
    constexpr unsigned rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    const auto key0 = static_cast<u32>(key);
    const auto key1 = static_cast<u32>(key >> 32U);
    const u32 keys[] = {key0, key1, 0x1BD11BDAU ^ key0 ^ key1};
    u32 x = static_cast<u32>(counter) + key0;
    u32 y = static_cast<u32>(counter >> 32U) + key1;
#ifdef __CUDA_ARCH__
#pragma unroll
#elif !defined(__CUDACC__)
#pragma GCC unroll 32
#endif
    for (int step = 0; step < rounds; ++step) {
        x += y;
        y = (y << rotations[step % 8] | y >> (32 - rotations[step % 8])) ^ x;
        if (step % 4 != 3) continue;
        const int injection = step / 4 + 1;
        x += keys[injection % 3];
        y += keys[(injection + 1) % 3] + injection;
    }
    return x | static_cast<u64>(y) << 32U;
}

/// Two neighbouring counters of Threefry2x32-16 make a block.
KILN_INLINE Draws<u32> threefry(u64 seed, u64 block) {
    const u64 first = threefry2x32<16>(seed, 2 * block);
    const u64 second = threefry2x32<16>(seed, 2 * block + 1);
    // Through a bitCast, GCC would not vectorise a loop over blocks.
    return {{static_cast<u32>(first), static_cast<u32>(first >> 32U), static_cast<u32>(second),
             static_cast<u32>(second >> 32U)}};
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
    } else if constexpr (isNarrow<T>) {
        constexpr unsigned digits = T::fraction + 1;
        const auto whole = uniformFrom<typename T::Bits>(bits, lane) >> (8 * sizeof(T) - digits);
        return narrowed<T>(static_cast<f32>(whole) * (1.0F / (1U << digits)));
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
KILN_INLINE Draws<T> uniform(const Draws<u32>& bits) {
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
KILN_INLINE Draws<T> normal(const Draws<u32>& bits) {
    if constexpr (isComplex<T>) {
        return bitCast<Draws<T>>(normal<decltype(T::re)>(bits));
    } else {
        Draws<T> draws = uniform<T>(bits);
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
