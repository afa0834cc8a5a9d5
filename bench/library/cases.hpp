// The functions that wrap a library, and their inputs.
#pragma once

#include <arrayfire.h>

#include <functional>
#include <optional>
#include <vector>

#include "contest.hpp"
#include "peer.hpp"

namespace kiln::bench {

struct LibraryCase {
    const char* name;
    /// Makes the inputs, and lists the peer's calls.
    std::function<Contest(Peer&, const af::dim4& shape)> prepare;
    /// A backend that has no shape does not run the case.
    std::optional<af::dim4> cpuShape;
    std::optional<af::dim4> cudaShape;
};

std::vector<LibraryCase> productCases();
std::vector<LibraryCase> solverCases();
std::vector<LibraryCase> spectrumCases();
std::vector<LibraryCase> signalCases();

inline const af::dim4 smallBatch = square(32, 10'000);

// Stored inputs.

/// Its singular values, and the size of its determinant, are near 1.
af::array nearIdentity(const af::dim4& shape);
/// `nearIdentity` with its rows shuffled. LU must swap them, and rounding cannot change its choice of pivots.
af::array shuffledNearIdentity(const af::dim4& shape);
af::array positiveDefinite(const af::dim4& shape);

}  // namespace kiln::bench
