#include "measure.hpp"

#include <kiln/kiln.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "quantile.hpp"

namespace kiln::bench {
namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Each batch sizes the next, so that one disturbed batch does not make all the others short.
struct Batches {
    Call call;
    double batchSeconds;
    Call pause;
    int calls = 1;

    double operator()() {
        if (pause) {
            pause();
            secondsOf(call);
        }
        const double seconds = secondsOf(call, calls);
        calls = std::max(1, static_cast<int>(batchSeconds / seconds));
        return seconds;
    }
};

}  // namespace

Measurement measure(const Effort& effort, const Sampler& kiln, const Sampler& peer) {
    std::vector<double> kilnSeconds;
    std::vector<double> peerSeconds;
    std::vector<double> ratios;
    const unsigned long long allocationsBefore = counters().allocations;
    const Clock::time_point start = Clock::now();
    // The two take turns, so that a change in clock speed or load meets both.
    while (std::ssize(kilnSeconds) < effort.fewestSamples || secondsSince(start) < effort.fewestSeconds) {
        kilnSeconds.push_back(kiln());
        if (!peer) continue;
        peerSeconds.push_back(peer());
        ratios.push_back(kilnSeconds.back() / peerSeconds.back());
    }

    Measurement measured;
    measured.seconds = median(kilnSeconds);
    measured.spread = (quantile(kilnSeconds, 0.75) - quantile(kilnSeconds, 0.25)) / measured.seconds;
    measured.samples = static_cast<int>(kilnSeconds.size());
    measured.allocations = static_cast<double>(counters().allocations - allocationsBefore);
    if (peer) {
        measured.peerSeconds = median(peerSeconds);
        measured.ratio = median(ratios);
    }
    return measured;
}

Sampler batchesOf(const Call& call, double batchSeconds, const Call& pause) {
    af::sync();
    Batches batches{call, batchSeconds, pause};
    // These warm the caches and the pool. The time of a lone short call is mostly its wait, so it takes a
    // second batch to find the size.
    batches();
    if (batches.calls > 1) batches();
    return batches;
}

double secondsOf(const Call& call, int calls) {
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < calls; ++i) call();
    af::sync();
    return secondsSince(start) / calls;
}

Call evaluating(const std::function<Results()>& call) {
    return [=] {
        for (const af::array& result : call()) result.eval();
    };
}

}  // namespace kiln::bench
