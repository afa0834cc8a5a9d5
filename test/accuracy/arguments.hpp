// Arguments at which a maths function is most likely to be wrong.
#pragma once

#include <cstdint>

#include "support/host.hpp"

namespace kiln::test {

/// A function of one argument takes the first.
struct Arguments {
    Host first;
    Host second;
};

/// Every pair of special values, and then a mixture of all exponents, everyday sizes, and the neighbourhoods
/// of zeros, poles and the edges of overflow. A complex number is made of such a pair.
Arguments drawArguments(af::dtype type, dim_t count, std::uint64_t seed);

}  // namespace kiln::test
