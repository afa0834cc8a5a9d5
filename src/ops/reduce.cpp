#include "ops/reduce.hpp"

#include "core/graph.hpp"
#include "core/sinks.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;
using core::AxisSet;
using core::Combiner;

constexpr AxisSet allAxes{0b1111};

AxisSet only(Index axis) { return AxisSet().set(checkAxis(axis)); }

/// A reduction as a kernel sees it: the values to combine, how, and the type to give the result.
struct Recipe {
    Array values;
    Combiner combiner;
    Type result;
};

Array replaceNan(const Array& in, NanValue nanValue) {
    if (!nanValue || !isFloating(in.type())) return in;
    return select(unary(Op::isNan, in), constantLike(in, Scalar(*nanValue).as(in.type())), in);
}

/// b8 counts as 0 or 1, whatever byte it holds.
Array widen(const Array& in, Type type) { return cast(in.type() == Type::b8 ? isNonzero(in) : in, type); }

Recipe recipeFor(Reduction reduction, const Array& in, NanValue nanValue = {}) {
    const auto arithmetic = [&](Combiner combiner) {
        const Type type = info(in.type()).sum;
        return Recipe{replaceNan(widen(in, type), nanValue), combiner, type};
    };
    const auto extreme = [&](Combiner combiner) {
        return Recipe{cast(in, in.type() == Type::f16 ? Type::f32 : in.type()), combiner, in.type()};
    };
    const auto logical = [&](Combiner combiner) { return Recipe{isNonzero(in), combiner, Type::b8}; };
    switch (reduction) {
        case Reduction::sum: return arithmetic(Combiner::Sum);
        case Reduction::product:
            return in.type() == Type::b8 ? logical(Combiner::Min) : arithmetic(Combiner::Product);
        case Reduction::min: return extreme(Combiner::Min);
        case Reduction::max: return extreme(Combiner::Max);
        case Reduction::count: return {cast(isNonzero(in), Type::u32), Combiner::Sum, Type::u32};
        case Reduction::allTrue: return logical(Combiner::Min);
        case Reduction::anyTrue: return logical(Combiner::Max);
    }
    fail(Status::internal, "unknown reduction");
}

/// An empty array stays empty: an axis of 0 is not reduced to 1.
Array emptyResult(Type type, const Dims& dims, AxisSet axes) {
    Dims reduced = dims;
    for (int axis = 0; axis < maxDims; ++axis) {
        if (axes[axis]) reduced[axis] = std::min<Index>(dims[axis], 1);
    }
    return Array::empty(type, reduced);
}

Array reduce(const Recipe& recipe, AxisSet axes) {
    if (recipe.values.isEmpty()) return emptyResult(recipe.result, recipe.values.dims(), axes);
    return cast(graph::reduce(recipe.combiner, recipe.values, axes), recipe.result);
}

void checkNotEmpty(const Array& in) {
    if (in.isEmpty()) fail(Status::argument, "in is empty, so it has no least or greatest element");
}

Scalar resultForNothing(Reduction reduction, const Array& in) {
    if (reduction == Reduction::min || reduction == Reduction::max) checkNotEmpty(in);
    const bool isOne = reduction == Reduction::product || reduction == Reduction::allTrue;
    return Scalar(isOne ? 1 : 0).as(recipeFor(reduction, in).result);
}

Index pointsAlong(const Dims& dims, AxisSet axes) {
    Index points = 1;
    for (int axis = 0; axis < maxDims; ++axis) points *= axes[axis] ? dims[axis] : 1;
    return points;
}

Extremum findExtremum(Reduction reduction, const Array& in, AxisSet axes) {
    if (in.isEmpty())
        return {emptyResult(in.type(), in.dims(), axes), emptyResult(Type::u32, in.dims(), axes)};
    if (pointsAlong(in.dims(), axes) > scalar::highest<scalar::u32>()) {
        fail(Status::size, "in is ", in.dims(),
             ", but positions are u32, so at most 2^32 - 1 elements can compete");
    }
    const Combiner combiner = reduction == Reduction::min ? Combiner::ArgMin : Combiner::ArgMax;
    const auto [value, position] = graph::locate(combiner, recipeFor(reduction, in).values, axes);
    return {cast(value, in.type()), position};
}

Array mean(const Array& in, AxisSet axes) {
    const bool isWide = sizeOf(in.type()) == sizeof(scalar::s64) && !isFloating(in.type());
    const Type result = isFloating(in.type()) ? in.type() : isWide ? Type::f64 : Type::f32;
    const Type working = promote(result, Type::f64);  // An f32 sum can overflow where the mean does not.
    const Array total = reduce({cast(in, working), Combiner::Sum, working}, axes);
    const Scalar count(scalar::s64{pointsAlong(in.dims(), axes)});
    return cast(binary(Op::div, total, constantLike(total, count.as(working))), result);
}

void checkKeys(const Array& keys, const Array& values, int axis) {
    if (keys.type() != Type::s32 && keys.type() != Type::u32) {
        fail(Status::type, "keys is ", keys.type(), ", but must be s32 or u32");
    }
    if (keys.elements() != values.dims()[axis] || std::ranges::max(keys.dims().extents) < keys.elements()) {
        fail(Status::argument, "keys is ", keys.dims(), ", but must be a vector as long as axis ", axis,
             " of vals, which is ", values.dims());
    }
}

/// Treats the lines along axis 0 as one long vector, in which each line's keys carry its number.
Array reduceLinesByKey(Combiner combiner, const Array& keys, const Array& values, Index runsInLine) {
    const Array line = cast(graph::positions(*values.device(), values.dims().with(0, 1)), Type::u64);
    // Only neighbours are compared, so the line's lowest bit is enough.
    const Array tag = binary(Op::shiftLeft, line, constantLike(line, Scalar(scalar::u64{63})));
    const Array tagged = binary(Op::bitOr, cast(cast(keys, Type::u32), Type::u64), tag);
    const Dims dims = values.dims().with(0, runsInLine);
    return reshape(core::reduceByKey(combiner, tagged, values, dims.elements()).values, dims);
}

}  // namespace

Array reduce(Reduction reduction, const Array& in, Index axis, NanValue nanValue) {
    const AxisSet axes = only(axis);
    return reduce(recipeFor(reduction, in, nanValue), axes);
}

Array reduceAll(Reduction reduction, const Array& in, NanValue nanValue) {
    if (in.isEmpty()) return constant(resultForNothing(reduction, in), Dims(1));
    return reduce(recipeFor(reduction, in, nanValue), allAxes);
}

Scalar reduceToScalar(Reduction reduction, const Array& in, NanValue nanValue) {
    if (reduction == Reduction::count) {
        const Type type = in.elements() > scalar::highest<scalar::u32>() ? Type::u64 : Type::u32;
        return reduceToScalar(Reduction::sum, cast(isNonzero(in), type)).as(Type::u64);
    }
    if (in.isEmpty()) return resultForNothing(reduction, in);
    return firstElement(reduceAll(reduction, in, nanValue));
}

Extremum findExtremum(Reduction reduction, const Array& in, Index axis) {
    return findExtremum(reduction, in, only(axis));
}

Extremum findExtremumOfAll(Reduction reduction, const Array& in) {
    checkNotEmpty(in);
    return findExtremum(reduction, in, allAxes);
}

Array mean(const Array& in, Index axis) { return mean(in, only(axis)); }

Array meanOfAll(const Array& in) {
    if (in.isEmpty()) fail(Status::argument, "in is empty, so it has no mean");
    return mean(in, allAxes);
}

Groups reduceByKey(Reduction reduction, Array keys, Array values, Index axis, NanValue nanValue) {
    const int along = checkAxis(axis);
    if (!keys.isEmpty() || !values.isEmpty()) checkKeys(keys, values, along);
    keys = flat(keys);
    colocate({&keys, &values});
    const Recipe recipe = recipeFor(reduction, values, nanValue);
    if (keys.isEmpty()) return {keys, Array::empty(recipe.result, values.dims())};

    const bool isVector = values.elements() == keys.elements();
    const core::Runs runs =
        isVector ? core::reduceByKey(recipe.combiner, keys, flat(recipe.values), keys.elements())
                 : core::reduceByKey(Combiner::Max, keys, keys, keys.elements());
    const Dims dims = values.dims().with(along, runs.keys.elements());
    if (isVector) return {runs.keys, cast(reshape(runs.values, dims), recipe.result)};
    if (values.isEmpty()) return {runs.keys, Array::empty(recipe.result, dims)};

    std::array<Index, maxDims> swap{0, 1, 2, 3};
    std::swap(swap[0], swap[along]);
    const Array lines = reduceLinesByKey(recipe.combiner, keys, reorder(recipe.values, swap), dims[along]);
    return {runs.keys, cast(reorder(lines, swap), recipe.result)};
}

Array accumulate(const Array& in, Index axis) {
    const int along = checkAxis(axis);
    const Recipe recipe = recipeFor(Reduction::sum, in);
    return in.isEmpty() ? recipe.values : core::scan(recipe.combiner, recipe.values, along);
}

}  // namespace kiln::ops
