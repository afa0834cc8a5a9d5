#include "ops/group.hpp"

#include "core/sinks.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"
#include "ops/scan.hpp"
#include "ops/sets.hpp"
#include "ops/sort.hpp"
#include "ops/statistics.hpp"

namespace kiln::ops {
namespace {

/// Each run of equal `labels` is a group.
Array combine(Aggregate aggregate, const Array& labels, const Array& values, int axis) {
    const auto reduced = [&](Reduction reduction, const Array& in) {
        return reduceByKey(reduction, labels, in, axis).values;
    };
    const auto sizes = [&] { return reduced(Reduction::sum, flatAlong(filledLike(labels, 1), axis)); };
    switch (aggregate) {
        case Aggregate::sum: return reduced(Reduction::sum, values);
        case Aggregate::min: return reduced(Reduction::min, values);
        case Aggregate::max: return reduced(Reduction::max, values);
        case Aggregate::count: return tile(sizes(), values.dims().with(axis, 1));
        case Aggregate::mean: {
            // An f32 sum can overflow where the mean does not.
            const Array sums = reduced(Reduction::sum, cast(values, promote(values.type(), Type::f64)));
            return cast(binary(Op::div, sums, sizes()), statisticType(values.type()));
        }
    }
    fail(Status::internal, "unknown aggregate");
}

}  // namespace

Groups groupBy(Aggregate aggregate, Array keys, Array values, Index axis) {
    const int along = checkAxis(axis);
    checkOrdered(keys, "keys");
    checkVector(keys, "keys");
    if (keys.elements() != values.dims()[along] && !(keys.isEmpty() && values.isEmpty())) {
        fail(Status::argument, "keys is ", keys.dims(), ", but must be as long as axis ", along,
             " of vals, which is ", values.dims());
    }
    keys = flat(keys);
    checkPositionsFit(keys.elements(), "keys");
    colocate({&keys, &values});
    if (keys.isEmpty()) return {keys, combine(aggregate, Array::empty(Type::u32), values, along)};

    if (aggregate == Aggregate::count) {
        keys = sort(keys, 0);
    } else {
        // A stable sort fixes the order in which a group's values are added.
        const auto [sorted, positions] = sortWithPositions(keys, 0);
        keys = sorted;
        values = takeAlong(values, along, flatAlong(positions, along));
    }
    const Array starts = runStarts(keys);
    starts.evaluate();
    return {core::compact(starts, keys), combine(aggregate, scan(Reduction::sum, starts, 0), values, along)};
}

}  // namespace kiln::ops
