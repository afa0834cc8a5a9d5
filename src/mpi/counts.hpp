// Counts are u32, but all ranks together may pass that, so they travel as u64.
#pragma once

#include <limits>

#include "mpi/courier.hpp"

namespace kiln::mpi {

/// Throws unless u32 holds them all. Waits.
inline void checkCountsFit(const af::array& counts) {
    if (counts.isempty() || !af::anyTrue<bool>(counts > std::numeric_limits<unsigned>::max())) return;
    fail(Status::size, "a count is beyond 2^32 - 1, which u32 cannot hold; sum an array of u64 instead");
}

}  // namespace kiln::mpi
