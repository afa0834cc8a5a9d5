#include "core/pressure.hpp"

#include "core/manager.hpp"
#include "core/scheduler.hpp"

namespace kiln::core {
namespace {

std::size_t inputBytesOf(const Node& node) {
    const std::scoped_lock lock(graphMutex());
    return node.isPending() && !node.expression->operands.empty() ? node.expression->inputBytes : 0;
}

}  // namespace

void relievePressure(const NodePtr& node) {
    Device& device = *node->device;
    const std::shared_ptr<Tenure> tenure = device.pool().tenure();
    const std::size_t bytes = tenure ? inputBytesOf(*node) : 0;
    if (bytes > 0 && tenure->manager().isUnderPressure(device) && tenure->manager().wantsBack(device, bytes))
        evaluate(Nodes{node});
}

}  // namespace kiln::core
