// Messages about the user's data.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace regress {

/// A fault in the user's data, with a message that says where it is.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

template <class Error = InputError, class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
    std::ostringstream message;
    (message << ... << parts);
    throw Error(message.str());
}

/// The text with its control characters written as escapes, so that it prints on one line.
std::string printable(std::string_view text);
/// The same in quotes, and cut short if it is long.
std::string inQuotes(std::string_view text);

}  // namespace regress
