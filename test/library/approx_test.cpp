#include <algorithm>
#include <cmath>
#include <numbers>

#include "library/signals.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

constexpr float offGrid = -77;
constexpr std::array methods{AF_INTERP_NEAREST,       AF_INTERP_LOWER, AF_INTERP_LINEAR,
                             AF_INTERP_LINEAR_COSINE, AF_INTERP_CUBIC, AF_INTERP_CUBIC_SPLINE};

/// Sample i along `axis` stands at `start` + i `step`.
struct Grid {
    int axis;
    double start = 0;
    double step = 1;
};

struct Query {
    Grid grid;
    Operand positions;
};

/// The value at `t`, from 0 to 1, given the samples at -1, 0, 1 and 2.
Number between(const std::array<Number, 4>& y, long double t, af::interpType method) {
    const auto blend = [&](long double share) { return (1 - share) * y[1] + share * y[2]; };
    // Hermite's cubic, whose slope at a sample is a multiple of the difference of its neighbours.
    const auto cubic = [&](long double slope) {
        return blend(t * t * (3 - 2 * t)) +
               slope * t * (1 - t) * ((1 - t) * (y[2] - y[0]) - t * (y[3] - y[1]));
    };
    switch (method) {
        case AF_INTERP_NEAREST: return blend(std::round(t));
        case AF_INTERP_LOWER: return y[1];
        case AF_INTERP_LINEAR_COSINE: return blend((1 - std::cos(std::numbers::pi_v<long double> * t)) / 2);
        case AF_INTERP_CUBIC: return cubic(1);
        case AF_INTERP_CUBIC_SPLINE: return cubic(0.5);
        default: return blend(t);
    }
}

/// An axis, and a fractional index along it.
using Place = std::pair<int, long double>;

Number valueAt(const Host& in, Coordinates at, std::vector<Place> places, af::interpType method) {
    if (places.empty()) return in[in.indexOf(at)];
    const auto [axis, index] = places.back();
    places.pop_back();
    std::array<Number, 4> neighbours;
    for (dim_t k = 0; k < 4; ++k) {
        at[axis] = std::clamp<dim_t>(static_cast<dim_t>(index) + k - 1, 0, in.dims()[axis] - 1);
        neighbours[k] = valueAt(in, at, places, method);
    }
    return between(neighbours, index - std::floor(index), method);
}

Host interpolated(const Host& in, const std::vector<Query>& queries, af::interpType method) {
    dim4 dims = in.dims();
    for (const auto& [grid, positions] : queries) dims[grid.axis] = positions.host.dims()[grid.axis];
    Host out(in.type(), dims);
    for (dim_t i = 0; i < out.elements(); ++i) {
        const Coordinates at = out.coordinatesOf(i);
        std::vector<Place> places;
        bool isOnGrid = true;
        for (const auto& [grid, positions] : queries) {
            const long double index = (stretchedAt(positions.host, at).real() - grid.start) / grid.step;
            isOnGrid = isOnGrid && index >= 0 && index <= in.dims()[grid.axis] - 1;
            places.emplace_back(grid.axis, index);
        }
        out.set(i, isOnGrid ? valueAt(in, at, places, method) : offGrid);
    }
    return out;
}

/// Positions from a little before the first sample to a little after the last. They are exact in any
/// precision, so that none falls on the other side of a sample, and none is halfway between two.
Query queryOf(const Host& in, const Grid& grid, const dim4& dims, View view = View::dense) {
    const Host eighths = Host::randomWhole(s32, dims, 2 + grid.axis, -3, 8 * (in.dims()[grid.axis] - 1) + 3);
    const Host positions = model::map(partTypeOf(in.type()), eighths, [&](Number count) {
        const bool isHalfway = std::fmod(count.real(), 8) == 4;
        return grid.start + grid.step * (count.real() + (isHalfway ? 0.5 : 0)) / 8;
    });
    return {grid, makeOperand(positions, view)};
}

array approx(const array& in, const std::vector<Query>& queries, af::interpType method) {
    const auto& [x, xs] = queries.front();
    const auto& [y, ys] = queries.back();
    if (queries.size() == 1) return af::approx1(in, xs.array, x.axis, x.start, x.step, method, offGrid);
    return af::approx2(in, xs.array, x.axis, x.start, x.step, ys.array, y.axis, y.start, y.step, method,
                       offGrid);
}

Tolerance roundingIn(af::dtype type) { return {.absolute = 64 * epsilonOf(type)}; }

Host samples(af::dtype type, const dim4& dims) { return Host::random(type, dims, 1, -1, 1); }

/// Along one or two grids, at positions of the shape `dims`.
void expectInterpolation(const Host& values, const std::vector<Grid>& grids, const dim4& dims,
                         af::interpType method, View view = View::dense) {
    const Operand in = makeOperand(values, view);
    std::vector<Query> queries;
    queries.reserve(grids.size());
    for (const Grid& grid : grids) queries.push_back(queryOf(in.host, grid, dims, view));
    EXPECT_TRUE(matches(approx(in.array, queries, method), interpolated(in.host, queries, method),
                        roundingIn(values.type())))
        << describe(values.type(), values.dims()) << " at " << dims << ", method " << method << ", axes "
        << grids.front().axis << " and " << grids.back().axis;
}

KILN_SUITE_OVER(ApproxOfType, everyBackend(), lapackTypes);

TEST_P(ApproxOfType, MatchesTheDefinitionOfEachMethod) {
    for (const af::interpType method : methods) {
        expectInterpolation(samples(subject(), 9), {{0}}, 300, method);
        expectInterpolation(samples(subject(), {6, 5}), {{0}, {1}}, {19, 11}, method);
    }
}

KILN_SUITE(Approx, everyBackend());

TEST_P(Approx, IsLinearAlongTheFirstAxesAndZeroOffTheGridByDefault) {
    const array in(dim4(2, 2), {10.0F, 20.0F, 50.0F, 100.0F}), x{0.25F, 1.0F, 1.5F}, y{0.5F, 0.25F, 0.0F};
    EXPECT_TRUE(matches(af::approx1(in, x), Host(f32, {3, 2}, {12.5, 20, 0, 62.5, 100, 0})));
    EXPECT_TRUE(matches(af::approx2(in, x, y), Host::column(f32, {37.5, 40, 0})));
}

TEST_P(Approx, GivesTheSamplesThemselvesExactly) {
    const Host in = samples(f32, {9, 6});
    const array x = Host(af::range(in.dims(), 0)).upload(), y = Host(af::range(in.dims(), 1)).upload();
    for (const af::interpType method : methods) {
        EXPECT_TRUE(matches(af::approx1(in.upload(), x, method), in)) << "method " << method;
        EXPECT_TRUE(matches(af::approx2(in.upload(), x, y, method), in)) << "method " << method;
    }
}

TEST_P(Approx, HasOtherNamesForItsMethodsInTwoDimensions) {
    const Host in = samples(f32, {6, 5});
    const std::vector<Query> queries{queryOf(in, {0}, {7, 4}), queryOf(in, {1}, {7, 4})};
    for (const auto& [name, method] : {std::pair{AF_INTERP_BILINEAR, AF_INTERP_LINEAR},
                                       {AF_INTERP_BILINEAR_COSINE, AF_INTERP_LINEAR_COSINE},
                                       {AF_INTERP_BICUBIC, AF_INTERP_CUBIC},
                                       {AF_INTERP_BICUBIC_SPLINE, AF_INTERP_CUBIC_SPLINE}}) {
        EXPECT_TRUE(
            matches(approx(in.upload(), queries, name), interpolated(in, queries, method), roundingIn(f32)));
    }
}

TEST_P(Approx, TakesFewerSamplesThanAMethodReads) {
    for (const af::interpType method : methods) {
        for (const dim_t count : {1, 2, 3}) {
            expectInterpolation(samples(f32, count), {{0}}, 40, method);
            expectInterpolation(samples(f32, {count, 2}), {{0}, {1}}, {12, 10}, method);
        }
    }
}

TEST_P(Approx, WorksAlongAnyAxesWithSharedOrSeparatePositions) {
    const Host in = samples(f32, {5, 4, 3, 4});
    for (int first = 0; first < 4; ++first) {
        for (int second = 0; second < 4; ++second) {
            std::vector<Grid> grids{{first}};
            if (second != first) grids.push_back({second});
            for (dim4 dims : {dim4(1, 1, 1, 1), in.dims()}) {
                dims[second] = 2;
                dims[first] = 7;
                expectInterpolation(in, grids, dims, AF_INTERP_LINEAR);
            }
        }
    }
}

TEST_P(Approx, TakesGridsWithAnyStartAndStep) {
    for (const af::interpType method : methods) {
        expectInterpolation(samples(f32, {7, 2}), {{0, -3, 0.25}}, 90, method);
        expectInterpolation(samples(f32, {7, 2}), {{0, 10, -2}}, 90, method);
        expectInterpolation(samples(f32, {6, 5}), {{0, 1.5, 3}, {1, 0, -0.5}}, {12, 10}, method);
    }
}

TEST_P(Approx, ReadsViews) {
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        expectInterpolation(samples(f32, {6, 5, 2}), {{0}}, {9, 5, 2}, AF_INTERP_CUBIC_SPLINE, view);
        expectInterpolation(samples(f32, {6, 5, 2}), {{0}, {1}}, {9, 4}, AF_INTERP_LINEAR, view);
    }
}

TEST_P(Approx, GivesNaNAtNaNAndTheOffGridValueFarAway) {
    const array in = samples(f32, {4, 4}).upload(), inside = af::constant(1, 7);
    const array wild = Host::column(f32, {NAN, INFINITY, -INFINITY, 0x1p32, -1e30, -1e-6, 3.00001}).upload();
    const Host expected = Host::generate(f32, 7, [](dim_t i) { return i == 0 ? NAN : offGrid; });
    for (const af::interpType method : methods) {
        SCOPED_TRACE(method);
        EXPECT_TRUE(matches(af::approx1(in.col(0), wild, method, offGrid), expected));
        EXPECT_TRUE(matches(af::approx2(in, wild, inside, method, offGrid), expected));
        EXPECT_TRUE(matches(af::approx2(in, inside, wild, method, offGrid), expected));
    }
}

TEST_P(Approx, WritesThroughASliceIntoItsParent) {
    const Host in = samples(f32, {6, 3}), old = Host::random(f32, {9, 7}, 9);
    const model::Region region{{{1, 5}, {2, 3}}};
    const Query x = queryOf(in, {0}, {5, 3}), y = queryOf(in, {1}, {5, 3});
    const auto expectWrite = [&](const std::vector<Query>& queries, auto function, auto... arguments) {
        const array source = in.upload(), parent = old.upload();
        const array slice = parent(region[0].seq(), region[1].seq());
        const Host expected = interpolated(in, queries, AF_INTERP_LINEAR);
        af_array given = slice.get(), made = nullptr;
        check(function(&given, source.get(), arguments..., AF_INTERP_LINEAR, offGrid));
        check(function(&made, source.get(), arguments..., AF_INTERP_LINEAR, offGrid));
        EXPECT_EQ(given, slice.get());
        EXPECT_TRUE(matches(parent, model::assign(old, region, expected), roundingIn(f32)));
        EXPECT_TRUE(matches(array(made), expected, roundingIn(f32)));
    };
    af_array xs = x.positions.array.get(), ys = y.positions.array.get();
    expectWrite({x}, af_approx1_v2, xs);
    expectWrite({x}, af_approx1_uniform_v2, xs, 0, 0.0, 1.0);
    expectWrite({x, y}, af_approx2_v2, xs, ys);
    expectWrite({x, y}, af_approx2_uniform_v2, xs, 0, 0.0, 1.0, ys, 1, 0.0, 1.0);
}

TEST_P(Approx, ReadsTheOldValuesOfAnInputThatIsItsOutput) {
    const Host in = samples(f32, 5000);
    const Query query = queryOf(in, {0}, in.dims());
    const array both = in.upload();
    af_array handle = both.get();
    check(af_approx1_v2(&handle, handle, query.positions.array.get(), AF_INTERP_LINEAR, offGrid));
    EXPECT_TRUE(matches(both, interpolated(in, {query}, AF_INTERP_LINEAR), roundingIn(f32)));
}

TEST_P(Approx, TakesNoPositionsAndRefusesBadArguments) {
    const array in = af::constant(1, 4, 3), x = af::constant(1, 5), pairs = af::constant(1, 5, 2);
    const auto noMethod = static_cast<af::interpType>(15);
    EXPECT_TRUE(af::approx1(in, array()).isempty());
    EXPECT_TRUE(af::approx2(in, array(), array()).isempty());
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"approx1", "5x2"}, [&] { af::approx1(in, pairs); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"approx2", "5x2"}, [&] { af::approx2(in, x, pairs); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"approx1", "s32"}, [&] { af::approx1(in.as(s32), x); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"approx1", "f64"}, [&] { af::approx1(in, x.as(f64)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"approx2", "c32"}, [&] { af::approx2(in, x, x.as(c32)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"approx1", "method"}, [&] { af::approx1(in, x, noMethod); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"approx1", "is 4"}, [&] { af::approx1(in, x, 4, 0, 1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"approx1", "step"}, [&] { af::approx1(in, x, 0, 0, 0); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"approx2"}, [&] { af::approx2(in, x, 0, 0, 1, x, 0, 0, 1); }));
    af_array tooSmall = pairs.get();
    EXPECT_TRUE(failed(AF_ERR_SIZE, {"af_approx1_v2", "5x2", "5x3"},
                       af_approx1_v2(&tooSmall, in.get(), x.get(), AF_INTERP_LINEAR, 0)));
}

}  // namespace
}  // namespace kiln::test
