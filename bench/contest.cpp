#include "contest.hpp"

#include <af/internal.h>

#include <stdexcept>
#include <string>

namespace kiln::bench {

Contest expecting(const af::array& peersResult, const std::function<af::array()>& call) {
    return {[=] { return only(call()); },
            [=](const Results& results) { return relativeDistance(results[0], peersResult); }};
}

double relativeDistance(const af::array& found, const af::array& expected) {
    if (found.dims() != expected.dims())
        throw std::runtime_error("a result differs from the peer's in shape");
    return af::norm(af::flat(found - expected)) / af::norm(af::flat(expected));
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

void* addressOf(const af::array& array) {
    void* memory = af::getRawPtr(array);
    if (!af::isLinear(array) || af::getOffset(array) != 0) throw std::logic_error("a peer was given a view");
    return memory;
}

}  // namespace kiln::bench
