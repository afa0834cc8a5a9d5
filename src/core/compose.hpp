#pragma once

#include <variant>

#include "core/space.hpp"

namespace kiln::core {

/// Asks for an axis to become two: `inner` points, then the rest.
struct Split {
    int axis;
    Index inner;
};

struct NotAffine {};

using Composition = std::variant<IndexMap, Split, NotAffine>;

/// `into` takes each point of `outer` to the number of a point of `inner`, and `onward` takes that point to
/// a position. Gives the one map that does both, or a split of `outer` that may make one possible.
Composition compose(const Space& outer, const IndexMap& into, const Space& inner, const IndexMap& onward);

}  // namespace kiln::core
