// Arrays in NumPy's .npy files. Element (i, j, k, l) is a[i, j, k, l], whichever order a file has.
#pragma once

#include "ops/npy_header.hpp"

namespace kiln::ops::npy {

/// Gives an array on the active device. That of a file in C order is a pending transpose.
Array load(const std::string& path);
/// See axesToShow for `ndims`.
void save(const std::string& path, const Array& in, Order order, int ndims, std::endian byteOrder);

}  // namespace kiln::ops::npy
