#pragma once

#include <cmath>

#include "support/host.hpp"

namespace kiln::test {

/// The fit of (x + 6)^8. The powers of -9 to -3 in quarters are exact, and as nearly dependent as those of
/// NIST's Filip problem.
struct HardPolynomial {
    static long double point(dim_t i) { return static_cast<long double>(i % 25) / 4 - 9; }

    Host a = Host::generate(f64, {25, 9}, [](dim_t i) { return std::pow(point(i), i / 25); });
    Host b = Host::generate(f64, 25, [](dim_t i) { return std::pow(point(i) + 6, 8); });
    Host exact = Host::column(f64, {1679616, 2239488, 1306368, 435456, 90720, 12096, 1008, 48, 1});
};

}  // namespace kiln::test
