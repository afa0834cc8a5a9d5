#include "csv.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>

namespace regress {
namespace {

/// Without a limit, one stray quote would bring all the rest of a file into memory.
constexpr std::size_t longestRowMiB = 64;

bool equalIgnoringCase(std::string_view a, std::string_view b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

/// A mistyped or missing number, which as a name would lose a row without a word.
bool mayBeBadValue(std::string_view text) {
    return text.find_first_of("0123456789+-.#?") == 0 || equalIgnoringCase(text, "NA") ||
           equalIgnoringCase(text, "N/A") || equalIgnoringCase(text, "null");
}

/// Spreadsheets pad each row with empty fields to the width of the widest.
void dropPadding(Fields& fields, std::size_t width) {
    while (fields.size() > width && fields.back().empty()) fields.pop_back();
}

bool isHeader(const Fields& fields, const Layout& layout) {
    if (layout.looksNumeric(fields[0])) return false;
    const auto number =
        std::find_if(fields.begin(), fields.end(), [&](auto text) { return layout.looksNumeric(text); });
    if (number != fields.end() && mayBeBadValue(fields[0])) {
        fail("line ", layout.firstLine, " is neither a header nor a row of data: ", inQuotes(fields[0]),
             " is not a number, and ", inQuotes(*number), " is not a name");
    }
    return true;
}

const char* nameOfSeparator(char separator) {
    return separator == ',' ? "commas" : separator == ';' ? "semicolons" : "tabs";
}

/// Leaves out a last line that may go on. A carriage return at the very end may yet get its line feed.
std::string_view wholeLines(std::string_view text) {
    if (text.ends_with('\r')) text.remove_suffix(1);
    return text.substr(0, text.find_last_of("\r\n") + 1);
}

}  // namespace

// Looser than parseNumber, so that a first row of badly written numbers is reported, not skipped.
bool Layout::looksNumeric(std::string_view text) const {
    return parseNumber(text) || (text.find_first_of("0123456789") != std::string_view::npos &&
                                 std::none_of(text.begin(), text.end(),
                                              [](unsigned char c) { return std::isalpha(c) || c > 127; }));
}

std::size_t Layout::find(std::string_view column) const {
    const bool hasExactMatch = std::find(names.begin(), names.end(), column) != names.end();
    const auto matches = [&](std::string_view name) {
        return hasExactMatch ? name == column : equalIgnoringCase(name, column);
    };
    if (std::count_if(names.begin(), names.end(), matches) > 1) {
        fail("several columns are named ", inQuotes(column), "; give the number of one");
    }
    std::string list;
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (matches(names[index]) || column == std::to_string(index + 1)) return index;
        list += inQuotes(names[index]) + ", ";
    }
    fail("there is no column ", inQuotes(column), "; the columns are ", list, "or 1 to ", names.size());
}

std::optional<double> Layout::parseNumber(std::string_view text) const {
    std::string withPoint;
    if (decimalMark != '.') {
        if (text.find('.') != std::string_view::npos) return std::nullopt;
        withPoint = text;
        std::replace(withPoint.begin(), withPoint.end(), decimalMark, '.');
        text = withPoint;
    }
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
    return error == std::errc::result_out_of_range ? NAN : value;
}

void Table::addRow(Fields& fields, std::size_t line) {
    const std::size_t width = layout_.names.size();
    dropPadding(fields, width);
    if (fields.size() != width) {
        fail("line ", line, ": the row that begins ", inQuotes(fields[0]), " has ", fields.size(),
             fields.size() == 1 ? " field" : " fields", ", but line ", layout_.firstLine, " has ", width,
             ", separated by ", nameOfSeparator(layout_.separator), "; quote a field that holds one");
    }
    cells_.insert(cells_.end(), fields.begin(), fields.end());
    lines_.push_back(line);
}

std::vector<double> Table::numbers(const std::vector<std::size_t>& columns, std::size_t first,
                                   std::size_t count) const {
    std::vector<double> values(count * columns.size());
    for (std::size_t row = 0; row < count; ++row) {
        for (std::size_t index = 0; index < columns.size(); ++index) {
            const std::optional<double> value = layout_.parseNumber(cell(first + row, columns[index]));
            if (!value || !std::isfinite(*value)) rejectCell(first + row, columns[index], index == 0);
            values[index * count + row] = *value;
        }
    }
    return values;
}

void Table::rejectCell(std::size_t row, std::size_t column, bool isFitted) const {
    const std::string_view text = cell(row, column);
    const std::string place =
        "line " + std::to_string(lines_[row]) + ", column " + inQuotes(layout_.names[column]);
    if (text.empty()) fail(place, ": the value is missing");
    if (layout_.parseNumber(text))
        fail(place, ": ", inQuotes(text), " is not finite, or is beyond the range of a double");

    std::string advice;
    if (text.find_first_of("0123456789") != std::string_view::npos) {
        advice = std::string("; write numbers like -1234") + layout_.decimalMark +
                 "5, with no unit or thousands separator";
        if (layout_.decimalMark == '.' && text.find(',') != std::string_view::npos) {
            advice += ", or pass --decimal-comma if the comma is the decimal mark";
        }
    }
    if (lines_[row] == layout_.firstRow.line && !layout_.looksNumeric(text) &&
        !layout_.parseNumber(cell(rows() - 1, column))) {
        advice += isFitted ? "; the first column is the one that is fitted, unless you --ignore it"
                           : "; name a column of text with --group or --ignore";
    }
    fail(place, ": ", inQuotes(text), " is not a number", advice);
}

Reader::Reader(std::istream& file, char decimalMark, std::size_t blockBytes)
    : file_(file), blockBytes_(blockBytes) {
    layout_.decimalMark = decimalMark;
    if (!scanEnough([&](Scanner& scanner) { return scanLayout(scanner); })) {
        if (layout_.names.empty()) fail("the file is empty");
        fail("line ", layout_.firstLine, ": no rows follow the header");
    }
    advance(layout_.firstRow);
}

bool Reader::scanLayout(Scanner& scanner) {
    Fields fields;
    if (!scanner.first(fields)) return false;
    dropPadding(fields, 1);
    layout_.separator = scanner.separator();
    layout_.firstLine = scanner.recordPlace().line;
    if (fields.size() == 1) {
        fail("line ", layout_.firstLine, ": ", inQuotes(fields[0]),
             " is one field; the file must begin with a table of",
             " two or more columns, separated by commas, semicolons or tabs");
    }

    const bool hasHeader = isHeader(fields, layout_);
    layout_.names.clear();
    for (std::size_t column = 0; column < fields.size(); ++column)
        layout_.names.push_back(hasHeader ? std::string(fields[column])
                                          : "column" + std::to_string(column + 1));
    if (hasHeader && !scanner.next(fields)) return false;
    layout_.firstRow = scanner.recordPlace();
    return true;
}

const Table* Reader::next(std::size_t end) {
    if (place_.offset >= end) return nullptr;
    const bool hasAdvanced = scanEnough([&](Scanner& scanner) {
        table_.cells_.clear();
        table_.lines_.clear();
        for (Fields fields; scanner.next(fields, end);) table_.addRow(fields, scanner.recordPlace().line);
        if (scanner.place().offset == place_.offset) return false;
        advance(scanner.place());
        return true;
    });
    return hasAdvanced ? &table_ : nullptr;
}

bool Reader::scanEnough(const std::function<bool(Scanner&)>& scan) {
    for (std::size_t bytes = blockBytes_;; bytes *= 2) {
        fill(bytes);
        const bool endsFile = file_.eof();
        table_.text_ = endsFile ? buffer_ : wholeLines(buffer_);
        Scanner scanner(table_.text_, place_, layout_.separator, endsFile);
        if (scan(scanner)) return true;
        if (endsFile) return false;
        if (bytes >= longestRowMiB << 20U) {
            fail("line ", scanner.place().line, ": the row is longer than ", longestRowMiB,
                 " MiB, or a quote is opened and never closed");
        }
    }
}

void Reader::fill(std::size_t bytes) {
    const std::size_t held = buffer_.size();
    if (held >= bytes || file_.eof()) return;
    buffer_.resize(bytes);
    file_.read(&buffer_[held], static_cast<std::streamsize>(bytes - held));
    if (file_.bad()) fail(std::strerror(errno));
    buffer_.resize(held + file_.gcount());
}

void Reader::advance(Place place) {
    buffer_.erase(0, place.offset - place_.offset);
    place_ = place;
}

void Reader::seek(Place place) {
    file_.clear();
    if (!file_.seekg(static_cast<std::streamoff>(place.offset))) fail(std::strerror(errno));
    buffer_.clear();
    place_ = place;
}

void Reader::seekLine(std::size_t offset) {
    if (offset == 0) return seek({});
    seek({.offset = offset - 1});
    for (char character = 0; file_.get(character);) {
        ++place_.offset;
        if (character == '\n' || (character == '\r' && file_.peek() != '\n')) return;
    }
}

}  // namespace regress
