// Reads a table from a CSV file, as spreadsheets and scripts write them.
#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace regress {

/// A fault in the user's data, with a message that says where it is.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Throws InputError with the system's reason.
std::string readFile(const std::string& path);

/// The text with its control characters written as escapes, so that it prints on one line.
std::string printable(std::string_view text);

/// A table of text and numbers. Commas, semicolons or tabs separate its fields, which may
/// be quoted or padded. The header is optional. Empty rows and lines that begin with "# " are skipped.
class Table {
public:
    /// "1,234" is a number either way, so the decimal mark is the caller's to give.
    explicit Table(std::string text, char decimalMark = '.');
    // The cells point into the text.
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;

    std::size_t rows() const { return lines_.size(); }
    /// From the header, where one may be empty; without one, "column1", "column2" and so on.
    const std::vector<std::string>& names() const { return names_; }
    /// The index of the column with this name, or else this number, counted from 1.
    std::size_t find(std::string_view column) const;

    std::string_view cell(std::size_t row, std::size_t column) const {
        return cells_[row * names_.size() + column];
    }
    /// Empty unless all of the text is one number, which may be infinite or NaN.
    std::optional<double> parseNumber(std::string_view text) const;
    /// These columns, one after another, the fitted one first. Throws at the first cell that is no finite
    /// number.
    std::vector<double> numbers(const std::vector<std::size_t>& columns) const;

private:
    bool looksNumeric(std::string_view text) const;
    bool isHeader(const std::vector<std::string_view>& fields, std::size_t line) const;
    [[noreturn]] void rejectCell(std::size_t row, std::size_t column, bool isFitted) const;

    std::string text_;
    char decimalMark_;
    std::vector<std::string> names_;
    std::vector<std::string_view> cells_;
    /// The line of the file on which each row begins.
    std::vector<std::size_t> lines_;
};

}  // namespace regress
