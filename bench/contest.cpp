#include "contest.hpp"

#include <stdexcept>
#include <string>

namespace kiln::bench {

Contest expecting(const af::array& peersResult, const std::function<af::array()>& call) {
    return {[=] { return only(call()); },
            [=](const Results& results) { return relativeDistance(results[0], peersResult); }};
}

void checkAgreement(const Contest& contest, const Call& peer) {
    // Rounding in f32 or f16 stays well below this, and a wrong result far above.
    constexpr double tolerance = 3e-3;
    // The peer goes first, so that it shows if it spoils its input.
    peer();
    af::sync();
    const double disagreement = contest.disagreement(contest.call());
    if (disagreement <= tolerance) return;
    throw std::runtime_error("the results differ from the peer's by " + std::to_string(disagreement));
}

}  // namespace kiln::bench
