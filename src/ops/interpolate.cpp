#include "ops/interpolate.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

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
    std::vector<Array> weights{};
    /// Which of the samples is the place's own, and where the place is exactly on it.
    std::size_t own = 0;
    Array isOnSample{};
};

bool isCubic(Interpolation method) {
    return method == Interpolation::cubic || method == Interpolation::catmullRom;
}

/// Hermite's cubic, whose slope at a sample is `tension` times the difference of its neighbours.
std::vector<Array> cubicWeights(const Array& t, double tension) {
    const Array rest = 1 - t;
    const Array bulge = t * rest * -tension;
    const Array before = bulge * rest;
    const Array after = bulge * t;
    const Array blend = t * t * (3 - 2 * t);
    return {before, 1 - blend - after, blend - before, after};
}

Stencil stencilOf(const Place& place, Index length, Interpolation method) {
    const auto& [axis, sample, t] = place;
    if (picksOneSample(method)) return {axis, {sample}};

    const Array one = filledLike(sample, 1);
    const Array last = filledLike(sample, length - 1);
    const Array next = binary(Op::min, sample + one, last);
    if (isCubic(method)) {
        return {axis,
                {binary(Op::max, sample, one) - one, sample, next, binary(Op::min, next + one, last)},
                cubicWeights(t, method == Interpolation::cubic ? 1 : 0.5),
                1,
                !t};
    }
    const Array blend = method == Interpolation::linear ? t : (1 - unary(Op::cos, t * std::numbers::pi)) / 2;
    return {axis, {sample, next}, {1 - blend, blend}, 0, !blend};
}

/// At a sample, a NaN or an infinity beside it has no say.
Array weighNumbers(std::span<const Array> values, const Stencil& stencil) {
    Array sum = stencil.weights[0] * values[0];
    for (std::size_t k = 1; k < values.size(); ++k) sum = sum + stencil.weights[k] * values[k];
    return select(stencil.isOnSample, cast(values[stencil.own], sum.type()), sum);
}

/// Weighs the differences from one sample, so that equal ones give exactly their value: a sum that fell short
/// by a rounding error would lose a whole step when it is truncated.
Array weighIntegers(std::span<const Array> values, const Stencil& stencil) {
    const Type type = stencil.weights[0].type();
    const auto number = [&](std::size_t k) {
        return cast(values[k].type() == Type::b8 ? cast(values[k], Type::u8) : values[k], type);
    };
    const Array own = number(stencil.own);
    Array sum = own;
    for (std::size_t k = 0; k < values.size(); ++k) {
        if (k != stencil.own) sum = sum + stencil.weights[k] * (number(k) - own);
    }
    return sum;
}

Array combine(const Array& in, const Dims& dims, std::span<const Stencil> stencils, graph::Coordinates at) {
    if (stencils.empty()) return graph::gather(in, dims, at);
    const Stencil& stencil = stencils.back();
    std::vector<Array> values;
    for (const Array& sample : stencil.samples) {
        at[stencil.axis] = sample;
        values.push_back(combine(in, dims, stencils.first(stencils.size() - 1), at));
    }
    if (stencil.weights.empty()) return values.front();
    return isFloating(in.type()) ? weighNumbers(values, stencil) : weighIntegers(values, stencil);
}

/// A b8 array may hold any byte, and is interpolated as u8. A cast back would turn each into 0 or 1.
Array asBytes(const Array& values) {
    std::array<scalar::u8, 256> bytes{};
    std::iota(bytes.begin(), bytes.end(), 0);
    core::Device& device = *values.device();
    const Array table =
        Array::copyOf(device, Type::b8, Dims(bytes.size()), bytes.data(), core::Transfer::toDevice);
    const Array first = graph::constant(device, Scalar(0), Dims());
    return graph::gather(table, values.dims(), {cast(values, Type::u8), first, first, first});
}

/// A cubic overshoots, and a cast would wrap that round in the types of less than 32 bits.
Array keptInRange(const Array& values, Type type) {
    if (isFloating(type) || sizeOf(type) >= 4) return values;
    const int limit = 1 << (8 * sizeOf(type));
    if (type == Type::s8 || type == Type::s16) return clamped(values, -limit / 2, limit / 2 - 1);
    return clamped(values, 0, limit - 1);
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

Type sampleType(Index length) { return length < scalar::highest<scalar::s32>() ? Type::s32 : Type::s64; }

Place placeOf(const Array& x, int axis, Index length, Interpolation method) {
    const Array whole = unary(method == Interpolation::nearest ? Op::round : Op::floor, x);
    return {axis, clamped(cast(whole, sampleType(length)), 0, length - 1), x - whole};
}

Array valuesAt(const Array& in, const Dims& dims, std::span<const Place> places, Interpolation method) {
    std::vector<Stencil> stencils;
    for (const Place& place : places) stencils.push_back(stencilOf(place, in.dims()[place.axis], method));
    Array values = combine(in, dims, stencils, {});
    if (values.type() == in.type()) return values;
    if (isCubic(method)) values = keptInRange(values, in.type());
    return in.type() == Type::b8 ? asBytes(values) : cast(values, in.type());
}

Array interpolate(Array in, std::vector<Query> queries, Interpolation method, double offGrid) {
    checkLapackType(in, "in");
    for (const Query& query : queries) checkQuery(query, in);
    const Dims dims = resultDims(in, queries);
    if (in.isEmpty() || queries.front().positions.isEmpty()) return Array::empty(in.type());
    colocate({&in, &queries.front().positions, &queries.back().positions});
    in.evaluate();

    std::vector<Place> places;
    Array isOff = constantLike(queries.front().positions, Scalar(scalar::b8{0}));
    Array isNan = isOff;
    for (const auto& [name, positions, axis, start, step] : queries) {
        const Array x = start == 0 && step == 1 ? positions : (positions - start) / step;
        const Index length = in.dims()[axis];
        places.push_back(placeOf(x, static_cast<int>(axis), length, method));
        isOff = isOff | (x < 0) | (x + 1 > length);
        isNan = isNan | unary(Op::isNan, x);
    }
    return nanWhere(isNan, replaced(valuesAt(in, dims, places, method), isOff, offGrid));
}

}  // namespace kiln::ops
