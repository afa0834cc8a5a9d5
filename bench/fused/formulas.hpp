// What the CPU's and CUDA's baselines have in common.
#pragma once

#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "baselines.hpp"

#ifdef __CUDACC__
#define KILN_BENCH_FORMULA __device__ inline
#else
#define KILN_BENCH_FORMULA inline
#endif

namespace kiln::bench {

/// The extents for which a baseline is compiled.
template <int... extents>
struct Specialized {
    /// Calls `body` with `extent` as a constant.
    template <class Body>
    static void dispatch(int extent, Body body) {
        const bool found =
            ((extent == extents && (body(std::integral_constant<int, extents>{}), true)) || ...);
        if (!found) throw std::logic_error("no baseline is compiled for " + std::to_string(extent));
    }
};

using ColumnLengths = Specialized<8, 4096, 16384>;
using PointLengths = Specialized<3, 16, 64, 128>;

KILN_BENCH_FORMULA float normalCdf(float x) { return 0.5F + 0.5F * erff(x * static_cast<float>(M_SQRT1_2)); }

KILN_BENCH_FORMULA void priceOption(float& call, float& put, float spot, float strike, float years) {
    const float deviation = volatility * sqrtf(years);
    const float d1 = (logf(spot / strike) + interestRate * years) / deviation + 0.5F * deviation;
    const float discounted = strike * expf(-interestRate * years);
    call = spot * normalCdf(d1) - discounted * normalCdf(d1 - deviation);
    put = call - spot + discounted;
}

KILN_BENCH_FORMULA unsigned isInCircle(std::uint32_t xBits, std::uint32_t yBits) {
    const float x = static_cast<float>(static_cast<int>(xBits >> 8)) * 0x1p-24F;
    const float y = static_cast<float>(static_cast<int>(yBits >> 8)) * 0x1p-24F;
    return x * x + y * y < 1 ? 1 : 0;
}

/// Draws two points from one block of Philox4x32-10, which is Kiln's default generator too.
KILN_BENCH_FORMULA unsigned countPairInCircle(std::uint32_t seed, std::uint32_t pair) {
    std::uint32_t a = pair;
    std::uint32_t b = 0;
    std::uint32_t c = 0;
    std::uint32_t d = 0;
    for (std::uint32_t round = 0; round < 10; ++round) {
        const std::uint64_t first = std::uint64_t{0xD2511F53} * a;
        const std::uint64_t second = std::uint64_t{0xCD9E8D57} * c;
        a = static_cast<std::uint32_t>(second >> 32) ^ b ^ (seed + round * 0x9E3779B9U);
        b = static_cast<std::uint32_t>(second);
        c = static_cast<std::uint32_t>(first >> 32) ^ d ^ (round * 0xBB67AE85U);
        d = static_cast<std::uint32_t>(first);
    }
    return isInCircle(a, b) + isInCircle(c, d);
}

}  // namespace kiln::bench
