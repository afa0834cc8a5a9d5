#include "api/guard.hpp"

#include <af/exception.h>
#include <af/util.h>

#include <array>
#include <atomic>
#include <boost/stacktrace.hpp>
#include <cstdio>
#include <cstring>
#include <new>

#include "core/environment.hpp"

namespace kiln::api {
namespace {

using Text = std::array<char, 4096>;

/// Needs neither memory nor a destructor, so errors can be reported when memory has run out, and at exit.
struct Failure {
    const char* function;  // null when there is none
    Text cause;

    Text take(const char* caller) {
        Text message;
        const int room = static_cast<int>(message.size() - std::strlen(caller)) - 3;
        std::snprintf(message.data(), message.size(), "%s: %.*s", caller, room, cause.data());
        function = nullptr;
        return message;
    }
};

thread_local Failure lastFailure;
std::atomic<bool> tracesStack = false;

/// The stack has unwound to the function that the user called, so the trace starts near there.
std::string stackTrace() noexcept {
    try {
        return tracesStack ? core::concat("\nStack trace:\n", boost::stacktrace::stacktrace()) : "";
    } catch (const std::bad_alloc&) {
        return "";
    }
}

}  // namespace

af_err recordFailure(const char* function) noexcept {
    const auto record = [&](af_err code, const char* cause) {
        lastFailure.function = function;
        std::snprintf(lastFailure.cause.data(), lastFailure.cause.size(), "%s%s", cause,
                      stackTrace().c_str());
        if (core::environmentFlag("AF_PRINT_ERRORS"))
            std::fprintf(stderr, "%s: %s\n", function, lastFailure.cause.data());
        return code;
    };
    try {
        throw;
    } catch (const core::Error& error) {
        return record(static_cast<af_err>(error.status()), error.what());
    } catch (const af::exception& error) {  // from a user's callback
        return record(error.err(), error.what());
    } catch (const std::bad_alloc&) {
        return record(AF_ERR_NO_MEM, "out of host memory");
    } catch (const std::exception& error) {
        return record(AF_ERR_INTERNAL, error.what());
    } catch (...) {
        return record(AF_ERR_UNKNOWN, "an exception of unknown type");
    }
}

void throwFailure(const char* function, af_err code) {
    throw af::exception(lastFailure.take(function).data(), code);
}

}  // namespace kiln::api

void af_get_last_error(char** msg, dim_t* len) {
    using kiln::api::lastFailure;
    const char* function = lastFailure.function;
    const auto message = function ? lastFailure.take(function) : kiln::api::Text{};
    if (len) *len = static_cast<dim_t>(std::strlen(message.data()));
    if (msg) {
        // A caller who asks for no length cannot be expected to test for null.
        *msg = function || !len ? strdup(message.data()) : nullptr;
    } else {
        lastFailure.function = function;
    }
}

af_err af_set_enable_stacktrace(int is_enabled) {
    kiln::api::tracesStack = is_enabled != 0;
    return AF_SUCCESS;
}

const char* af_err_to_string(af_err err) {
    switch (err) {
        case AF_SUCCESS: return "Success";
        case AF_ERR_NO_MEM: return "Out of memory";
        case AF_ERR_DRIVER: return "The driver is missing or unsuitable";
        case AF_ERR_RUNTIME: return "The backend's runtime failed";
        case AF_ERR_INVALID_ARRAY: return "Not a valid array";
        case AF_ERR_ARG: return "Bad argument";
        case AF_ERR_SIZE: return "Bad size";
        case AF_ERR_TYPE: return "The function does not take this type";
        case AF_ERR_DIFF_TYPE: return "The operands' types differ";
        case AF_ERR_BATCH: return "Bad batch";
        case AF_ERR_DEVICE: return "Bad device";
        case AF_ERR_NOT_SUPPORTED: return "Not supported";
        case AF_ERR_NOT_CONFIGURED: return "Left out of this build";
        case AF_ERR_NONFREE: return "Needs a non-free component";
        case AF_ERR_NO_DBL: return "The device lacks double precision";
        case AF_ERR_NO_GFX: return "Graphics are unavailable";
        case AF_ERR_NO_HALF: return "The device lacks half precision";
        case AF_ERR_LOAD_LIB: return "A backend could not be loaded";
        case AF_ERR_LOAD_SYM: return "A backend lacks a symbol";
        case AF_ERR_ARR_BKND_MISMATCH: return "The arrays are on different backends";
        case AF_ERR_INTERNAL: return "Internal error";
        case AF_ERR_UNKNOWN: break;
    }
    return "Unknown error";
}
