// The functions that the op table has only for real numbers, continued to complex ones.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// A formula from c64 to c64. It gives the principal value, and the sign of zero picks the side of a cut.
using ComplexFormula = Array (*)(const Array&);

/// Null for an op that has no continuation, such as `floor`.
ComplexFormula continuationOf(Op op);

}  // namespace kiln::ops
