// Order on the host, for the tests of sorts and of what is built on them.
#pragma once

#include <cmath>

#include "support/support.hpp"

namespace kiln::test {

inline constexpr std::array orderedTypes{b8, s8, u8, s16, u16, s32, u32, s64, u64, f16, f32, f64};

/// NaN is the largest value, and -0 equals +0.
inline bool isBelow(long double a, long double b) { return a < b || (!std::isnan(a) && std::isnan(b)); }

/// Any bits at all, so the whole range, and NaNs of both signs among the floats.
Host randomBits(af::dtype type, const af::dim4& dims, std::uint64_t seed);
/// A few small values, many times each. Among floats, also infinities, NaNs and zeros of both signs.
Host randomTies(af::dtype type, const af::dim4& dims, std::uint64_t seed);

/// Of a stable sort that puts NaN last.
Host sortedPositions(const Host& in, int axis, bool ascending);
/// Has the shape of `positions`.
Host takeAlong(const Host& in, int axis, const Host& positions);

}  // namespace kiln::test
