// The filters' definitions, as plain loops on the host.
#pragma once

#include <algorithm>
#include <cmath>

#include "support/host.hpp"

namespace kiln::test::model {

/// The greatest, or the least, number under the mask's elements above 0.
inline Host extremes(const Host& in, const Host& mask, bool isGreatest) {
    const long double highest = isFloating(in.type()) ? INFINITY : in.type() == b8 ? 1 : highestOf(in.type());
    const long double lowest = isFloating(in.type()) ? -INFINITY : in.type() == b8 ? 0 : lowestOf(in.type());
    return Host::generate(in.type(), in.dims(), [&](dim_t i) {
        long double best = isGreatest ? lowest : highest;
        for (dim_t k = 0; k < mask.elements(); ++k) {
            Coordinates at = in.coordinatesOf(i);
            const Coordinates place = mask.coordinatesOf(k);
            bool counts = mask[k].real() > 0;
            for (int axis = 0; axis < 3; ++axis) {
                at[axis] += place[axis] - mask.dims()[axis] / 2;
                counts = counts && at[axis] >= 0 && at[axis] < in.dims()[axis];
            }
            if (!counts) continue;
            const long double value = in[in.indexOf(at)].real();
            best = isGreatest ? std::fmax(best, value) : std::fmin(best, value);
        }
        return best;
    });
}

/// Reflects about the first and the last element, as often as it takes.
inline dim_t mirrored(dim_t place, dim_t extent) {
    if (extent == 1) return 0;
    const dim_t period = 2 * (extent - 1), phase = std::abs(place) % period;
    return std::min(phase, period - phase);
}

/// Sobel's derivative along axis 0 or 1.
inline Host sobel(af::dtype type, const Host& in, int axis) {
    const dim_t rows = in.dims()[0], columns = in.dims()[1];
    return Host::generate(type, in.dims(), [&](dim_t i) {
        const auto [x, y, z, w] = in.coordinatesOf(i);
        long double sum = 0;
        for (int k = 0; k < 9; ++k) {
            const std::array step{k % 3 - 1, k / 3 - 1};
            const int weight = step[axis] * (2 - std::abs(step[1 - axis]));
            sum += weight * in(mirrored(x + step[0], rows), mirrored(y + step[1], columns), z, w).real();
        }
        return sum;
    });
}

}  // namespace kiln::test::model
