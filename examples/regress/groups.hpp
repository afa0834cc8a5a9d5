// Divides rows into groups, and summarises each group's residuals with reductions by key.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "fit.hpp"

namespace regress {

struct Groups {
    std::vector<std::string> labels;
    /// For a chunk and its fitted values, each row's index into `labels`, as u32.
    std::function<af::array(const Chunk& chunk, const af::array& fitted)> ofRows;
};

/// A group for each label that any rank has: in numerical order if all are numbers, else in order of text.
Groups groupByLabel(const Team& team, const Share& share, const Layout& layout);

/// Bins of equal width, from the least fitted value to the greatest. Some may be empty. Values that differ
/// only by rounding get one bin.
Groups groupIntoBins(const Team& team, const Share& share, const Fit& fit, unsigned bins);

struct Summary {
    std::size_t rows = 0;
    double mean = 0;
    double rootMeanSquare = 0;
    double largestMagnitude = 0;
};

/// One for each label, of all the ranks' rows.
std::vector<Summary> summarise(const Team& team, const Share& share, const Fit& fit, const Groups& groups);

}  // namespace regress
