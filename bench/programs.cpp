// Whole programs, as users write array code. Each must first give the answer that mathematics does.
#include <kiln/kiln.h>

#include <cmath>
#include <numbers>
#include <stdexcept>
#include <utility>

#include "suite.hpp"

namespace kiln::bench {
namespace {

using af::array;
using af::dim4;

void requireWithin(double tolerance, double error, const std::string& what) {
    if (error <= tolerance) return;
    throw std::runtime_error(what + " is " + std::to_string(error / tolerance) + " times the tolerance");
}

Measurement measureRuns(const std::function<array()>& program, std::optional<double> leastBytes = {}) {
    Measurement measured = measure({}, batchesOf([&] { program().eval(); }, oneCall));
    measured.bytes = leastBytes;
    return measured;
}

/// Points and centres are columns.
array lloyd(const array& points, array centres, int rounds) {
    const array deep = af::moddims(points, points.dims(0), 1, points.dims(1));
    for (int round = 0; round < rounds; ++round) {
        const array difference = deep - centres;
        array least;
        array nearest;
        af::min(least, nearest, af::sum(difference * difference, 0), 1);
        nearest = af::flat(nearest);
        const array sums = scatter(af::constant(0, centres.dims()), nearest, points, AF_BINARY_ADD, 1);
        const array sizes =
            scatter(af::constant(0, 1, centres.dims(1)), nearest, af::constant(1, 1), AF_BINARY_ADD, 1);
        centres = sums / sizes;
    }
    return centres;
}

/// `shape` is the dimensions by the points, which lie around known centres with a deviation of 1.
Measurement kMeans(const dim4& shape) {
    constexpr int clusters = 16;
    constexpr int rounds = 10;
    const dim_t clusterSize = shape[1] / clusters;
    const array centres = 4 * gaussian({shape[0], clusters});
    const array points = stored(af::tile(centres, 1, clusterSize) + af::randn(shape));
    const auto program = [&] { return lloyd(points, points.cols(0, clusters - 1), rounds); };

    const double standardError = 1 / std::sqrt(clusterSize);
    requireWithin(6 * standardError, af::norm(af::flat(program() - centres), AF_NORM_VECTOR_INF),
                  "the centres' error");
    return measureRuns(program, rounds * bytesOf({points}));
}

/// The boundary stays at zero. `rate` is the diffusivity times the time step, over the spacing squared.
array diffuse(array u, double rate, int steps) {
    const auto [before, inner, after] = Neighbours{};
    array next = af::constant(0, u.dims());
    for (int step = 0; step < steps; ++step) {
        next(inner, inner) = (1 - 4 * rate) * u(inner, inner) +
                             rate * (u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after));
        std::swap(u, next);
    }
    return u;
}

Measurement heat(const dim4& shape) {
    constexpr double rate = 0.2;
    constexpr int steps = 50;
    // With 32 points to half a wave, one step decays it by 0.4%, and the scheme's error in all is 0.02%.
    const dim_t halfWaves = shape[0] / 32;
    const double wavenumber = std::numbers::pi * halfWaves / (shape[0] - 1);
    const array wave = af::sin(wavenumber * af::range(dim4(shape[0]), 0, f64)).as(f32);
    const array mode = stored(wave * wave.T());
    const auto program = [&] { return diffuse(mode, rate, steps); };

    const double decay = std::exp(-2 * rate * wavenumber * wavenumber * steps);
    requireWithin(1e-3, relativeDistance(program(), decay * mode), "the distance from the decayed mode");
    return measureRuns(program, 2 * steps * bytesOf({mode}));
}

/// A call on the geometric mean of a price at even intervals over one year. The price starts at 1.
struct AsianOption {
    double strike = 1;
    double interest = 0.05;
    double volatility = 0.3;

    double drift() const { return interest - volatility * volatility / 2; }

    array simulate(dim_t paths, dim_t dates) const {
        const double interval = 1.0 / dates;
        const array returns = drift() * interval + volatility * std::sqrt(interval) * af::randn(paths, dates);
        const array average = af::exp(af::mean(af::accum(returns, 1), 1));
        return std::exp(-interest) * af::mean(af::max(average - strike, 0.0));
    }
};

/// `shape` is the paths by the dates.
Measurement asianOption(const dim4& shape) {
    const AsianOption option;
    const auto program = [&] { return option.simulate(shape[0], shape[1]); };

    // The logarithm of the average is normal.
    const auto dates = static_cast<double>(shape[1]);
    const double mean = option.drift() * (dates + 1) / (2 * dates);
    const double deviation = option.volatility * std::sqrt((dates + 1) * (2 * dates + 1) / 6) / dates;
    const double forward = std::exp(mean + deviation * deviation / 2);
    const double d2 = (mean - std::log(option.strike)) / deviation;
    const auto cdf = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
    const double price =
        std::exp(-option.interest) * (forward * cdf(d2 + deviation) - option.strike * cdf(d2));
    // The payoff varies less than the average does.
    const double standardError = forward * std::sqrt(std::expm1(deviation * deviation) / shape[0]);
    requireWithin(4 * standardError, std::abs(program().scalar<float>() - price), "the price's error");
    return measureRuns(program);
}

struct Solution {
    array x;
    int iterations = 0;
};

/// Solves -laplacian(x) = b on a 3-D grid whose boundary is zero, until the residual is `tolerance` of b.
Solution solvePoisson(const array& b, double tolerance) {
    const auto [before, inner, after] = Neighbours{};
    // Far more than it needs, so that a fault cannot make it loop for ever.
    const dim_t mostIterations = 10 * b.dims(0);
    Solution solution{af::constant(0, b.dims())};
    array r = b;
    array p = b;
    array q = af::constant(0, b.dims());
    auto squaredNorm = af::sum<double>(r * r);
    const double goal = tolerance * tolerance * squaredNorm;
    for (; squaredNorm > goal && solution.iterations < mostIterations; ++solution.iterations) {
        q(inner, inner, inner) = 6 * p(inner, inner, inner) - p(before, inner, inner) -
                                 p(after, inner, inner) - p(inner, before, inner) - p(inner, after, inner) -
                                 p(inner, inner, before) - p(inner, inner, after);
        const double length = squaredNorm / af::sum<double>(p * q);
        solution.x += length * p;
        r -= length * q;
        af::eval(solution.x, r);
        const double previous = std::exchange(squaredNorm, af::sum<double>(r * r));
        p = r + squaredNorm / previous * p;
    }
    return solution;
}

Measurement conjugateGradients(const dim4& shape) {
    constexpr double tolerance = 1e-3;
    const af::seq inner = Neighbours{}.inner;
    array b = af::constant(0, shape);
    b(inner, inner, inner) = af::randn(shape[0] - 2, shape[1] - 2, shape[2] - 2);

    // The true residual is found in f64, and by a convolution, which has no code in common with the solver.
    const Solution solution = solvePoisson(b, tolerance);
    array filter = af::constant(0, 3, 3, 3, f64);
    filter(af::span, 1, 1) = -1;
    filter(1, af::span, 1) = -1;
    filter(1, 1, af::span) = -1;
    filter(1, 1, 1) = 6;
    const array reached = af::convolve3(solution.x.as(f64), filter);
    requireWithin(1.1 * tolerance, relativeDistance(reached(inner, inner, inner), b(inner, inner, inner)),
                  "the true residual");
    // An iteration must read and write each of x, r and p.
    return measureRuns([&] { return solvePoisson(b, tolerance).x; }, 6 * solution.iterations * bytesOf({b}));
}

}  // namespace

std::vector<Case> programCases(const Platform& platform) {
    const auto sized = [&](const char* name, Measurement (*program)(const dim4&), const dim4& cpu,
                           const dim4& cuda) {
        const dim4 shape = platform.isCpu() ? cpu : cuda;
        return Case{withShape(name, shape), [=] { return program(shape); }};
    };
    return {sized("k_means", kMeans, {16, 1 << 19}, {16, 1 << 23}),
            sized("heat", heat, square(4096), square(16384)),
            sized("asian_option", asianOption, {1 << 18, 64}, {1 << 22, 64}),
            sized("conjugate_gradients", conjugateGradients, {128, 128, 128}, {256, 256, 256})};
}

}  // namespace kiln::bench
