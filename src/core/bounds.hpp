// Keeps pending work bounded, so that a loop which never calls `eval` is fine.
#pragma once

#include "core/node.hpp"

namespace kiln::core {

/// The most nodes that a pending node may reach.
inline constexpr int maxPendingNodes = 128;
/// A lower limit that the user has asked for.
inline std::atomic<int> pendingNodeLimit = maxPendingNodes;
/// The most memory that it may keep alive after the handles are gone, in units of its largest array.
inline constexpr std::size_t maxRetainedArrays = 6;

/// Fills in a new node's bounds from its operands'. Needs the graph's mutex.
void estimateBounds(Node& node);

/// A node to evaluate because the new node `root` is over a limit; null if it is not. Needs the graph's
/// mutex.
NodePtr chooseCut(const NodePtr& root);

}  // namespace kiln::core
