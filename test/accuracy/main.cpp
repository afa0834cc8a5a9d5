// Measures each maths function's worst error against long double, on every target that the machine has.
// Prints Markdown tables, and fails beyond a bound. Usage: kiln_accuracy [SAMPLES]
#include <hwy/targets.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <limits>
#include <mutex>
#include <thread>

#include "accuracy/arguments.hpp"
#include "accuracy/functions.hpp"
#include "core/environment.hpp"
#include "ops/maths_functions.hpp"
#include "support/backends.hpp"
#include "support/compare.hpp"

namespace kiln::test {
namespace {

void activate(const Target& target) {
    hwy::SetSupportedTargetsForTest(target.instructionSets);
    af::setBackend(target.backend);
}

std::vector<Target> availableTargets() {
    const bool requiresGpu = core::environmentText("KILN_REQUIRE_GPU") == "1";
    std::vector<Target> targets = everyTarget();
    std::erase_if(targets, [&](const Target& target) {
        if (target.backend == AF_BACKEND_CPU) return (hwy::SupportedTargets() & target.instructionSets) == 0;
        return !requiresGpu && af_set_backend(target.backend) != AF_SUCCESS;
    });
    return targets;
}

/// The unit in the last place of the magnitude of the finite parts.
template <class T>
Real unitOf(Number value) {
    const auto finite = [](Real part) { return std::isfinite(part) ? part : 0; };
    const Real magnitude = std::hypot(finite(value.real()), finite(value.imag()));
    using Limits = std::numeric_limits<T>;
    return std::ldexp(Real{Limits::epsilon()}, std::max(std::ilogb(magnitude), Limits::min_exponent - 1));
}

/// Infinity counts as the number after the largest, so the edge of overflow may be off by as much as any
/// other result.
template <class T>
Real distance(Real actual, Real expected) {
    using Limits = std::numeric_limits<T>;
    constexpr Real beyond = Limits::max() / (1 - Real{Limits::epsilon()} / 2);
    if (std::isnan(actual)) return INFINITY;
    if (std::abs(expected) > 2 * beyond) return std::isinf(actual) && actual * expected > 0 ? 0 : INFINITY;
    return std::abs(std::clamp(actual, -beyond, beyond) - std::clamp(expected, -beyond, beyond));
}

/// A NaN is wanted exactly where the reference has one, and a real zero must have the right sign.
template <class T>
Real distance(Number actual, Number expected, bool isReal) {
    const auto hasNan = [](Number z) { return std::isnan(z.real()) || std::isnan(z.imag()); };
    if (hasNan(expected)) return hasNan(actual) ? 0 : INFINITY;
    if (isReal && actual.real() == 0 && std::signbit(actual.real()) != std::signbit(expected.real()))
        return INFINITY;
    return std::max(distance<T>(actual.real(), expected.real()), distance<T>(actual.imag(), expected.imag()));
}

struct Worst {
    double ulps = 0;
    Sample sample{};
    Number actual;
};

/// One function in one type, with an element for each target.
struct Row {
    Function function;
    std::vector<Worst> worst;
    std::vector<Host> results;
};

void compute(std::vector<Row>& rows, const Arguments& arguments, const std::vector<Target>& targets) {
    for (Row& row : rows) row.results.clear();
    for (const Target& target : targets) {
        activate(target);
        const af::array x = arguments.first.upload();
        const af::array y = arguments.second.upload();
        std::vector<af::array> results(rows.size());
        std::ranges::transform(rows, results.begin(), [&](Row& row) { return row.function.actual(x, y); });
        evaluateTogether(results);
        for (std::size_t i = 0; i < rows.size(); ++i) rows[i].results.emplace_back(results[i]);
    }
}

template <class T>
void judge(const Row& row, const Arguments& arguments, dim_t i, const std::vector<Target>& targets,
           std::vector<Worst>& worst) {
    Sample sample{arguments.first[i], arguments.second[i], {}, false};
    sample.expected = row.function.expected(sample.x, sample.y);
    if (row.function.ulps == exact) sample.expected = static_cast<T>(sample.expected.real());
    const Real unit = unitOf<T>(sample.expected);
    const bool isReal = !isComplex(row.results[0].type());
    for (std::size_t target = 0; target < targets.size(); ++target) {
        const Number actual = row.results[target][i];
        const Real error = distance<T>(actual, sample.expected, isReal) / unit;
        if (error <= worst[target].ulps) continue;
        sample.onGpu = targets[target].backend == AF_BACKEND_CUDA;
        const Real allowance = row.function.allowance(sample);
        if (std::isfinite(allowance) && error / allowance > worst[target].ulps)
            worst[target] = {static_cast<double>(error / allowance), sample, actual};
    }
}

template <class T>
void judgeOnAllCores(std::vector<Row>& rows, const Arguments& arguments, const std::vector<Target>& targets) {
    constexpr dim_t block = 2048;
    const dim_t count = arguments.first.elements();
    std::atomic<dim_t> nextBlock = 0;
    std::mutex mutex;
    const auto work = [&] {
        for (dim_t start = block * nextBlock++; start < count; start = block * nextBlock++) {
            for (Row& row : rows) {
                std::vector<Worst> worst(targets.size());
                for (dim_t i = start; i < std::min(start + block, count); ++i)
                    judge<T>(row, arguments, i, targets, worst);
                const std::scoped_lock lock(mutex);
                for (std::size_t target = 0; target < targets.size(); ++target) {
                    if (worst[target].ulps > row.worst[target].ulps) row.worst[target] = worst[target];
                }
            }
        }
    };
    std::vector<std::jthread> threads(std::max(std::thread::hardware_concurrency(), 1U));
    for (std::jthread& thread : threads) thread = std::jthread(work);
}

template <class T>
std::vector<Row> measure(af::dtype type, dim_t samples, const std::vector<Target>& targets) {
    std::vector<Row> rows;
    for (const Function& function : functionsOf(type))
        rows.push_back({function, std::vector<Worst>(targets.size()), {}});
    constexpr dim_t samplesAtOnce = 1 << 17;
    for (dim_t done = 0; done < samples; done += samplesAtOnce) {
        const Arguments arguments = drawArguments(type, std::min(samplesAtOnce, samples - done), done);
        compute(rows, arguments, targets);
        judgeOnAllCores<T>(rows, arguments, targets);
    }
    return rows;
}

/// A bound counts from the correctly rounded result, which itself is up to half a unit out.
bool isWithinBound(const Function& function, const Worst& worst) {
    const double bound = worst.sample.onGpu ? function.ulpsOnGpu : function.ulps;
    return worst.ulps <= (bound == exact ? 0 : bound + 0.5);
}

void reportFailure(const Function& function, af::dtype type, const Target& target, const Worst& worst) {
    const auto& [x, y, expected, onGpu] = worst.sample;
    std::fprintf(stderr,
                 "%s in %s on %s is %.3g ULP out: for (%.17Lg, %.17Lg) and (%.17Lg, %.17Lg) it gives "
                 "(%.17Lg, %.17Lg) instead of (%.17Lg, %.17Lg)\n",
                 function.name.c_str(), nameOf(type), target.name, worst.ulps, x.real(), x.imag(), y.real(),
                 y.imag(), worst.actual.real(), worst.actual.imag(), expected.real(), expected.imag());
}

/// Prints one table, and says whether all of it is within the bounds.
bool tabulate(const std::array<af::dtype, 2>& types, dim_t samples, const std::vector<Target>& targets) {
    const std::array rows{measure<float>(types[0], samples, targets),
                          measure<double>(types[1], samples, targets)};
    std::printf("\n| Function | Bound |");
    for (const af::dtype type : types) {
        for (const Target& target : targets) std::printf(" %s %s |", nameOf(type), target.name);
    }
    std::printf("\n|");
    for (std::size_t column = 0; column < 2 + types.size() * targets.size(); ++column) std::printf("---|");

    bool passes = true;
    for (std::size_t i = 0; i < rows[0].size(); ++i) {
        const Function& function = rows[0][i].function;
        std::printf("\n| `%s` | %g", function.name.c_str(), function.ulps);
        if (function.ulpsOnGpu != function.ulps) std::printf(" (CUDA %g)", function.ulpsOnGpu);
        for (std::size_t width = 0; width < types.size(); ++width) {
            for (std::size_t target = 0; target < targets.size(); ++target) {
                const Worst& worst = rows[width][i].worst[target];
                std::printf(" | %.3g", worst.ulps);
                if (isWithinBound(function, worst)) continue;
                reportFailure(function, types[width], targets[target], worst);
                passes = false;
            }
        }
        std::printf(" |");
    }
    std::printf("\n");
    return passes;
}

}  // namespace
}  // namespace kiln::test

int main(int argc, char** argv) {
    using namespace kiln::test;
    dim_t samples = 1 << 21;
    if (argc > 1) {
        const char* end = argv[1] + std::strlen(argv[1]);
        if (argc > 2 || std::from_chars(argv[1], end, samples).ptr != end || samples < 1) {
            std::fprintf(stderr, "Usage: kiln_accuracy [SAMPLES], a positive whole number\n");
            return 2;
        }
    }
    const std::vector<Target> targets = availableTargets();
    std::printf("The worst error over %lld arguments, in units in the last place.\n", samples);
    const bool realsPass = tabulate({f32, f64}, samples, targets);
    return tabulate({c32, c64}, samples, targets) && realsPass ? 0 : 1;
}
