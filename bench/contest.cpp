#include "contest.hpp"

#include <kiln/kiln.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string>

namespace kiln::bench {
namespace {

/// Rounding in f32 or f16 stays well below this, and a wrong result far above.
constexpr double tolerance = 3e-3;
constexpr int fewestPairs = 5;
constexpr double secondsPerContest = 0.7;

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void checkAgreement(const Contest& contest, Peer& peer) {
    // The peer goes first, so that it shows if it spoils its input.
    peer.run();
    const double disagreement = contest.disagreement(contest.call());
    if (disagreement <= tolerance) return;
    throw std::runtime_error("the results differ from the peer's by " + std::to_string(disagreement));
}

}  // namespace

Contest expecting(const af::array& peersResult, const std::function<af::array()>& call) {
    return {[=] { return Results{call()}; },
            [=](const Results& results) { return relativeDistance(results[0], peersResult); }};
}

double relativeDistance(const af::array& found, const af::array& expected) {
    if (found.dims() != expected.dims())
        throw std::runtime_error("a result differs from the peer's in shape");
    return af::norm(af::flat(found - expected)) / af::norm(af::flat(expected));
}

double secondsOf(const Call& call) {
    const auto start = std::chrono::steady_clock::now();
    call();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Measurement measure(const Contest& contest, Peer& peer) {
    checkAgreement(contest, peer);

    const Call runKiln = [&] {
        const Results results = contest.call();
        for (const af::array& result : results) result.eval();
        af::sync();
    };
    const Call runPeer = [&] { peer.run(); };
    // The check was a first warm-up, but it left the caches and the pool in a state of its own.
    runKiln();
    runPeer();

    // The two take turns, so that a change in clock speed or load meets both.
    std::vector<double> kilnSeconds;
    std::vector<double> peerSeconds;
    std::vector<double> ratios;
    const unsigned long long allocationsBefore = counters().allocations;
    int pairs = 0;
    for (double spent = 0; pairs < fewestPairs || spent < secondsPerContest; ++pairs) {
        kilnSeconds.push_back(secondsOf(runKiln));
        peerSeconds.push_back(secondsOf(runPeer));
        ratios.push_back(kilnSeconds.back() / peerSeconds.back());
        spent += kilnSeconds.back() + peerSeconds.back();
    }
    return {median(kilnSeconds), median(peerSeconds), median(ratios), pairs,
            counters().allocations - allocationsBefore};
}

}  // namespace kiln::bench
