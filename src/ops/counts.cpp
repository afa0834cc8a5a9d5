#include "ops/counts.hpp"

#include "ops/arith.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {

bool isCount(Reduction reduction, Type type) {
    return reduction == Reduction::count || (reduction == Reduction::sum && type == Type::b8);
}

bool needsWideCounts(Reduction reduction, Type type, Index length) {
    return isCount(reduction, type) && length > scalar::highest<scalar::u32>();
}

Array wideFlags(const Array& in) { return cast(isNonzero(in), Type::u64); }

Array narrowedCounts(const Array& counts) {
    counts.evaluate();
    if (!counts.isEmpty()) checkCountFits(reduceToScalar(Reduction::max, counts), Type::u32);
    return cast(counts, Type::u32);
}

void checkCountFits(const Scalar& count, Type type) {
    const auto exact = count.as<scalar::u64>();
    const Type integer = type == Type::b8 ? Type::s8 : type;  // a char
    if (isFloating(type) || count.as(integer).as<scalar::u64>() == exact) return;
    fail(Status::size, "the count is ", exact, ", which a result of type ", type, " cannot hold");
}

}  // namespace kiln::ops
