// Arrays as text.
#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include "ops/sparse.hpp"

namespace kiln::ops {

/// As a number, whatever its type, in the stream's format.
void writeElement(std::ostream& out, const Scalar& element);
const char* nameOf(Format format);

/// What one line of text holds.
enum class Line : bool { column, row };

/// The title, the shape and the elements, with `precision` decimals, in ArrayFire's layout.
std::string toString(std::string_view title, const Array& in, int precision, Line line);
/// The format and the shape, and then the three arrays.
std::string toString(std::string_view title, const Sparse& in, int precision, Line line);

}  // namespace kiln::ops
