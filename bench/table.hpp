// The output, which awk and gnuplot can read: white space between columns, `-` for no value, and `#` before
// each line that is neither the header nor a row.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure.hpp"

namespace kiln::bench {

struct Cell {
    const char* column;
    int width;
    int decimals;
    std::optional<double> value;
};

using Row = std::vector<Cell>;

/// `copyRate` is in bytes read and written per second.
Row rowOf(const Measurement& measured, double copyRate);

/// Describes the active backend, and names the columns.
void printHeading(double copyRate);
void printRow(const std::string& name, const Row& row);
void printRemark(const std::string& text);

}  // namespace kiln::bench
