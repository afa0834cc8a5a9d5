#include "ops/interpolate.hpp"

#include <cmath>
#include <numbers>

#include "core/graph.hpp"
#include "ops/failures.hpp"
#include "ops/matrices.hpp"
#include "ops/operators.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;

/// The samples along one axis that a result is made of.
struct Stencil {
    int axis;
    std::vector<Array> samples;
    /// None for a single sample.
    std::vector<Array> weights;
};

/// Hermite's cubic, whose slope at a sample is `tension` times the difference of its neighbours.
std::vector<Array> cubicWeights(const Array& t, double tension) {
    const Array rest = 1 - t;
    const Array bulge = t * rest * -tension;
    const Array before = bulge * rest;
    const Array after = bulge * t;
    const Array blend = t * t * (3 - 2 * t);
    return {before, 1 - blend - after, blend - before, after};
}

/// `x` counts in samples.
Stencil stencilOf(const Array& x, int axis, Index length, Interpolation method) {
    const Array whole = unary(method == Interpolation::nearest ? Op::round : Op::floor, x);
    const Array base = clamped(
        cast(whole, length < scalar::highest<scalar::s32>() - 2 ? Type::s32 : Type::s64), 0, length - 1);
    if (method == Interpolation::nearest || method == Interpolation::lower) return {axis, {base}, {}};

    const auto neighbour = [&](int distance) { return clamped(base + distance, 0, length - 1); };
    const Array t = x - whole;
    if (method == Interpolation::cubic || method == Interpolation::catmullRom) {
        return {axis,
                {neighbour(-1), base, neighbour(1), neighbour(2)},
                cubicWeights(t, method == Interpolation::cubic ? 1 : 0.5)};
    }
    const Array blend = method == Interpolation::linear ? t : (1 - unary(Op::cos, t * std::numbers::pi)) / 2;
    return {axis, {base, neighbour(1)}, {1 - blend, blend}};
}

Array combine(const Array& in, const Dims& dims, std::span<const Stencil> stencils, graph::Coordinates at) {
    if (stencils.empty()) return graph::gather(in, dims, at);
    const Stencil& stencil = stencils.back();
    const auto term = [&](std::size_t k) {
        at[stencil.axis] = stencil.samples[k];
        const Array value = combine(in, dims, stencils.first(stencils.size() - 1), at);
        // At a sample, a NaN or an infinity beside it has no say.
        return stencil.weights.empty() ? value : replaced(stencil.weights[k] * value, !stencil.weights[k], 0);
    };
    Array sum = term(0);
    for (std::size_t k = 1; k < stencil.samples.size(); ++k) sum = sum + term(k);
    return sum;
}

void checkQuery(const Query& query, const Array& in) {
    checkAxis(query.axis, "interp_dim");
    if (query.positions.type() != info(in.type()).part) {
        fail(Status::argument, query.name, " is ", query.positions.type(), ", but must be ",
             info(in.type()).part, ", as in is ", in.type());
    }
    if (query.step == 0 || !std::isfinite(query.step) || !std::isfinite(query.start)) {
        fail(Status::argument, "idx_start is ", query.start, " and idx_step is ", query.step,
             ", but both must be finite, and the step not 0");
    }
}

Dims resultDims(const Array& in, const std::vector<Query>& queries) {
    const Query& first = queries.front();
    const Dims& given = first.positions.dims();
    if (queries.size() > 1 && queries.back().axis == first.axis)
        fail(Status::argument, "interp_dim0 and interp_dim1 are both ", first.axis);
    if (queries.back().positions.dims() != given)
        fail(Status::size, "shapes differ: pos0 is ", given, ", pos1 is ", queries.back().positions.dims());
    Dims dims = in.dims();
    Dims shared;
    for (const Query& query : queries) dims[query.axis] = shared[query.axis] = given[query.axis];
    if (given != dims && given != shared && given.elements() > 0 && !in.isEmpty()) {
        fail(Status::size, first.name, " is ", given,
             ", but along the axes that are not interpolated its extents must all be 1, or all be those of "
             "in, which is ",
             in.dims());
    }
    checkDims(dims, "the result");
    return dims;
}

}  // namespace

Array interpolate(Array in, std::vector<Query> queries, Interpolation method, double offGrid) {
    checkLapackType(in, "in");
    for (const Query& query : queries) checkQuery(query, in);
    const Dims dims = resultDims(in, queries);
    if (in.isEmpty() || queries.front().positions.isEmpty()) return Array::empty(in.type());
    colocate({&in, &queries.front().positions, &queries.back().positions});
    in.evaluate();

    std::vector<Stencil> stencils;
    Array isOff = constantLike(queries.front().positions, Scalar(scalar::b8{0}));
    Array isNan = isOff;
    for (const auto& [name, positions, axis, start, step] : queries) {
        const Array x = start == 0 && step == 1 ? positions : (positions - start) / step;
        const Index length = in.dims()[axis];
        stencils.push_back(stencilOf(x, static_cast<int>(axis), length, method));
        isOff = isOff | (x < 0) | (x + 1 > length);
        isNan = isNan | unary(Op::isNan, x);
    }
    return nanWhere(isNan, replaced(combine(in, dims, stencils, {}), isOff, offGrid));
}

}  // namespace kiln::ops
