// Users' operators. They are traced by running them once on arguments that have no values.
#pragma once

#include <vector>

#include "core/array.hpp"
#include "core/kernel.hpp"

namespace kiln::core {

inline constexpr std::size_t maxOperatorSteps = 512;
/// Its scalars, and the arrays of one element that it reads.
inline constexpr std::size_t maxOperatorConstants = 64;

struct TracedOperator {
    /// From graph::argument: the members of the left state, and then those of the right.
    std::vector<Array> arguments;
    /// One element each, in the types of the members.
    std::vector<Array> results;
};

/// An operator whose scalars and loads are still its own.
struct LoweredOperator {
    /// Evaluates the arrays that it reads. Throws Status::size if it is above the limits.
    explicit LoweredOperator(const TracedOperator& traced);

    /// Hands the scalars and loads to a kernel.
    Operator placeIn(Kernel& kernel) const;
    /// What they add to a kernel's arguments, at most.
    std::size_t argumentBytes() const;

    Kernel body;
    std::vector<Value> results;
    std::vector<Storage> memory;
};

}  // namespace kiln::core
