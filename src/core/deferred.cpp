#include "core/deferred.hpp"

#include <functional>

#include "core/array.hpp"
#include "core/scheduler.hpp"

namespace kiln::core {
namespace {

struct Deferred {
    WeakList<Node> nodes;
    std::array<std::weak_ptr<Node>, maxPendingReductions> latestReductions;
    std::size_t reductions = 0;
};

Deferred& deferred() {
    static auto* const instance = new Deferred;  // outlives arrays in statics
    return *instance;
}

bool isWaiting(const Node& node) { return node.isPending() && node.expression->isDeferred; }

/// Another kernel has done this reduction's work, and found storing the result not worth while.
bool isFolded(const Node& node) {
    return node.isPending() && node.expression->form == Form::reduce && node.expression->consumed;
}

/// Gives the node, once, if it is still waiting. Needs the graph's mutex.
NodePtr claim(NodePtr node) {
    if (!node || !isWaiting(*node)) return nullptr;
    node->expression->isDeferred = false;
    return node;
}

thread_local int eagerScopes = 0;

}  // namespace

NodePtr defer(const NodePtr& node) {
    node->expression->isDeferred = true;
    deferred().nodes.add(node);
    if (node->expression->form != Form::reduce) return nullptr;
    std::weak_ptr<Node>& oldest = deferred().latestReductions[deferred().reductions++ % maxPendingReductions];
    return claim(std::exchange(oldest, node).lock());
}

void queueDeferred(Device& device) {
    std::unique_lock lock(graphMutex());
    deferred().nodes.removeIf(std::not_fn(isWaiting));
    const std::vector<std::weak_ptr<Node>> nodes = deferred().nodes.items();

    // Newest first: a draw that only a reduction reads is gone, unwritten, before its turn comes.
    for (auto weak = nodes.rbegin(); weak != nodes.rend(); ++weak) {
        const NodePtr node = weak->lock();
        if (!node || node->device != &device || isFolded(*node) || !claim(node)) continue;
        lock.unlock();
        evaluate(Nodes{node});
        lock.lock();
    }
}

void finish(Device& device) {
    queueDeferred(device);
    device.streams().waitForAll();
}

EagerScope::EagerScope() { ++eagerScopes; }
EagerScope::~EagerScope() { --eagerScopes; }
bool EagerScope::isActive() { return eagerScopes > 0; }

}  // namespace kiln::core
