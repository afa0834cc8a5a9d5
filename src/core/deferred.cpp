#include "core/deferred.hpp"

#include "core/array.hpp"
#include "core/scheduler.hpp"

namespace kiln::core {
namespace {

WeakList<Node>& deferred() {
    static auto* const nodes = new WeakList<Node>;  // outlives arrays in statics
    return *nodes;
}

thread_local int eagerScopes = 0;

}  // namespace

void defer(const NodePtr& node) { deferred().add(node); }

void finish(Device& device) {
    std::unique_lock lock(graphMutex());
    deferred().removeIf(std::not_fn(&Node::isPending));
    const std::vector<std::weak_ptr<Node>> nodes = deferred().items();
    lock.unlock();

    // Newest first: a draw that only a reduction reads is gone, unwritten, before its turn comes.
    for (auto weak = nodes.rbegin(); weak != nodes.rend(); ++weak) {
        const NodePtr node = weak->lock();
        if (node && node->device == &device) evaluate(Nodes{node});
    }
    device.queue().wait();
}

EagerScope::EagerScope() { ++eagerScopes; }
EagerScope::~EagerScope() { --eagerScopes; }
bool EagerScope::isActive() { return eagerScopes > 0; }

}  // namespace kiln::core
