// A call of Kiln's, checked against a peer before the two are timed.
#pragma once

#include <arrayfire.h>

#include <functional>

#include "measure.hpp"

namespace kiln::bench {

struct Contest {
    std::function<Results()> call;
    /// How far the results of the first call are from the peer's, as a sum of `relativeDistance`s.
    std::function<double(const Results&)> disagreement;
};

/// For a call whose one result should equal an array that the peer writes.
Contest expecting(const af::array& peersResult, const std::function<af::array()>& call);

/// Runs each side once, and throws if they disagree.
void checkAgreement(const Contest& contest, const Call& peer);

}  // namespace kiln::bench
