#include "ops/reduce_by_key.hpp"

#include "core/graph.hpp"
#include "core/sinks.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"
#include "ops/scan.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;
using core::Combiner;

/// From here on, following one line uses a single element of each cache line, which costs more than a scan.
constexpr Index manyLinesSideBySide = 16;

void checkKeys(const Array& keys, const Array& values, int axis) {
    if (keys.type() != Type::s32 && keys.type() != Type::u32) {
        fail(Status::type, "keys is ", keys.type(), ", but must be s32 or u32");
    }
    if (keys.elements() != values.dims()[axis] || (!keys.isEmpty() && !vectorAxis(keys.dims()))) {
        fail(Status::argument, "keys is ", keys.dims(), ", but must be a vector as long as axis ", axis,
             " of vals, which is ", values.dims());
    }
}

/// Takes the lines end to end as one long vector, in which each line's keys carry its number.
Array reduceEndToEnd(const Recipe& recipe, const Array& keys, int axis, Index runsInLine) {
    const Array values = swapAxes(recipe.values, 0, axis);
    const Array line = cast(graph::positions(*values.device(), values.dims().with(0, 1)), Type::u64);
    // Only neighbours are compared, so the line's lowest bit is enough.
    const Array tag = binary(Op::shiftLeft, line, filledLike(line, 63));
    const Array tagged = binary(Op::bitOr, cast(cast(keys, Type::u32), Type::u64), tag);
    const Dims dims = values.dims().with(0, runsInLine);
    const core::Runs runs = core::reduceByKey(recipe.combiner, tagged, values, dims.elements());
    return cast(swapAxes(reshape(runs.values, dims), 0, axis), recipe.result);
}

/// Scans all lines at once, in the order of memory. A run's result is the last of its running results.
Array reduceSideBySide(const Recipe& recipe, const Array& keys, int axis, const Array& runEnds) {
    const Dims& dims = recipe.values.dims();
    const Array startsRun = stretch(differsFromPrevious(flatAlong(keys, axis), axis), dims);
    const Array running = core::scan(recipe.combiner, widen(recipe.values), axis, startsRun);
    Array results = cast(takeAlong(running, axis, flatAlong(runEnds, axis)), recipe.result);
    results.evaluate();  // While pending, it would keep all the running results.
    return results;
}

}  // namespace

Groups reduceByKey(Reduction reduction, Array keys, Array values, Index axis, NanValue nanValue) {
    const int along = checkAxis(axis);
    if (!keys.isEmpty() || !values.isEmpty()) checkKeys(keys, values, along);
    keys = flat(keys);
    colocate({&keys, &values});
    const Recipe recipe = recipeFor(reduction, values, nanValue);
    if (keys.isEmpty()) return {keys, Array::empty(recipe.result, values.dims())};

    if (values.elements() == keys.elements()) {
        const core::Runs runs =
            core::reduceByKey(recipe.combiner, keys, flat(recipe.values), keys.elements());
        return {runs.keys, cast(flatAlong(runs.values, along), recipe.result)};
    }

    const auto [runKeys, runEnds] = core::reduceByKey(
        Combiner::Max, keys, graph::positions(*keys.device(), keys.dims()), keys.elements());
    const Index runs = runKeys.elements();
    if (values.isEmpty()) return {runKeys, Array::empty(recipe.result, values.dims().with(along, runs))};
    const bool areInterleaved = values.dims().denseStrides()[along] >= manyLinesSideBySide;
    return {runKeys, areInterleaved ? reduceSideBySide(recipe, keys, along, runEnds)
                                    : reduceEndToEnd(recipe, keys, along, runs)};
}

}  // namespace kiln::ops
