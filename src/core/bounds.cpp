#include "core/bounds.hpp"

#include <tuple>

namespace kiln::core {
namespace {

/// Less retained memory than this is not worth a launch, or a count.
constexpr std::size_t negligibleBytes = 1 << 20;

int mostNodes(const Node& node) {
    return std::min(pendingNodeLimit.load(std::memory_order_relaxed), node.device->pendingNodeLimit());
}

bool retainsTooMuch(std::size_t bytes, const Expression& expression) {
    return bytes > negligibleBytes && bytes > maxRetainedArrays * expression.largestBytes;
}

/// The exact figures that the estimates bound, which count a shared node once for each path to it.
struct Census {
    explicit Census(const NodePtr& root) {
        const std::uint64_t mark = beginWalk();
        walk(root, [&](const NodePtr& node) {
            ++nodes;
            if (node->isPending() && (node == root || node->expression->size >= mostNodes(*root) / 4))
                considerAsCut(node, node != root && node->isHeld());
            const BufferPtr& buffer = node->isPending() ? node->expression->reserved : node->buffer;
            if (!buffer || std::exchange(buffer->lastWalk, mark) == mark) return;
            inputBytes += buffer->bytes;
            const NodePtr owner = buffer->owner.lock();
            if (!node->isHeld() && !(owner && owner->isHeld())) retainedBytes += buffer->bytes;
        });
    }

    // First of all a cut should not store a broadcast, which may be huge. Then, in a loop, the oldest large
    // node with a handle is the previous round's result: cutting there, and not wherever the limit happens to
    // fall, makes the same kernel every time. Failing that, the newest node ends the most history.
    void considerAsCut(const NodePtr& node, bool isHeld) {
        const Expression& expression = *node->expression;
        const bool expands = node->bytes() > std::max(expression.inputBytes, negligibleBytes);
        const std::tuple rank(expands, !isHeld, isHeld ? expression.serial : ~expression.serial);
        if (cut && cutRank <= rank) return;
        cut = node;
        cutRank = rank;
    }

    int nodes = 0;
    std::size_t inputBytes = 0;
    std::size_t retainedBytes = 0;
    NodePtr cut;
    std::tuple<bool, bool, std::uint64_t> cutRank;
};

}  // namespace

void estimateBounds(Node& node) {
    static std::uint64_t created = 0;
    Expression& expression = *node.expression;
    expression.serial = ++created;
    expression.largestBytes = node.bytes();
    expression.reachesReduction = expression.form == Form::reduce;
    if (expression.reserved) expression.inputBytes = expression.reserved->bytes;
    for (const Operand& operand : expression.operands) {
        const Expression* pending = operand.node->expression.get();
        const std::size_t storedBytes = pending != nullptr ? 0 : operand.node->buffer->bytes;
        expression.reachesReduction |= pending != nullptr && pending->reachesReduction;
        expression.size += pending != nullptr ? pending->size : 1;
        expression.inputBytes += pending != nullptr ? pending->inputBytes : storedBytes;
        expression.largestBytes =
            std::max(expression.largestBytes, pending != nullptr ? pending->largestBytes : storedBytes);
    }
}

NodePtr chooseCut(const NodePtr& root) {
    if (!root->isPending()) return nullptr;
    Expression& expression = *root->expression;
    if (expression.size <= mostNodes(*root) && !retainsTooMuch(expression.inputBytes, expression))
        return nullptr;

    const Census census(root);
    expression.size = census.nodes;
    expression.inputBytes = census.inputBytes;
    if (census.nodes > mostNodes(*root)) return census.cut;
    return retainsTooMuch(census.retainedBytes, expression) ? root : nullptr;
}

}  // namespace kiln::core
