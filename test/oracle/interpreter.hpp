#pragma once

#include "core/kernel.hpp"

namespace kiln::oracle {

/// Runs a kernel one point and one instruction at a time, in order: the meaning of kernel.hpp as code.
void interpret(const core::Kernel& kernel);

}  // namespace kiln::oracle
