// Calls to users' own functions.
#pragma once

#include <af/defines.h>
#include <af/exception.h>

#include <exception>

#include "api/guard.hpp"
#include "api/handle.hpp"
#include "core/step.hpp"

namespace kiln::api {

/// Throws the error that a C callback has returned, with the message of the call that failed in it, if any.
void checkCallback(af_err code, const char* name);

/// One of the arrays that a step lists.
inline core::Variable variableOf(const std::function<Handle&()>& find) {
    return {[find]() -> core::Array& { return find().dense("one of arrays"); },
            [find](core::Array value) { find() = std::move(value); }};
}

/// Takes what a C++ callback throws past the guard, so that its caller can catch it as it is.
class Callbacks {
public:
    template <class Function>
    auto call(const Function& function) {
        try {
            return function();
        } catch (...) {
            thrown_ = std::current_exception();
            throw;
        }
    }

    /// As `api::checked`.
    template <class Body>
    auto checked(const char* function, const Body& body) {
        try {
            return body();
        } catch (...) {
            if (thrown_) std::rethrow_exception(thrown_);
            throwFailure(function, recordFailure(function));
        }
    }

private:
    std::exception_ptr thrown_;
};

}  // namespace kiln::api
