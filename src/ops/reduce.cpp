#include "ops/reduce.hpp"

#include <limits>

#include "core/graph.hpp"
#include "ops/arith.hpp"
#include "ops/counts.hpp"
#include "ops/create.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;
using core::Combiner;

Array emptyResult(Type type, const Dims& dims, AxisSet axes) {
    Dims reduced = dims;
    for (int axis = 0; axis < maxDims; ++axis) {
        if (axes[axis]) reduced[axis] = std::min<Index>(dims[axis], 1);
    }
    return Array::empty(type, reduced);
}

void checkHasExtremes(const Array& in) { checkNotEmpty(in, "in", "least or greatest element"); }

Scalar resultForNothing(Reduction reduction, const Array& in) {
    if (reduction == Reduction::min || reduction == Reduction::max) checkHasExtremes(in);
    const bool isOne = reduction == Reduction::product || reduction == Reduction::allTrue;
    return Scalar(isOne ? 1 : 0).as(recipeFor(reduction, in).result);
}

Extremum locate(const Recipe& recipe, AxisSet axes) {
    const Dims& dims = recipe.values.dims();
    if (recipe.values.isEmpty())
        return {emptyResult(recipe.result, dims, axes), emptyResult(Type::u32, dims, axes)};
    checkPositionsFit(pointsAlong(dims, axes), "in");
    const Combiner combiner = recipe.combiner == Combiner::Min ? Combiner::ArgMin : Combiner::ArgMax;
    const auto [value, position] = graph::locate(combiner, recipe.values, axes);
    return {cast(value, recipe.result), position};
}

void checkLengths(const Array& lengths, const Array& in, int axis) {
    if (lengths.dims() != in.dims().with(axis, 1)) {
        fail(Status::argument, "ragged_len is ", lengths.dims(), ", but must be ", in.dims().with(axis, 1),
             ": a length for each line along axis ", axis, " of in, which is ", in.dims());
    }
    if (lengths.type() != Type::u32)
        fail(Status::type, "ragged_len is ", lengths.type(), ", but must be u32");
}

}  // namespace

Index pointsAlong(const Dims& dims, AxisSet axes) {
    Index points = 1;
    for (int axis = 0; axis < maxDims; ++axis) points *= axes[axis] ? dims[axis] : 1;
    return points;
}

Array reduceOver(Reduction reduction, const Array& in, AxisSet axes, NanValue nanValue) {
    if (needsWideCounts(reduction, in.type(), pointsAlong(in.dims(), axes)))
        return narrowedCounts(reduceOver(Reduction::sum, wideFlags(in), axes));
    const Recipe recipe = recipeFor(reduction, in, nanValue);
    if (in.isEmpty()) return emptyResult(recipe.result, in.dims(), axes);
    return cast(graph::reduce(recipe.combiner, recipe.values, axes), recipe.result);
}

Array reduce(Reduction reduction, const Array& in, Index axis, NanValue nanValue) {
    return reduceOver(reduction, in, only(axis), nanValue);
}

Array reduceAll(Reduction reduction, const Array& in, NanValue nanValue) {
    if (in.isEmpty()) return constant(resultForNothing(reduction, in), Dims(1));
    return reduceOver(reduction, in, allAxes, nanValue);
}

Scalar reduceToScalar(Reduction reduction, const Array& in, NanValue nanValue) {
    if (needsWideCounts(reduction, in.type(), in.elements()))
        return reduceToScalar(Reduction::sum, wideFlags(in));
    return in.isEmpty() ? resultForNothing(reduction, in) : firstElement(reduceAll(reduction, in, nanValue));
}

bool holdsAny(const Array& in) {
    return (in.elements() == 1 ? firstElement(in) : reduceToScalar(Reduction::anyTrue, in))
               .as<scalar::b8>() != 0;
}

Extremum findExtremum(Reduction reduction, const Array& in, Index axis) {
    const AxisSet axes = only(axis);
    return locate(recipeFor(reduction, in), axes);
}

Extremum findExtremumOfAll(Reduction reduction, const Array& in) {
    checkHasExtremes(in);
    return locate(recipeFor(reduction, in), allAxes);
}

Extremum findRaggedMax(Array in, Array lengths, Index axis) {
    const int along = checkAxis(axis);
    if (in.isEmpty()) return findExtremum(Reduction::max, in, along);
    checkLengths(lengths, in, along);
    const Array position = coordinates(*colocate({&in, &lengths}), in.dims(), along);

    Recipe recipe = recipeFor(Reduction::max, in);
    // The padding must never win. The lowest integer loses its ties by coming later, but an infinity would
    // beat a line of NaN.
    const Scalar padding = isFloating(in.type())
                               ? Scalar(std::numeric_limits<float>::quiet_NaN()).as(recipe.values.type())
                               : recipe.identity();
    recipe.values = select(binary(Op::less, position, lengths), recipe.values, constantLike(in, padding));
    return locate(recipe, only(along));
}

}  // namespace kiln::ops
