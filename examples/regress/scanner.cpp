#include "scanner.hpp"

#include <algorithm>

#include "text.hpp"

namespace regress {
namespace {

bool isBlank(char character) { return character == ' ' || character == '\t'; }

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && isBlank(text.front())) text.remove_prefix(1);
    while (!text.empty() && isBlank(text.back())) text.remove_suffix(1);
    return text;
}

}  // namespace

Scanner::Scanner(std::string& text, Place start, char separator, bool endsFile)
    : text_(text), start_(start.offset), endsFile_(endsFile), line_(start.line), separator_(separator) {
    if (const std::size_t nul = text_.find('\0'); nul != std::string::npos) {
        const std::string_view before = rest().substr(0, nul);
        fail("line ", line_ + std::count(before.begin(), before.end(), '\n'),
             " holds a NUL byte, as UTF-16 text and workbooks do; save the file as CSV in UTF-8");
    }
}

bool Scanner::first(Fields& fields) {
    if (rest().starts_with("\xEF\xBB\xBF")) at_ = 3;
    if (rest().starts_with("sep=")) skipLine();
    return read(fields, std::string::npos, true);
}

bool Scanner::next(Fields& fields, std::size_t end) { return read(fields, end, false); }

bool Scanner::read(Fields& fields, std::size_t end, bool findsSeparator) {
    while (at_ < text_.size() && start_ + at_ < end) {
        if (rest().starts_with("# ") || rest().starts_with("#\n") || rest().starts_with("#\r")) {
            skipLine();
            continue;
        }
        if (findsSeparator) separator_ = likelySeparator();
        record_ = place();
        fields.clear();
        do {
            const std::optional<std::string_view> value = field();
            if (!value) {
                at_ = record_.offset - start_;
                line_ = record_.line;
                return false;
            }
            fields.push_back(*value);
        } while (take(separator_));
        takeLineEnd();
        if (std::any_of(fields.begin(), fields.end(), [](auto text) { return !text.empty(); })) return true;
    }
    return false;
}

bool Scanner::take(char character) {
    if (at_ == text_.size() || text_[at_] != character) return false;
    ++at_;
    return true;
}

bool Scanner::takeLineEnd() {
    const bool carriageReturn = take('\r');
    if (!take('\n') && !carriageReturn) return false;
    ++line_;
    return true;
}

void Scanner::skipLine() {
    while (!atLineEnd()) ++at_;
    takeLineEnd();
}

void Scanner::skipBlanks() {
    while (!atFieldEnd() && isBlank(text_[at_])) ++at_;
}

/// Commas come last, since files that use another separator do so to have commas in their values.
char Scanner::likelySeparator() const {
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
        if (!isBlank(character)) lastVisible = character;
    }
    return separator;
}

std::optional<std::string_view> Scanner::field() {
    skipBlanks();
    if (take('"')) return quotedField();
    const char* const first = text_.data() + at_;
    std::size_t length = 0;
    // The string's terminator ends the last field.
    while (first[length] != separator_ && first[length] != '\n' && first[length] != '\r' &&
           first[length] != '\0')
        ++length;
    at_ += length;
    return trimmed({first, length});
}

std::optional<std::string_view> Scanner::quotedField() {
    const std::size_t openedOn = line_;
    const std::size_t start = at_;
    std::size_t end = at_;
    // One quote ends the field, and two stand for one.
    while (!take('"') || (at_ < text_.size() && text_[at_] == '"')) {
        if (at_ == text_.size() && !endsFile_) return std::nullopt;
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
    return trimmed(value);
}

}  // namespace regress
