// Reductions and draws stay pending so that they can fuse, but users who time them expect `sync` to have
// finished them. `finish` and `EagerScope` of array.hpp keep that promise.
#pragma once

#include "core/node.hpp"

namespace kiln::core {

/// A pending reduction keeps a whole array alive for the sake of a small one, so a history of them would fill
/// the memory. Only the latest few may wait.
inline constexpr std::size_t maxPendingReductions = 6;

/// Remembers a node for `finish`, without keeping it alive. Returns an older reduction that has to be
/// evaluated now, if there is one. Needs the graph's mutex.
[[nodiscard]] NodePtr defer(const NodePtr& node);

}  // namespace kiln::core
