// Divides rows into groups, and summarises each group's residuals with reductions by key.
#pragma once

#include <arrayfire.h>

#include <cstddef>
#include <string>
#include <vector>

#include "csv.hpp"

namespace regress {

struct Groups {
    std::vector<std::string> labels;
    /// Each row's index into `labels`.
    std::vector<unsigned> ofRow;
};

/// A group for each value in a column: in numerical order if all are numbers, else in order of text.
Groups groupByColumn(const Table& table, std::size_t column);

/// Bins of equal width, from the least value to the greatest. Some may be empty. Values that differ only by
/// rounding get one bin.
Groups groupIntoBins(const af::array& values, unsigned bins);

struct Summary {
    unsigned rows = 0;
    double mean = 0;
    double rootMeanSquare = 0;
    double largestMagnitude = 0;
};

/// One summary for each label.
std::vector<Summary> summarise(const af::array& residuals, const Groups& groups);

}  // namespace regress
