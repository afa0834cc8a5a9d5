// How everything is timed.
#pragma once

#include <functional>
#include <optional>

#include "arrays.hpp"

namespace kiln::bench {

/// May leave its work queued on Kiln's stream.
using Call = std::function<void()>;
/// Takes one sample of the seconds that a piece of work needs.
using Sampler = std::function<double()>;

struct Effort {
    int fewestSamples = 5;
    /// Sampling goes on for at least this long.
    double fewestSeconds = 0;
};

struct Measurement {
    /// The median of the samples, and their interquartile range over it.
    double seconds = 0;
    double spread = 0;
    int samples = 0;
    std::optional<double> peerSeconds;
    /// The median of the ratios of Kiln's sample to the peer's next.
    std::optional<double> ratio;
    /// The least that the work must read and write, if bandwidth is what bounds it.
    std::optional<double> bytes;
    /// What Kiln's pool asked of the driver or the system during the samples.
    std::optional<double> allocations;
};

Measurement measure(const Effort& effort, const Sampler& kiln, const Sampler& peer = {});

/// A sample is the mean of a batch of calls that ends in one wait, and lasts about `batchSeconds` or one
/// call. `call` must have run before, so that its kernels are compiled. If there is a `pause`, each batch
/// comes after it and after an untimed call.
Sampler batchesOf(const Call& call, double batchSeconds, const Call& pause = {});
/// The `batchSeconds` for a wait after every call.
constexpr double oneCall = 0;

/// The mean of that many calls, with a wait after the last.
double secondsOf(const Call& call, int calls = 1);

/// Evaluates the results, and drops them.
Call evaluating(const std::function<Results()>& call);

}  // namespace kiln::bench
