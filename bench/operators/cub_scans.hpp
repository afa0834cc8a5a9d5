// CUB's scans with the cases' operators. They only queue their work, on Kiln's stream.
#pragma once

#include "measure.hpp"

namespace kiln::bench {

/// Of f32 or f64, the running value of the largest magnitude. Of unsigned integers, the latest that is not 0.
Call singleScan(const af::array& in, const af::array& out);

enum class PairOperator { recurrence, argmax, wideSum };

/// With each member in an array of its own, as Kiln has them.
Call zippedScan(PairOperator which, const Results& in, const Results& out);
/// With the members side by side, as CUB likes them: each array has two rows.
Call packedScan(PairOperator which, const af::array& in, const af::array& out);

}  // namespace kiln::bench
