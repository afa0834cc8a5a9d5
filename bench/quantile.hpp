#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace kiln::bench {

inline double quantile(std::vector<double> values, double fraction) {
    std::sort(values.begin(), values.end());
    const double rank = fraction * static_cast<double>(values.size() - 1);
    const double below = std::floor(rank);
    return std::lerp(values[below], values[std::ceil(rank)], rank - below);
}

inline double median(const std::vector<double>& values) { return quantile(values, 0.5); }

}  // namespace kiln::bench
