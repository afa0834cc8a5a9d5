// The reductions of the interface as one table, and data on which their results are exact.
#pragma once

#include <cstdint>

#include "support/support.hpp"

namespace kiln::test {

using model::allReductions;
using model::Reduction;

af::array reduce(Reduction reduction, const af::array& in, int axis);
af::array reduceAll(Reduction reduction, const af::array& in);
Number reduceToScalar(Reduction reduction, const af::array& in);

struct Groups {
    af::array keys;
    af::array values;
};

Groups reduceByKey(Reduction reduction, const af::array& keys, const af::array& values, int axis);

/// Reducing about `length` of these values gives the same bits in any order, and a result that varies.
Host exactData(Reduction reduction, af::dtype type, const af::dim4& dims, dim_t length,
               std::uint64_t seed = 1);

/// More than 1024 tiles of 8192 elements, so that the tiles' own results need more than one pass.
inline constexpr dim_t hugeLength = 1024 * 8192 + 12345;

}  // namespace kiln::test
