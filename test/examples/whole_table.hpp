// All that the example's CSV reader makes of a text.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "csv.hpp"

/// Read as one block.
class WholeTable {
public:
    explicit WholeTable(const std::string& text, char decimalMark = '.')
        : file_(text), reader_(file_, decimalMark, text.size() + 1), table_(*reader_.next()) {}

    const std::vector<std::string>& names() const { return reader_.layout().names; }
    std::size_t find(std::string_view column) const { return reader_.layout().find(column); }
    std::size_t rows() const { return table_.rows(); }
    std::string_view cell(std::size_t row, std::size_t column) const { return table_.cell(row, column); }
    std::vector<double> numbers(const std::vector<std::size_t>& columns) const {
        return table_.numbers(columns, 0, rows());
    }

private:
    std::istringstream file_;
    regress::Reader reader_;
    const regress::Table& table_;
};

/// Row after row, when the text is read in blocks of so many bytes.
inline std::vector<std::string> cellsOf(const std::string& text, std::size_t blockBytes,
                                        char decimalMark = '.') {
    std::istringstream file(text);
    regress::Reader reader(file, decimalMark, blockBytes);
    const std::size_t width = reader.layout().names.size();
    std::vector<std::string> cells;
    while (const regress::Table* table = reader.next()) {
        for (std::size_t i = 0; i < table->rows() * width; ++i)
            cells.emplace_back(table->cell(i / width, i % width));
    }
    return cells;
}
