#include "csv.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <utility>

namespace regress {
namespace {

using Fields = std::vector<std::string_view>;

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
    std::ostringstream message;
    (message << ... << parts);
    throw InputError(message.str());
}

std::string inQuotes(std::string_view text) {
    constexpr std::size_t longest = 60;
    return '"' + printable(text.substr(0, longest)) + (text.size() > longest ? "...\"" : "\"");
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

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

/// Splits text into records and fields by RFC 4180, with any kind of line end. It unescapes quoted
/// fields in place.
class Scanner {
public:
    explicit Scanner(std::string& text) : text_(text) {
        if (const std::size_t nul = text_.find('\0'); nul != std::string::npos) {
            const std::string_view before = rest().substr(0, nul);
            fail("line ", 1 + std::count(before.begin(), before.end(), '\n'),
                 " holds a NUL byte, as UTF-16 text and workbooks do; save the file as CSV in UTF-8");
        }
        if (rest().starts_with("\xEF\xBB\xBF")) at_ = 3;
        if (rest().starts_with("sep=")) skipLine();
    }

    /// Reads the next record that has a value in it, or returns false at the end of the text.
    bool next(Fields& fields) {
        while (at_ < text_.size()) {
            if (rest().starts_with("# ") || rest().starts_with("#\n") || rest().starts_with("#\r")) {
                skipLine();
                continue;
            }
            if (line_ == 0) separator_ = likelySeparator();
            const std::size_t start = currentLine_;
            fields.clear();
            do {
                fields.push_back(field());
            } while (take(separator_));
            takeLineEnd();
            if (std::any_of(fields.begin(), fields.end(), [](auto text) { return !text.empty(); })) {
                line_ = start;
                return true;
            }
        }
        return false;
    }

    /// Where the last record began, counted from 1.
    std::size_t line() const { return line_; }
    const char* separatorName() const {
        return separator_ == ',' ? "commas" : separator_ == ';' ? "semicolons" : "tabs";
    }

private:
    std::string_view rest() const { return std::string_view(text_).substr(at_); }
    bool atLineEnd() const { return at_ == text_.size() || text_[at_] == '\n' || text_[at_] == '\r'; }
    bool atFieldEnd() const { return atLineEnd() || text_[at_] == separator_; }

    bool take(char character) {
        if (at_ == text_.size() || text_[at_] != character) return false;
        ++at_;
        return true;
    }

    bool takeLineEnd() {
        const bool carriageReturn = take('\r');
        if (!take('\n') && !carriageReturn) return false;
        ++currentLine_;
        return true;
    }

    void skipLine() {
        while (!atLineEnd()) ++at_;
        takeLineEnd();
    }

    void skipBlanks() {
        while (!atFieldEnd() && (text_[at_] == ' ' || text_[at_] == '\t')) ++at_;
    }

    /// Commas come last, since files that use another separator do so to have commas in their values.
    char likelySeparator() const {
        bool quoted = false;
        char separator = ',';
        char lastVisible = ',';
        for (const char character : rest()) {
            if (character == '"') quoted = !quoted;
            if (quoted) continue;
            if (character == '\n' || character == '\r') break;
            if (character == ';') return ';';
            // A tab after a comma, or at the start of the line, only lines the values up.
            if (character == '\t' && lastVisible != ',') separator = '\t';
            if (character != '\t' && character != ' ') lastVisible = character;
        }
        return separator;
    }

    std::string_view field() {
        skipBlanks();
        if (take('"')) return trimmed(quotedField());
        const std::string_view start = rest();
        while (!atFieldEnd()) ++at_;
        return trimmed(start.substr(0, start.size() - rest().size()));
    }

    std::string_view quotedField() {
        const std::size_t openedOn = currentLine_;
        const std::size_t start = at_;
        std::size_t end = at_;
        // One quote ends the field, and two stand for one.
        while (!take('"') || (at_ < text_.size() && text_[at_] == '"')) {
            if (at_ == text_.size()) fail("line ", openedOn, ": a quote is opened and never closed");
            const char character = takeLineEnd() ? '\n' : text_[at_++];
            text_[end++] = character;
        }
        const std::string_view value = std::string_view(text_).substr(start, end - start);
        skipBlanks();
        if (!atFieldEnd()) {
            fail("line ", openedOn, ": text follows the closing quote of ", inQuotes(value),
                 "; write a quote inside a quoted field twice");
        }
        return value;
    }

    std::string& text_;
    std::size_t at_ = 0;
    std::size_t currentLine_ = 1;
    std::size_t line_ = 0;
    char separator_ = ',';
};

}  // namespace

std::string readFile(const std::string& path) {
    std::FILE* file = std::fopen(path.c_str(), "rb");
    if (file == nullptr) fail(std::strerror(errno));
    std::string text;
    char block[1 << 16];
    while (const std::size_t size = std::fread(block, 1, sizeof block, file)) text.append(block, size);
    const int error = std::ferror(file) != 0 ? errno : 0;
    std::fclose(file);
    if (error != 0) fail(std::strerror(error));
    return text;
}

std::string printable(std::string_view text) {
    std::string result;
    for (const unsigned char character : text) {
        if (std::iscntrl(character) != 0) {
            constexpr const char* digits = "0123456789abcdef";
            result += {'\\', 'x', digits[character / 16], digits[character % 16]};
        } else {
            result += static_cast<char>(character);
        }
    }
    return result;
}

Table::Table(std::string text, char decimalMark) : text_(std::move(text)), decimalMark_(decimalMark) {
    Scanner scanner(text_);
    Fields fields;
    if (!scanner.next(fields)) fail("the file is empty");
    dropPadding(fields, 1);
    const std::size_t firstLine = scanner.line();
    const std::size_t width = fields.size();
    if (width == 1) {
        fail("line ", firstLine, ": ", inQuotes(fields[0]),
             " is one field; the file must begin with a table of",
             " two or more columns, separated by commas, semicolons or tabs");
    }

    const bool hasHeader = isHeader(fields, firstLine);
    for (std::size_t column = 0; column < width; ++column) {
        names_.push_back(hasHeader ? std::string(fields[column]) : "column" + std::to_string(column + 1));
    }
    if (hasHeader && !scanner.next(fields)) fail("line ", firstLine, ": no rows follow the header");

    do {
        dropPadding(fields, width);
        if (fields.size() != width) {
            fail("line ", scanner.line(), ": the row that begins ", inQuotes(fields[0]), " has ",
                 fields.size(), fields.size() == 1 ? " field" : " fields", ", but line ", firstLine, " has ",
                 width, ", separated by ", scanner.separatorName(), "; quote a field that holds one");
        }
        cells_.insert(cells_.end(), fields.begin(), fields.end());
        lines_.push_back(scanner.line());
    } while (scanner.next(fields));
}

// Looser than parseNumber, so that a first row of badly written numbers is reported, not skipped.
bool Table::looksNumeric(std::string_view text) const {
    return parseNumber(text) || (text.find_first_of("0123456789") != std::string_view::npos &&
                                 std::none_of(text.begin(), text.end(),
                                              [](unsigned char c) { return std::isalpha(c) || c > 127; }));
}

bool Table::isHeader(const Fields& fields, std::size_t line) const {
    if (looksNumeric(fields[0])) return false;
    const auto number =
        std::find_if(fields.begin(), fields.end(), [this](auto text) { return looksNumeric(text); });
    if (number != fields.end() && mayBeBadValue(fields[0])) {
        fail("line ", line, " is neither a header nor a row of data: ", inQuotes(fields[0]),
             " is not a number, and ", inQuotes(*number), " is not a name");
    }
    return true;
}

std::size_t Table::find(std::string_view column) const {
    const bool hasExactMatch = std::find(names_.begin(), names_.end(), column) != names_.end();
    const auto matches = [&](std::string_view name) {
        return hasExactMatch ? name == column : equalIgnoringCase(name, column);
    };
    if (std::count_if(names_.begin(), names_.end(), matches) > 1) {
        fail("several columns are named ", inQuotes(column), "; give the number of one");
    }
    std::string list;
    for (std::size_t index = 0; index < names_.size(); ++index) {
        if (matches(names_[index]) || column == std::to_string(index + 1)) return index;
        list += inQuotes(names_[index]) + ", ";
    }
    fail("there is no column ", inQuotes(column), "; the columns are ", list, "or 1 to ", names_.size());
}

std::optional<double> Table::parseNumber(std::string_view text) const {
    std::string withPoint;
    if (decimalMark_ != '.') {
        if (text.find('.') != std::string_view::npos) return std::nullopt;
        withPoint = text;
        std::replace(withPoint.begin(), withPoint.end(), decimalMark_, '.');
        text = withPoint;
    }
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
    return error == std::errc::result_out_of_range ? NAN : value;
}

std::vector<double> Table::numbers(const std::vector<std::size_t>& columns) const {
    std::vector<double> values(rows() * columns.size());
    for (std::size_t row = 0; row < rows(); ++row) {
        for (std::size_t index = 0; index < columns.size(); ++index) {
            const std::optional<double> value = parseNumber(cell(row, columns[index]));
            if (!value || !std::isfinite(*value)) rejectCell(row, columns[index], index == 0);
            values[index * rows() + row] = *value;
        }
    }
    return values;
}

void Table::rejectCell(std::size_t row, std::size_t column, bool isFitted) const {
    const std::string_view text = cell(row, column);
    const std::string place = "line " + std::to_string(lines_[row]) + ", column " + inQuotes(names_[column]);
    if (text.empty()) fail(place, ": the value is missing");
    if (parseNumber(text))
        fail(place, ": ", inQuotes(text), " is not finite, or is beyond the range of a double");

    std::string advice;
    if (text.find_first_of("0123456789") != std::string_view::npos) {
        advice = std::string("; write numbers like -1234") + decimalMark_ +
                 "5, with no unit or thousands separator";
        if (decimalMark_ == '.' && text.find(',') != std::string_view::npos) {
            advice += ", or pass --decimal-comma if the comma is the decimal mark";
        }
    }
    if (row == 0 && !looksNumeric(text) && !parseNumber(cell(rows() - 1, column))) {
        advice += isFitted ? "; the first column is the one that is fitted, unless you --ignore it"
                           : "; name a column of text with --group or --ignore";
    }
    fail(place, ": ", inQuotes(text), " is not a number", advice);
}

}  // namespace regress
