// Reductions and draws stay pending so that they can fuse, but users who time them expect `sync` to have
// finished them. `finish` and `EagerScope` of array.hpp keep that promise.
#pragma once

#include "core/node.hpp"

namespace kiln::core {

/// Remembers a node for `finish`, without keeping it alive. Needs the graph's mutex.
void defer(const NodePtr& node);

}  // namespace kiln::core
