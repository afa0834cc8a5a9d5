// The bodies of the functions that are declared and exported, so that programs link, but not built yet. Each
// file here stands in for one family.
#pragma once

#include "api/guard.hpp"
#include "core/error.hpp"

// A definition that differs from its declaration would otherwise be a new overload, and leave a symbol
// missing.
#pragma GCC diagnostic error "-Wmissing-declarations"

namespace kiln::api {

inline af_err refuseUnbuilt(const char* function) {
    return guard(function, [] {
        core::fail(core::Status::notSupported, "not supported: this function is not built yet");
    });
}

}  // namespace kiln::api

#define UNBUILT_ERROR kiln::api::refuseUnbuilt(__func__)
#define THROW_UNBUILT kiln::api::throwFailure(__func__, UNBUILT_ERROR)
