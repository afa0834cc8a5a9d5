// Reductions over runs of equal keys.
#pragma once

#include "ops/recipe.hpp"

namespace kiln::ops {

struct Groups {
    Array keys;
    Array values;
};

/// A group is a run of equal neighbours in `keys`, which serves every line of `values` along `axis`. Waits
/// for the number of groups.
Groups reduceByKey(Reduction reduction, Array keys, Array values, Index axis, NanValue nanValue = {});

}  // namespace kiln::ops
