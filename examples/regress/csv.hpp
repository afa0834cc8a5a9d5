// Reads a table from a CSV file, as spreadsheets and scripts write them, a block at a time.
#pragma once

#include <cstddef>
#include <functional>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scanner.hpp"
#include "text.hpp"

namespace regress {

/// What the top of a file says about all its rows.
struct Layout {
    /// The index of the column with this name, or else this number, counted from 1.
    std::size_t find(std::string_view column) const;
    /// Empty unless all of the text is one number, which may be infinite or NaN.
    std::optional<double> parseNumber(std::string_view text) const;
    bool looksNumeric(std::string_view text) const;

    /// "1,234" is a number either way, so this is the caller's to give.
    char decimalMark = '.';
    char separator = ',';
    /// From the header, where one may be empty; without one, "column1", "column2" and so on.
    std::vector<std::string> names;
    /// That of the header, or else of the first row.
    std::size_t firstLine = 0;
    Place firstRow;
};

/// Some rows, of text and numbers.
class Table {
public:
    explicit Table(const Layout& layout) : layout_(layout) {}
    // The cells point into the text.
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;

    std::size_t rows() const { return lines_.size(); }
    std::string_view cell(std::size_t row, std::size_t column) const {
        return cells_[row * layout_.names.size() + column];
    }
    /// Of `count` rows from `first` on: these columns, one after another, the fitted one first. Throws at the
    /// first cell that is no finite number.
    std::vector<double> numbers(const std::vector<std::size_t>& columns, std::size_t first,
                                std::size_t count) const;

private:
    friend class Reader;

    void addRow(Fields& fields, std::size_t line);
    [[noreturn]] void rejectCell(std::size_t row, std::size_t column, bool isFitted) const;

    const Layout& layout_;
    std::string text_;
    std::vector<std::string_view> cells_;
    /// The line of the file on which each row begins.
    std::vector<std::size_t> lines_;
};

/// Commas, semicolons or tabs separate the fields, which may be quoted or padded. The header is optional.
/// Empty rows and lines that begin with "# " are skipped.
class Reader {
public:
    /// Reads as far as the first row.
    explicit Reader(std::istream& file, char decimalMark = '.', std::size_t blockBytes = 1 << 22);

    const Layout& layout() const { return layout_; }
    /// Of what has not been read.
    Place place() const { return place_; }
    /// The next block of the rows that begin before the offset `end`, or null if there are none. It may be
    /// empty, and lasts until the next call.
    const Table* next(std::size_t end = std::string::npos);

    void seek(Place place);
    /// To the first line that begins at or after an offset. It may lie inside quotes, and counts as line 1.
    void seekLine(std::size_t offset);

private:
    /// Calls `scan` on ever longer texts from `place_` on, until it returns true or has had all the rest of
    /// the file. Returns its last result.
    bool scanEnough(const std::function<bool(Scanner&)>& scan);
    bool scanLayout(Scanner& scanner);
    void fill(std::size_t bytes);
    void advance(Place place);

    std::istream& file_;
    std::size_t blockBytes_;
    Layout layout_;
    Table table_{layout_};
    Place place_;
    /// What has been taken from the file, from `place_` on.
    std::string buffer_;
};

}  // namespace regress
