// The ways in which an operand can lie in memory, and the sizes at which kernels change their behaviour.
#pragma once

#include <array>
#include <ostream>
#include <vector>

#include "support/host.hpp"

namespace kiln::test {

enum class View {
    dense,
    offset,      // starts at an odd element of a larger parent, and so is unaligned
    stepped,     // every second row and third column of its parent
    reversed,    // negative strides on the first two axes
    transposed,  // the second axis is the fastest
    broadcast,   // a zero stride on the last axis that is longer than 1
};

inline constexpr std::array allViews{View::dense,    View::offset,     View::stepped,
                                     View::reversed, View::transposed, View::broadcast};

const char* nameOf(View view);

/// The same values on the host and on the active backend.
struct Operand {
    Host host;
    af::array array;
};

/// Keeps `values`, except that a broadcast repeats their first slice. What the view leaves out of its parent
/// is NaN, or 101 in an integer type, so that reading it shows.
Operand makeOperand(const Host& values, View view);

/// The lengths around each edge of a vector, warp, block or tile, from `shortest` to `longest`.
std::vector<dim_t> edgeSizes(dim_t shortest = 1, dim_t longest = 32 * 8192 + 1);
/// Short, long, odd and even extents on each side.
std::vector<af::dim4> edgeMatrices();

}  // namespace kiln::test
