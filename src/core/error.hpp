#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace kiln::core {

/// The values are those of af_err.
enum class Status {
    noMemory = 101,
    driver = 102,
    runtime = 103,
    invalidArray = 201,
    argument = 202,
    size = 203,
    type = 204,
    differentTypes = 205,
    batch = 207,
    device = 208,
    notSupported = 301,
    notConfigured = 302,
    noGraphics = 402,
    loadLibrary = 501,
    loadSymbol = 502,
    backendMismatch = 503,
    internal = 998,
};

/// The message names the argument and the cause; the API's guard puts the function's name in front.
/// Plug-ins throw it too. No library exports it: libstdc++ matches a handler's type by name.
class Error : public std::runtime_error {
public:
    Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
    Status status() const { return status_; }

private:
    Status status_;
};

template <class... Parts>
std::string concat(const Parts&... parts) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    (text << ... << parts);
    return text.str();
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Status status, const Parts&... parts) {
    throw Error(status, concat(parts...));
}

/// For destructors, which have nobody to tell.
template <class Action>
void quietly(const Action& action) noexcept {
    try {
        action();
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
}

}  // namespace kiln::core
