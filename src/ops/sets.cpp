#include "ops/sets.hpp"

#include <array>
#include <utility>

#include "core/sinks.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"
#include "ops/search.hpp"
#include "ops/sort.hpp"

namespace kiln::ops {
namespace {

Array areSame(const Array& a, const Array& b) {
    Array areEqual = binary(Op::equal, a, b);
    if (!isFloating(a.type())) return areEqual;
    return binary(Op::bitOr, areEqual, binary(Op::bitAnd, unary(Op::isNan, a), unary(Op::isNan, b)));
}

Array columnOf(const Array& in, const char* argument) {
    checkOrdered(in, argument);
    checkVector(in, argument);
    return flat(in);
}

/// An empty operand may have any type.
std::array<Array, 2> columnsOf(const Array& first, const Array& second) {
    if (first.type() != second.type() && !first.isEmpty() && !second.isEmpty())
        fail(Status::argument, "types differ: first is ", first.type(), ", second is ", second.type());
    return {columnOf(first, "first"), columnOf(second, "second")};
}

}  // namespace

Array runStarts(const Array& column) {
    column.evaluate();
    const Array isFirst = unary(Op::isZero, coordinates(*column.device(), column.dims(), 0));
    return binary(Op::bitOr, isFirst, unary(Op::isZero, areSame(column, shift(column, {1, 0, 0, 0}))));
}

Array setUnique(const Array& in, bool isSorted) {
    Array column = columnOf(in, "in");
    if (column.elements() <= 1) return column;
    if (!isSorted) column = sort(column, 0);
    return core::compact(runStarts(column), column);
}

Array setUnion(const Array& first, const Array& second) {
    return setUnique(join(0, columnsOf(first, second)), false);
}

Array setIntersect(const Array& first, const Array& second, bool areSets) {
    auto [smaller, larger] = columnsOf(first, second);
    if (larger.elements() < smaller.elements()) std::swap(smaller, larger);
    if (smaller.isEmpty()) return smaller;
    colocate({&smaller, &larger});
    checkPositionsFit(larger.elements(), "the larger set");
    if (!areSets) {
        smaller = setUnique(smaller, false);
        larger = sort(larger, 0);
    }
    const Array points = searchSorted(larger, smaller);
    const Array last = filledLike(points, larger.elements() - 1);
    return core::compact(areSame(smaller, takeAlong(larger, 0, binary(Op::min, points, last))), smaller);
}

}  // namespace kiln::ops
