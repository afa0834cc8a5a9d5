#include "api/callback.hpp"

#include <cstdlib>
#include <memory>

namespace kiln::api {

void checkCallback(af_err code, const char* name) {
    if (code == AF_SUCCESS) return;
    char* text = nullptr;
    af_get_last_error(&text, nullptr);
    const std::unique_ptr<char, decltype(&std::free)> message(text, std::free);
    core::fail(static_cast<core::Status>(code), name,
               " failed: ", text != nullptr && *text != 0 ? text : af_err_to_string(code));
}

}  // namespace kiln::api
