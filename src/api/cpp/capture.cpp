#include <kiln/capture.h>

#include "ops/capture.hpp"

#include "api/callback.hpp"
#include "api/cpp/call.hpp"

namespace kiln {

Step capture(const std::vector<af::array*>& arrays, const std::function<void()>& step) {
    api::Callbacks callbacks;
    return callbacks.checked("kiln::capture", [&] {
        if (!step) core::fail(core::Status::argument, "step is null");
        std::vector<core::Variable> variables;
        variables.reserve(arrays.size());
        for (af::array* array : arrays) {
            api::required(array, "one of arrays");
            variables.push_back(api::variableOf([array]() -> api::Handle& { return api::handleOf(*array); }));
        }
        Step captured;
        captured.recording_ = ops::capture(variables, [&] { callbacks.call(step); });
        return captured;
    });
}

void Step::operator()() const { api::check("kiln::Step", kiln_replay(recording_.get())); }

}  // namespace kiln
