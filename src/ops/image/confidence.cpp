#include "ops/image/confidence.hpp"

#include "core/graph.hpp"
#include "core/sinks.hpp"
#include "ops/failures.hpp"
#include "ops/image/components.hpp"
#include "ops/image/pixels.hpp"
#include "ops/matrices.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/scan.hpp"

namespace kiln::ops {
namespace {

/// A region is uniform, and is not refined, if its deviation is below this share of the image's range.
constexpr double uniformShare = 1e-3;

/// As a column of s64.
Array checkedSeeds(const Array& seeds, const char* name, Index extent) {
    checkReal(seeds, name);
    checkVector(seeds, name);
    const Array wide = cast(flat(seeds), Type::f64);
    if (holdsAny(!((wide >= 0) & (wide < extent))))
        fail(Status::argument, name, " has a seed outside the image; all must be 0 to ", extent - 1);
    return cast(wide, Type::s64);
}

/// In how many of the seeds' windows each pixel lies. The corners are marked and then summed up, so the time
/// does not depend on the radius.
Array coverage(const Dims& dims, const Array& rows, const Array& columns, Index radius) {
    core::Device& device = *rows.device();
    const Dims corners(1, 2, 2);
    const Array isBelow = cast(coordinates(device, corners, 1), Type::s64);
    const Array isRight = cast(coordinates(device, corners, 2), Type::s64);
    const Array row = clamped(rows - radius + isBelow * (2 * radius + 1), 0, dims[0]);
    const Array column = clamped(columns - radius + isRight * (2 * radius + 1), 0, dims[1]);
    const Array offsets = row + column * (dims[0] + 1);
    const Array signs = cast((1 - 2 * isBelow) * (1 - 2 * isRight), Type::s32);

    Array marks = core::graph::constant(device, Scalar(scalar::s32{0}), Dims(dims[0] + 1, dims[1] + 1));
    core::scatter(marks, {{}, offsets}, stretch(signs, offsets.dims()), core::Combiner::Sum);
    return scan(Reduction::sum, scan(Reduction::sum, block(marks, 0, 0, dims[0], dims[1]), 0), 1);
}

/// The finite pixels in f64, and NaN for the others, which reductions then skip.
Array finiteValues(const Array& in) {
    const Array values = cast(in, Type::f64);
    return nanWhere(unary(Op::isInf, values), values);
}

/// The mean and the sample deviation of the finite pixels, each of which counts so many times.
struct Spread {
    Spread(const Array& in, const Array& counts) {
        const auto total = [&](const Array& terms) { return reduceAll(Reduction::sum, terms * counts, 0.0); };
        const std::array sums{total(finiteValues(in) * 0 + 1), total(finiteValues(in))};
        core::evaluate(sums);
        mean = (sums[1] / sums[0]).contiguous();
        const Array distance = finiteValues(in) - mean;
        const Array freedom = binary(Op::max, sums[0] - 1, filledLike(mean, 1));
        deviation = unary(Op::sqrt, total(distance * distance) / freedom).contiguous();
    }

    Array mean;
    Array deviation;
};

}  // namespace

Array confidenceConnected(Array in, Array seedRows, Array seedColumns, Index radius, double multiplier,
                          Index iterations, double value) {
    checkGreyImage(in, Status::argument);
    if (seedRows.isEmpty() || seedRows.elements() != seedColumns.elements()) {
        fail(Status::argument, "seedx is ", seedRows.dims(), " and seedy is ", seedColumns.dims(),
             ", but they must have one length, of at least 1");
    }
    if (iterations < 0) fail(Status::argument, "iter is ", iterations, ", but must be 0 or more");
    checkNotEmpty(in, "in", "pixel to start from");
    colocate({&in, &seedRows, &seedColumns});
    const Array rows = checkedSeeds(seedRows, "seedx", in.dims()[0]);
    const Array columns = checkedSeeds(seedColumns, "seedy", in.dims()[1]);
    in.evaluate();

    const auto extremesOf = [](const Array& values) {
        std::array extremes{reduceAll(Reduction::min, values), reduceAll(Reduction::max, values)};
        core::evaluate(extremes);
        return extremes;
    };
    const auto [darkest, lightest] = extremesOf(finiteValues(in));
    const auto [darkestSeed, lightestSeed] =
        extremesOf(finiteValues(core::graph::gather(in, rows.dims(), {rows, columns})));
    Array seeds = constantLike(in, Scalar(scalar::b8{0}));
    core::scatter(seeds, {{}, rows + columns * in.dims()[0]}, constantLike(rows, Scalar(scalar::b8{1})));

    Array region = coverage(in.dims(), rows, columns, radius);
    for (Index round = 0; round <= iterations; ++round) {
        const Spread spread(in, region);
        const Array low = binary(Op::min, spread.mean - multiplier * spread.deviation, darkestSeed);
        const Array high = binary(Op::max, spread.mean + multiplier * spread.deviation, lightestSeed);
        const Array values = cast(in, Type::f64);
        const Array before = std::exchange(
            region,
            floodFill(seeds | ((values >= low) & (values <= high)), seeds, Connectivity::eight).contiguous());
        const Array isVaried = spread.deviation > uniformShare * (lightest - darkest);
        if (round == iterations || !holdsAny(isVaried & binary(Op::notEqual, region, before))) break;
    }
    return replaced(filledLike(in, 0), region, value);
}

}  // namespace kiln::ops
