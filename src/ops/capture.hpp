#pragma once

#include "core/step.hpp"

namespace kiln::ops {

/// See kiln::capture. The step runs on the device of its variables, or on the active one if all are empty.
std::unique_ptr<core::Step> capture(const std::vector<core::Variable>& variables,
                                    const std::function<void()>& body);

}  // namespace kiln::ops
