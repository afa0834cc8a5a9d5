// Settings from environment variables, for the core and the plug-ins alike.
#pragma once

#include <charconv>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "core/error.hpp"

namespace kiln::core {

/// Empty if it is not set.
inline std::string_view environmentText(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr ? value : "";
}

/// True unless it is empty, 0 or not set.
inline bool environmentFlag(const char* variable) {
    const std::string_view text = environmentText(variable);
    return !text.empty() && text != "0";
}

/// Nothing if it is empty or not set. Throws Status::argument unless it is a whole number from `least` on.
inline std::optional<int> environmentCount(const char* variable, int least = 1) {
    const std::string_view text = environmentText(variable);
    if (text.empty()) return std::nullopt;
    const char* end = text.data() + text.size();
    int count = -1;
    if (std::from_chars(text.data(), end, count).ptr != end || count < least) {
        fail(Status::argument, variable, " is '", text, "', but must be a ", least > 0 ? "positive " : "",
             "whole number");
    }
    return count;
}

}  // namespace kiln::core
