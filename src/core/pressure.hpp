#pragma once

#include "core/node.hpp"

namespace kiln::core {

/// Evaluates a new node if the user's memory manager wants its inputs back.
void relievePressure(const NodePtr& node);

}  // namespace kiln::core
