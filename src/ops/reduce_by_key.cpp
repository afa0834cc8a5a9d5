#include "ops/reduce_by_key.hpp"

#include "core/graph.hpp"
#include "core/sinks.hpp"
#include "ops/arith.hpp"
#include "ops/counts.hpp"
#include "ops/create.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"
#include "ops/scan.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;
using core::Combiner;

/// From here on, following one line uses a single element of each cache line, which costs more than a scan.
constexpr Index manyLinesSideBySide = 16;
constexpr Index pieceLength = 32;
/// Fewer do not repay the launches that finding the pieces takes.
constexpr Index fewestElementsForPieces = 1 << 22;

void checkKeys(const Array& keys, const Array& values, int axis) {
    if (keys.type() != Type::s32 && keys.type() != Type::u32) {
        fail(Status::type, "keys is ", keys.type(), ", but must be s32 or u32");
    }
    checkKeysCover(keys, values.dims(), axis);
}

/// Keys that also differ wherever neighbouring `numbers` do. Those go up by at most 1, so their lowest bit is
/// enough.
Array tagged(const Array& keys, const Array& numbers) {
    const Array wide = cast(numbers, Type::u64);
    return cast(cast(keys, Type::u32), Type::u64) | binary(Op::shiftLeft, wide, filledLike(wide, 63));
}

/// The key of each run, and the position of its last element.
core::Runs findEnds(const Array& keys) {
    return core::reduceByKey(Combiner::Max, keys, graph::positions(*keys.device(), keys.dims()),
                             keys.elements());
}

/// Takes the lines end to end as one long vector, in which each line's keys carry its number.
Array reduceEndToEnd(const Recipe& recipe, const Array& keys, int axis, Index runsInLine) {
    const Array values = swapAxes(recipe.values, 0, axis);
    const Array line = graph::positions(*values.device(), values.dims().with(0, 1));
    const Dims dims = values.dims().with(0, runsInLine);
    const core::Runs runs = core::reduceByKey(recipe.combiner, tagged(keys, line), values, dims.elements());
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

/// Cuts long runs into pieces, which a plain reduction combines without writing any running result. Only the
/// pieces' results, which are far fewer, are then scanned.
Array reduceInPieces(const Recipe& recipe, const Array& keys, int axis) {
    core::Device& device = *keys.device();
    const Array ends = findEnds(tagged(keys, graph::positions(device, keys.dims()) / pieceLength)).values;
    const Index pieces = ends.elements();
    const Array starts = replaced(previous(ends, 0) + 1, !coordinates(device, ends.dims(), 0), 0);

    // A column of positions for each piece. A short piece repeats its last, whose value is then left out.
    const Array positions = flatAlong(starts, 1) + coordinates(device, Dims(pieceLength), 0);
    const Array table =
        flatAlong(binary(Op::min, positions, stretch(flatAlong(ends, 1), positions.dims())).copy(), 1);
    const Array isBeyond = flatAlong((positions > flatAlong(ends, 1)).copy(), 1);

    const Dims& dims = recipe.values.dims();
    const Index inner = dims.denseStrides()[axis];
    const Index outer = dims.elements() / inner / dims[axis];
    const Array lines = reshape(recipe.values, Dims(inner, dims[axis], outer));
    const Array taken = takeAlong(lines, 1, table);
    const Array padded = select(isBeyond, constantLike(taken, recipe.identity()), taken);
    const Array results =
        graph::reduce(recipe.combiner, reshape(padded, Dims(inner, pieceLength, pieces, outer)), only(1));

    const Array pieceKeys = takeAlong(keys, 0, ends).copy();
    return reduceSideBySide({reshape(results, dims.with(axis, pieces)), recipe.combiner, recipe.result},
                            pieceKeys, axis, findEnds(pieceKeys).values);
}

}  // namespace

Groups reduceByKey(Reduction reduction, Array keys, Array values, Index axis, NanValue nanValue) {
    const int along = checkAxis(axis);
    if (!keys.isEmpty() || !values.isEmpty()) checkKeys(keys, values, along);
    if (needsWideCounts(reduction, values.type(), keys.elements())) {
        const auto [runKeys, counts] = reduceByKey(Reduction::sum, keys, wideFlags(values), along);
        return {runKeys, narrowedCounts(counts)};
    }
    keys = flat(keys);
    colocate({&keys, &values});
    const Recipe recipe = recipeFor(reduction, values, nanValue);
    if (keys.isEmpty()) return {keys, Array::empty(recipe.result, values.dims())};

    if (values.elements() == keys.elements()) {
        const core::Runs runs =
            core::reduceByKey(recipe.combiner, keys, flat(recipe.values), keys.elements());
        return {runs.keys, cast(flatAlong(runs.values, along), recipe.result)};
    }

    const auto [runKeys, runEnds] = findEnds(keys);
    const Index runs = runKeys.elements();
    if (values.isEmpty()) return {runKeys, Array::empty(recipe.result, values.dims().with(along, runs))};
    if (values.dims().denseStrides()[along] < manyLinesSideBySide)
        return {runKeys, reduceEndToEnd(recipe, keys, along, runs)};
    const bool suitsPieces =
        runs * pieceLength <= keys.elements() && values.elements() >= fewestElementsForPieces;
    return {runKeys, suitsPieces ? reduceInPieces(recipe, keys, along)
                                 : reduceSideBySide(recipe, keys, along, runEnds)};
}

}  // namespace kiln::ops
