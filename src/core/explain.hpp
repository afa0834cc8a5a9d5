#pragma once

#include <string>

#include "core/array.hpp"

namespace kiln::core {

/// See kiln::explain.
std::string explain(const Array& array);

}  // namespace kiln::core
