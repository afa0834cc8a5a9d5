// A call of Kiln's, timed against its peer.
#pragma once

#include <arrayfire.h>

#include <functional>
#include <vector>

#include "peer.hpp"

namespace kiln::bench {

using Results = std::vector<af::array>;

struct Contest {
    std::function<Results()> call;
    /// How far the results of the first call are from the peer's, as a sum of `relativeDistance`s.
    std::function<double(const Results&)> disagreement;
};

/// For a call whose one result should equal an array that the peer writes.
Contest expecting(const af::array& peersResult, const std::function<af::array()>& call);

double relativeDistance(const af::array& found, const af::array& expected);

struct Measurement {
    /// Medians, over the pairs of calls.
    double kilnSeconds;
    double peerSeconds;
    double ratio;
    int pairs;
    /// What Kiln's pool asked of the driver or the system in all those calls.
    unsigned long long allocations;
};

/// Throws if the two sides disagree.
Measurement measure(const Contest& contest, Peer& peer);

double secondsOf(const Call& call);

}  // namespace kiln::bench
