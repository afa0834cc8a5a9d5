// Cuts the graph into kernels and hands them to the backends.
#pragma once

#include "core/lower.hpp"

namespace kiln::core {

/// Stores pending nodes. Those that can share a kernel do.
void evaluate(const Nodes& nodes);

/// See Services::upcomingKernels.
std::vector<Kernel> upcomingKernels(const Device& device);

/// Moves a stored node's elements to a buffer of its own. Its value does not change.
void detach(const NodePtr& node);

/// Lowers a request for work that runs at the call, first storing whatever cannot be fused into it.
Lowered prepare(const Request& request);

/// Queues a kernel whose sink has been added.
void launch(Device& device, Lowered& lowered);

/// Writes a value through a map into memory that the value does not read.
void storeInto(void* data, const IndexMap& map, const NodePtr& value);

}  // namespace kiln::core
