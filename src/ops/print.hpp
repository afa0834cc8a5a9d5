// Arrays as text.
#pragma once

#include <string>
#include <string_view>

#include "ops/sparse.hpp"

namespace kiln::ops {

/// What one line of text holds.
enum class Line : bool { column, row };

/// The title, the shape and the elements, with `precision` decimals, in ArrayFire's layout.
std::string toString(std::string_view title, const Array& in, int precision, Line line);
/// The format and the shape, and then the three arrays.
std::string toString(std::string_view title, const Sparse& in, int precision, Line line);

}  // namespace kiln::ops
