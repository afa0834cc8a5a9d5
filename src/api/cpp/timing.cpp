// af/timing.h
#include <algorithm>
#include <chrono>

#include "api/cpp/call.hpp"

namespace af {
namespace {

using Clock = std::chrono::steady_clock;

thread_local timer lastStarted;

timer now() {
    const auto micros =
        std::chrono::duration_cast<std::chrono::microseconds>(Clock::now().time_since_epoch()).count();
    return {{micros / 1'000'000, micros % 1'000'000}};
}

double secondsFor(void (*fn)(), long long calls) {
    sync();
    const Clock::time_point start = Clock::now();
    for (long long call = 0; call < calls; ++call) fn();
    sync();
    return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

timer timer::start() { return lastStarted = now(); }
double timer::stop() { return stop(lastStarted); }

double timer::stop(timer start) {
    const timeval finish = now().val;
    return static_cast<double>(finish.tv_sec - start.val.tv_sec) +
           static_cast<double>(finish.tv_usec - start.val.tv_usec) * 1e-6;
}

double timeit(void (*fn)()) {
    // Long enough that one wait for the device is a negligible part of a sample.
    constexpr double sampleSeconds = 0.02;
    CHECKED(kiln::api::required(fn, "fn"));
    const kiln::core::EagerScope eager;

    fn();  // compiles its kernels and fills the pool
    long long calls = 1;
    while (secondsFor(fn, calls) < sampleSeconds) calls *= 2;

    std::array<double, 9> samples{};
    for (double& sample : samples) sample = secondsFor(fn, calls) / static_cast<double>(calls);
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
}

}  // namespace af
