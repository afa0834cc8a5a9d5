#include "text.hpp"

#include <cctype>

namespace regress {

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

std::string inQuotes(std::string_view text) {
    constexpr std::size_t longest = 60;
    return '"' + printable(text.substr(0, longest)) + (text.size() > longest ? "...\"" : "\"");
}

}  // namespace regress
