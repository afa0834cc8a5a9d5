// Scans and reductions by users' operators: see kiln/operators.h. They run at the call.
#pragma once

#include <functional>
#include <vector>

#include "ops/common.hpp"

namespace kiln::ops {

using Tuple = std::vector<Array>;
using UserOperator = std::function<Tuple(const Tuple& left, const Tuple& right)>;

Tuple scanWith(const UserOperator& combine, Tuple in, Index axis);
Tuple reduceWith(const UserOperator& combine, Tuple in, Index axis);

struct TupleGroups {
    Array keys;
    Tuple values;
};
/// Waits for the number of groups.
TupleGroups reduceByKeyWith(const UserOperator& combine, Array keys, Tuple values, Index axis);

}  // namespace kiln::ops
