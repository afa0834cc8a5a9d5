// The one place where the library's exceptions become the interface's errors.
#pragma once

#include <af/defines.h>

namespace kiln::api {

/// Keeps the exception that is being handled as this thread's last error, and returns its code.
[[gnu::cold]] af_err recordFailure(const char* function) noexcept;
/// Clears this thread's last error, and throws it as an af::exception of `function`.
[[noreturn, gnu::cold]] void throwFailure(const char* function, af_err code);

/// The body of every C function.
template <class Body>
af_err guard(const char* function, const Body& body) noexcept {
    try {
        body();
        return AF_SUCCESS;
    } catch (...) {
        return recordFailure(function);
    }
}

/// For a C++ function that has called a C function.
inline void check(const char* function, af_err code) {
    if (code != AF_SUCCESS) throwFailure(function, code);
}

/// For a C++ function that C has no word for.
template <class Body>
auto checked(const char* function, const Body& body) {
    try {
        return body();
    } catch (...) {
        throwFailure(function, recordFailure(function));
    }
}

}  // namespace kiln::api
