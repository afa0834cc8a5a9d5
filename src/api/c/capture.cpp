#include <kiln/capture.h>

#include "ops/capture.hpp"

#include "api/c/call.hpp"
#include "api/callback.hpp"

using namespace kiln;
using namespace kiln::api;

af_err kiln_capture(kiln_step* out, af_array* const* arrays, unsigned count, af_err (*step)(void*),
                    void* context) {
    return produce(__func__, out, "out", [&] {
        REQUIRED(step);
        std::vector<core::Variable> variables;
        for (af_array* variable : listOf(arrays, count, "arrays")) {
            variables.push_back(variableOf([variable = required(variable, "one of arrays")]() -> Handle& {
                if (*variable == nullptr) *variable = newHandle(Handle());
                return HANDLE(*variable);
            }));
        }
        return ops::capture(variables, [&] { checkCallback(step(context), "step"); }).release();
    });
}

af_err kiln_replay(kiln_step step) { return GUARD(static_cast<core::Step*>(REQUIRED(step))->replay()); }
af_err kiln_release_step(kiln_step step) { return GUARD(delete static_cast<core::Step*>(step)); }
