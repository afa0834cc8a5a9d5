// Reductions and scans.
#pragma once

#include <optional>

#include "ops/common.hpp"

namespace kiln::ops {

enum class Reduction { sum, product, min, max, count, allTrue, anyTrue };

/// What replaces NaN before reducing, if anything.
using NanValue = std::optional<double>;

Array reduce(Reduction reduction, const Array& in, Index axis, NanValue nanValue = {});
/// One element. For an empty `in` that is the identity, but min and max throw Status::argument.
Array reduceAll(Reduction reduction, const Array& in, NanValue nanValue = {});
/// As `reduceAll`, on the host. A count is u64 here, so that it cannot wrap.
Scalar reduceToScalar(Reduction reduction, const Array& in, NanValue nanValue = {});

struct Extremum {
    Array value;
    Array position;  // u32
};

/// `reduction` is min or max. On ties, min gives the last position and max the first.
Extremum findExtremum(Reduction reduction, const Array& in, Index axis);
Extremum findExtremumOfAll(Reduction reduction, const Array& in);

Array mean(const Array& in, Index axis);
Array meanOfAll(const Array& in);

struct Groups {
    Array keys;
    Array values;
};

/// A group is a run of equal neighbours in `keys`, which serves every line of `values` along `axis`.
Groups reduceByKey(Reduction reduction, Array keys, Array values, Index axis, NanValue nanValue = {});

Array accumulate(const Array& in, Index axis);

}  // namespace kiln::ops
