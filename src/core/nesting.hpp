// When a reduction becomes part of the kernel that reads it: as a fold, or by making that a row kernel.
#pragma once

#include "core/node.hpp"

namespace kiln::core {

/// A reduction as one line of its operand for each of its results.
struct Line {
    /// Nothing if the combined axes are not neighbours.
    static std::optional<Line> of(const Expression& reduction);

    /// From the reduction's elements to the first element of their lines.
    IndexMap starts;
    Index length;
    Index stride;
};

/// Whether each point of a kernel with this many should run along its own line.
bool isWorthALoop(const Node& reduction, const Line& line, Index points);

/// Whether a kernel with this many points should be worked in rows, a line each.
bool isWorthRows(const Line& line, Index points);

}  // namespace kiln::core
