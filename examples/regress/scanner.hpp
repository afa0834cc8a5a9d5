// Splits text into records and fields by RFC 4180, with any kind of line end.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace regress {

using Fields = std::vector<std::string_view>;

/// Where a line begins.
struct Place {
    std::size_t offset = 0;
    /// Counted from 1.
    std::size_t line = 1;
};

class Scanner {
public:
    /// `text` is the whole lines of a file from `start` on. Quoted fields are unescaped in it.
    Scanner(std::string& text, Place start, char separator, bool endsFile);

    /// Reads the file's first record, from which it takes the separator. Else as `next`.
    bool first(Fields& fields);
    /// Reads the next record that has a value in it. Returns false if none begins before the offset `end`, or
    /// if it goes on beyond the text.
    bool next(Fields& fields, std::size_t end = std::string::npos);

    /// Where the last record began.
    Place recordPlace() const { return record_; }
    /// Of what has not been read.
    Place place() const { return {start_ + at_, line_}; }
    char separator() const { return separator_; }

private:
    std::string_view rest() const { return std::string_view(text_).substr(at_); }
    bool atLineEnd() const { return at_ == text_.size() || text_[at_] == '\n' || text_[at_] == '\r'; }
    bool atFieldEnd() const { return atLineEnd() || text_[at_] == separator_; }
    bool take(char character);
    bool takeLineEnd();
    void skipLine();
    void skipBlanks();

    bool read(Fields& fields, std::size_t end, bool findsSeparator);
    char likelySeparator() const;
    /// These two give nothing if the text ends inside quotes, and the file does not.
    std::optional<std::string_view> field();
    std::optional<std::string_view> quotedField();

    std::string& text_;
    std::size_t start_;
    bool endsFile_;
    std::size_t at_ = 0;
    std::size_t line_;
    Place record_;
    char separator_;
};

}  // namespace regress
