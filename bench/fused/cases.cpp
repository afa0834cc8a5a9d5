// Expressions as users write them, against code that is fused by hand.
#include <cmath>
#include <numbers>

#include "baselines.hpp"
#include "contest.hpp"
#include "suite.hpp"

namespace kiln::bench {
namespace {

using af::array;
using af::dim4;

struct Workload {
    /// Holds the arrays to which `baseline` has pointers.
    Contest contest;
    Call baseline;
    std::optional<double> bytes = {};
};

/// Binds a method to its arguments, so that looking up the arrays' addresses is no part of a call.
template <class Method, class... Arguments>
Call calling(Baselines& baselines, Method method, Arguments... arguments) {
    return [=, &baselines] { (baselines.*method)(arguments...); };
}

int countOf(const array& in) { return static_cast<int>(in.elements()); }

double fractionThatDiffers(const array& found, const array& expected) {
    return af::count<double>(found != expected) / countOf(expected);
}

/// For one input and one result. `extents` are what the method takes after their addresses.
template <class Expression, class Method, class... Extents>
Workload unary(Baselines& baselines, const dim4& shape, const dim4& resultShape, Expression expression,
               Method method, Extents... extents) {
    const array x = gaussian(shape);
    const array out(resultShape);
    return {expecting(out, [=] { return expression(x); }),
            calling(baselines, method, addressOf(out), addressOf(x), static_cast<int>(extents)...),
            bytesOf({x, out})};
}

Workload axpyWith(float a, Baselines& baselines, const dim4& shape) {
    const array x = gaussian(shape);
    const array y = gaussian(shape);
    const array out(shape);
    return {expecting(out, [=] { return a * x + y; }),
            calling(baselines, &Baselines::axpy, addressOf(out), a, addressOf(x), addressOf(y), countOf(x)),
            bytesOf({x, y, out})};
}

Workload axpy(Baselines& baselines, const dim4& shape) { return axpyWith(2.5F, baselines, shape); }

/// Its time is the cost of a call, and has nothing to do with bandwidth.
Workload smallExpression(Baselines& baselines, const dim4& shape) {
    Workload workload = axpyWith(0.5F, baselines, shape);
    workload.bytes.reset();
    return workload;
}

array normalCdf(const array& x) { return 0.5 + 0.5 * af::erf(x * (1 / std::numbers::sqrt2)); }

Workload blackScholes(Baselines& baselines, const dim4& shape) {
    const auto nearOne = [&] { return stored(0.5 + af::randu(shape)); };
    const array spot = nearOne();
    const array strike = nearOne();
    const array years = nearOne();
    const array calls(shape);
    const array puts(shape);
    const auto prices = [=] {
        const array deviation = volatility * af::sqrt(years);
        const array d1 = (af::log(spot / strike) + interestRate * years) / deviation + 0.5 * deviation;
        const array discounted = strike * af::exp(-interestRate * years);
        array call = spot * normalCdf(d1) - discounted * normalCdf(d1 - deviation);
        array put = call - spot + discounted;
        af::eval(call, put);
        return Results{call, put};
    };
    return {{prices,
             [=](const Results& out) {
                 return relativeDistance(out[0], calls) + relativeDistance(out[1], puts);
             }},
            calling(baselines, &Baselines::blackScholes, addressOf(calls), addressOf(puts), addressOf(spot),
                    addressOf(strike), addressOf(years), countOf(spot)),
            bytesOf({spot, strike, years, calls, puts})};
}

Workload stencil(Baselines& baselines, const dim4& shape) {
    const auto meanOfNeighbours = [](const array& u) {
        const auto [before, inner, after] = Neighbours{};
        return 0.25 * (u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after));
    };
    return unary(baselines, shape, square(shape[0] - 2), meanOfNeighbours, &Baselines::stencil, shape[0]);
}

Workload transpose(Baselines& baselines, const dim4& shape) {
    const auto transposed = [](const array& x) { return x.T().copy(); };
    return unary(baselines, shape, shape, transposed, &Baselines::transpose, shape[0]);
}

template <int axis>
array sumAlong(const array& x) {
    return af::sum(x, axis);
}

Workload sumAll(Baselines& baselines, const dim4& shape) {
    return unary(baselines, shape, dim4(1), sumAlong<0>, &Baselines::sum, shape[0]);
}

Workload sumColumns(Baselines& baselines, const dim4& shape) {
    return unary(baselines, shape, dim4(1, shape[1]), sumAlong<0>, &Baselines::sumColumns, shape[0],
                 shape[1]);
}

Workload sumRows(Baselines& baselines, const dim4& shape) {
    return unary(baselines, shape, dim4(shape[0]), sumAlong<1>, &Baselines::sumRows, shape[0], shape[1]);
}

Workload squaredDistance(Baselines& baselines, const dim4& shape) {
    const array x = gaussian(shape);
    const array y = gaussian(shape);
    const array out(1);
    return {expecting(out, [=] { return af::sum((x - y) * (x - y)); }),
            calling(baselines, &Baselines::squaredDistance, addressOf(out), addressOf(x), addressOf(y),
                    countOf(x)),
            bytesOf({x, y, out})};
}

Workload softmax(Baselines& baselines, const dim4& shape) {
    const auto ofColumns = [](const array& x) {
        const array weights = af::exp(x - af::max(x, 0));
        return weights / af::sum(weights, 0);
    };
    return unary(baselines, shape, shape, ofColumns, &Baselines::softmax, shape[0], shape[1]);
}

/// `shape` is the dimensions by the points.
Workload nearestCentre(Baselines& baselines, const dim4& shape) {
    const array points = gaussian({shape[0], 1, shape[1]});
    const array centres = gaussian({shape[0], centreCount});
    const array out(1, 1, shape[1], u32);
    const auto search = [=] {
        const array difference = points - centres;
        array least;
        array nearest;
        af::min(least, nearest, af::sum(difference * difference, 0), 1);
        return only(nearest);
    };
    // Rounding may settle a near tie either way.
    return {{search, [=](const Results& found) { return fractionThatDiffers(found[0], out); }},
            calling(baselines, &Baselines::nearest, addressOf<unsigned>(out), addressOf(points),
                    addressOf(centres), static_cast<int>(shape[0]), countOf(out))};
}

/// The sides' draws differ, but with 2^24 points the tolerance is 16 standard errors of the difference.
Workload monteCarlo(Baselines& baselines, const dim4& shape) {
    const array out(1, u32);
    const auto count = [=] {
        const array x = af::randu(shape);
        const array y = af::randu(shape);
        return only(af::count(x * x + y * y < 1));
    };
    return {{count, [=](const Results& found) { return relativeDistance(found[0].as(f32), out.as(f32)); }},
            [&baselines, inside = addressOf<unsigned>(out), points = static_cast<int>(shape[0]),
             seed = 0U]() mutable { baselines.countInCircle(inside, ++seed, points); }};
}

Workload scan(Baselines& baselines, const dim4& shape) {
    return unary(
        baselines, shape, shape, [](const array& x) { return af::accum(x); }, &Baselines::scan, shape[0]);
}

Workload sort(Baselines& baselines, const dim4& shape) {
    const auto sorted = [](const array& x) { return af::sort(x); };
    Workload workload = unary(baselines, shape, shape, sorted, &Baselines::sort, shape[0]);
    workload.bytes.reset();  // No sort makes do with one pass.
    return workload;
}

template <int runLength>
Workload sumByKey(Baselines& baselines, const dim4& shape) {
    const array keys = stored(af::range(shape, 0, s32) / runLength);
    const array values = gaussian(shape);
    const array keysOut((shape[0] + runLength - 1) / runLength, s32);
    const array sums(keysOut.dims());
    const array runs(1, s32);
    const auto reduce = [=] {
        Results out(2);
        af::sumByKey(out[0], out[1], keys, values);
        return out;
    };
    const auto disagreement = [=](const Results& out) {
        return relativeDistance(out[1], sums) + af::count<double>(out[0] != keysOut) +
               std::abs(countOf(out[0]) - runs.scalar<int>());
    };
    return {{reduce, disagreement},
            calling(baselines, &Baselines::sumByKey, addressOf<int>(keysOut), addressOf(sums),
                    addressOf<int>(runs), addressOf<int>(keys), addressOf(values), countOf(keys)),
            bytesOf({keys, values, keysOut, sums})};
}

struct FusedCase {
    const char* name;
    Workload (*prepare)(Baselines&, const dim4& shape);
    dim4 shape;
};

Measurement measureCase(const Platform& platform, const FusedCase& subject) {
    constexpr double batchSeconds = 10e-3;
    const std::unique_ptr<Baselines> baselines = platform.makeBaselines();
    const Workload workload = subject.prepare(*baselines, subject.shape);
    checkAgreement(workload.contest, workload.baseline);
    const Call pause = [&] { baselines->quieten(); };
    Measurement measured =
        measure({.fewestSamples = 9}, batchesOf(evaluating(workload.contest.call), batchSeconds, pause),
                batchesOf(workload.baseline, batchSeconds, pause));
    pause();
    measured.bytes = workload.bytes;
    return measured;
}

}  // namespace

std::vector<Case> fusedCases(const Platform& platform) {
    const dim_t side = platform.isCpu() ? 4096 : 16384;
    const dim_t n = side * side;
    const auto columnsOf = [&](dim_t rows) { return dim4(rows, n / rows); };
    const auto pointsOf = [&](dim_t dimensions) { return dim4(dimensions, n / 256); };
    const FusedCase subjects[] = {
        {"axpy", axpy, n},
        {"black_scholes", blackScholes, n / 4},
        {"stencil", stencil, square(side)},
        {"transpose", transpose, square(side)},
        {"sum_all", sumAll, n},
        {"sum_dim0", sumColumns, square(side)},
        {"sum_dim1", sumRows, square(side)},
        {"sum_short", sumColumns, columnsOf(8)},
        {"distance", squaredDistance, n},
        {"softmax_8", softmax, columnsOf(8)},
        {"softmax_4096", softmax, columnsOf(4096)},
        {"softmax_16384", softmax, columnsOf(16384)},
        {"nearest_3", nearestCentre, pointsOf(3)},
        {"nearest_16", nearestCentre, pointsOf(16)},
        {"nearest_64", nearestCentre, pointsOf(64)},
        {"nearest_128", nearestCentre, pointsOf(128)},
        {"monte_carlo", monteCarlo, n},
        {"scan", scan, n},
        {"sort", sort, n / 4},
        {"by_key_3", sumByKey<3>, n / 2},
        {"by_key_100", sumByKey<100>, n / 2},
        {"by_key_100000", sumByKey<100'000>, n / 2},
        {"small_op", smallExpression, 1024},
    };
    std::vector<Case> cases;
    for (const FusedCase& subject : subjects)
        cases.push_back(
            {withShape(subject.name, subject.shape), [=] { return measureCase(platform, subject); }});
    return cases;
}

}  // namespace kiln::bench
