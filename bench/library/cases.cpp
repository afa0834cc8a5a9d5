#include "cases.hpp"

#include "suite.hpp"

namespace kiln::bench {
namespace {

Measurement measureCase(const Platform& platform, const LibraryCase& subject, const af::dim4& shape) {
    // What earlier cases left in the pool could hide an allocation.
    af::deviceGC();
    const std::unique_ptr<Peer> peer = platform.makePeer();
    const Contest contest = subject.prepare(*peer, shape);
    const Call runPeer = [&] { peer->run(); };
    checkAgreement(contest, runPeer);
    // Many of Kiln's calls wait for the device, so each side waits after every call.
    return measure({.fewestSeconds = 0.7}, batchesOf(evaluating(contest.call), oneCall),
                   batchesOf(runPeer, oneCall));
}

}  // namespace

std::vector<Case> libraryCases(const Platform& platform) {
    std::vector<Case> cases;
    for (const auto group : {productCases, solverCases, spectrumCases, signalCases}) {
        for (const LibraryCase& subject : group()) {
            if (const auto shape = platform.isCpu() ? subject.cpuShape : subject.cudaShape) {
                cases.push_back({withShape(subject.name, *shape),
                                 [=, size = *shape] { return measureCase(platform, subject, size); }});
            }
        }
    }
    return cases;
}

}  // namespace kiln::bench
