#include "ops/reduce_by_key.hpp"

#include "core/graph.hpp"
#include "core/sinks.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;
using core::Combiner;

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

}  // namespace kiln::ops
