// What the nonlinear and the iterative filters share.
#pragma once

#include "ops/operators.hpp"

namespace kiln::ops {

inline Array squared(const Array& in) { return in * in; }

/// Throws Status::argument for 0, and for a count so large that it was probably a negative one.
inline void checkIterations(Index iterations) {
    constexpr Index most = 1'000'000;
    if (iterations < 1 || iterations > most)
        fail(Status::argument, "iterations is ", iterations, ", but must be 1 to ", most);
}

}  // namespace kiln::ops
