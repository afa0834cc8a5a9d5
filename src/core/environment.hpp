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

/// Nothing if it is empty or not set. Throws Status::argument unless it is a positive whole number.
inline std::optional<int> environmentCount(const char* variable) {
    const std::string_view text = environmentText(variable);
    if (text.empty()) return std::nullopt;
    const char* end = text.data() + text.size();
    int count = 0;
    if (std::from_chars(text.data(), end, count).ptr != end || count < 1)
        fail(Status::argument, variable, " is '", text, "', but must be a positive whole number");
    return count;
}

}  // namespace kiln::core
