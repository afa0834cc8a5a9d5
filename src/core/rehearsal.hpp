// Finds the kernels that an evaluation would launch, without running or changing anything.
#pragma once

#include <span>
#include <vector>

#include "core/node.hpp"

namespace kiln::core {

/// The kernels that `device` would get if each of `steps` were evaluated in turn, once the nodes
/// `storedMeanwhile` have been stored. The results' addresses are made up: aligned as real
/// ones are, above them all, and each used once.
std::vector<Kernel> rehearse(const Device& device, std::span<const Nodes> steps,
                             const Nodes& storedMeanwhile = {});

}  // namespace kiln::core
