#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "core/error.hpp"

namespace kiln::test {

/// Whether `call` throws a core::Error with this status, and with each of `phrases` in its message.
inline testing::AssertionResult fails(core::Status status, std::initializer_list<std::string> phrases,
                                      const std::function<void()>& call) {
    try {
        call();
    } catch (const core::Error& error) {
        const std::string_view message = error.what();
        if (error.status() != status) {
            return testing::AssertionFailure()
                   << "status " << static_cast<int>(error.status()) << ": " << message;
        }
        for (const std::string& phrase : phrases) {
            if (message.find(phrase) == std::string_view::npos) {
                return testing::AssertionFailure() << "no \"" << phrase << "\" in: " << message;
            }
        }
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace kiln::test
