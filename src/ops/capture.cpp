#include "ops/capture.hpp"

#include <unordered_map>

#include "core/runtime.hpp"
#include "ops/common.hpp"

namespace kiln::ops {

std::unique_ptr<core::Step> capture(const std::vector<core::Variable>& variables,
                                    const std::function<void()>& body) {
    core::Device* device = nullptr;
    std::unordered_map<const Array*, std::size_t> numbers;
    for (const core::Variable& variable : variables) {
        const Array& array = variable.get();
        const std::size_t number = numbers.size();
        if (const auto [earlier, isNew] = numbers.emplace(&array, number); !isNew)
            fail(Status::argument, "arrays ", earlier->second, " and ", number,
                 " of the list are the same variable");
        if (array.isEmpty()) continue;
        if (device != nullptr && device != array.device()) {
            fail(
                device->backendId() != array.device()->backendId() ? Status::backendMismatch : Status::device,
                "array ", number, " of the list is not on the device of those before it");
        }
        device = array.device();
    }
    if (device == nullptr) device = &core::activeDevice();
    const core::ActiveScope scope(device->backendId(), device->ordinal());
    return std::make_unique<core::Step>(*device, variables, body);
}

}  // namespace kiln::ops
