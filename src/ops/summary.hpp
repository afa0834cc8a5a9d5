// Arrays as text of a bounded length, for operator<<.
#pragma once

#include <ios>
#include <string>

#include "ops/sparse.hpp"

namespace kiln::ops {

/// The shape and the type, and then each matrix row by row. Numbers are as `format` would write them.
std::string summary(const Array& in, const std::ios& format);
/// The same, with a line for each entry.
std::string summary(const Sparse& in, const std::ios& format);

}  // namespace kiln::ops
