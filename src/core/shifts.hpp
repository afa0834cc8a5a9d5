// When a neighbour can be a shifted load.
#pragma once

#include "core/compose.hpp"
#include "core/node.hpp"

namespace kiln::core {

/// The shifts of a neighbour that is read through `map`, along the kernel's axes. Each axis that it shifts
/// must be one of those, whole and alone: a step along a diagonal moves along two. `axes` has the loops too.
std::variant<Shifts, Split, NotAffine> alignShifts(const Expression& neighbour, const IndexMap& map,
                                                   const Space& kernel, const Space& axes);

}  // namespace kiln::core
