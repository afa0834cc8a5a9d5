#include "ops/scan.hpp"

#include "core/graph.hpp"
#include "core/sinks.hpp"
#include "ops/arith.hpp"
#include "ops/counts.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;

/// An exclusive scan is the inclusive one of these: the values a step later, and the identity at each start.
Array delayed(const Recipe& recipe, int axis, const std::optional<Array>& startsRun) {
    const Array& values = recipe.values;
    const Array startsLine = unary(Op::isZero, coordinates(*values.device(), values.dims(), axis));
    return select(startsRun ? binary(Op::bitOr, startsLine, *startsRun) : startsLine,
                  constantLike(values, recipe.identity()), previous(values, axis));
}

Array scanRuns(Reduction reduction, const Array& in, int axis, Inclusive inclusive,
               const std::optional<Array>& startsRun) {
    if (needsWideCounts(reduction, in.type(), in.dims()[axis]))
        return narrowedCounts(scanRuns(reduction, wideFlags(in), axis, inclusive, startsRun));
    const Recipe recipe = recipeFor(reduction, widen(in));
    const Array values = inclusive == Inclusive::yes ? recipe.values : delayed(recipe, axis, startsRun);
    return core::scan(recipe.combiner, values, axis, startsRun);
}

void checkKeys(const Array& keys, const Array& in) {
    if (keys.dims() != in.dims())
        fail(Status::argument, "shapes differ: key is ", keys.dims(), ", in is ", in.dims());
    if (isFloating(keys.type()) || sizeOf(keys.type()) < sizeof(scalar::s32))
        fail(Status::type, "key is ", keys.type(), ", but must be s32, u32, s64 or u64");
}

}  // namespace

Array scan(Reduction reduction, const Array& in, Index axis, Inclusive inclusive) {
    const int along = checkAxis(axis);
    return in.isEmpty() ? widen(in) : scanRuns(reduction, in, along, inclusive, std::nullopt);
}

Array scanByKey(Reduction reduction, Array keys, Array in, Index axis, Inclusive inclusive) {
    const int along = checkAxis(axis);
    if (keys.isEmpty() && in.isEmpty()) return widen(in);
    checkKeys(keys, in);
    colocate({&keys, &in});
    return scanRuns(reduction, in, along, inclusive, differsFromPrevious(keys, along));
}

Array previous(const Array& in, int axis) {
    const Array coordinate = coordinates(*in.device(), in.dims(), axis);
    const Array one = filledLike(coordinate, 1);
    return takeAlong(in, axis, binary(Op::sub, binary(Op::max, coordinate, one), one));
}

Array differsFromPrevious(const Array& in, int axis) { return binary(Op::notEqual, in, previous(in, axis)); }

Array where(const Array& in) {
    if (in.isEmpty()) return Array::empty(Type::u32);
    checkPositionsFit(in.elements(), "in");
    return core::compact(in.type() == Type::b8 ? in : isNonzero(in),
                         graph::positions(*in.device(), in.dims()));
}

}  // namespace kiln::ops
