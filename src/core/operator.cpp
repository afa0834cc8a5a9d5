#include "core/operator.hpp"

#include <unordered_map>

#include "core/node.hpp"
#include "core/program.hpp"

namespace kiln::core {
namespace {

/// Whether it becomes instructions. Anything else is evaluated, and loaded.
bool isInlined(const Node& node) {
    const std::scoped_lock lock(graphMutex());
    return node.isPending() && (node.expression->isTraced || node.expression->form == Form::scalar);
}

class OperatorLowering {
public:
    OperatorLowering(const std::vector<Array>& arguments, LoweredOperator& out)
        : out_(out), program_(out.body) {
        for (const Array& argument : arguments) {
            const auto slot = static_cast<Slot>(values_.size());
            values_[argument.node().get()] =
                program_.add({.action = Action::argument, .type = argument.type(), .slot = slot});
        }
    }

    Value valueOf(const NodePtr& root) {
        std::vector<NodePtr> waiting{root};
        while (!waiting.empty()) {
            const NodePtr node = waiting.back();
            const std::size_t before = waiting.size();
            if (!values_.contains(node.get()) && isInlined(*node)) {
                for (const Operand& operand : node->expression->operands) {
                    if (!values_.contains(operand.node.get())) waiting.push_back(operand.node);
                }
            }
            if (waiting.size() > before) continue;
            waiting.pop_back();
            if (!values_.contains(node.get())) values_[node.get()] = lower(node);
            checkSize();
        }
        return values_[root.get()];
    }

private:
    Value lower(const NodePtr& node) {
        if (!isInlined(*node)) {
            const Storage& storage = out_.memory.emplace_back(Array(node).storage());
            return program_.read(Action::load, node->type, storage.data(), {});
        }
        const Expression& expression = *node->expression;
        Operands operands{none, none, none};
        for (std::size_t i = 0; i < expression.operands.size(); ++i)
            operands[i] = values_[expression.operands[i].node.get()];
        switch (expression.form) {
            case Form::scalar: return program_.scalar(expression.scalars[0]);
            case Form::view:
            case Form::copy: return operands[0];
            case Form::cast: return program_.cast(operands[0], node->type);
            case Form::select: return program_.add({Action::select, node->type, {}, none, operands});
            case Form::apply:
                return program_.apply(expression.op, expression.operands[0].node->type, operands);
            default: fail(Status::argument, "op uses an argument of another operator, or of an earlier call");
        }
    }

    void checkSize() const {
        const Kernel& body = out_.body;
        if (body.program.size() > maxOperatorSteps)
            fail(Status::size, "op takes more than ", maxOperatorSteps, " steps");
        if (body.scalars.size() + body.accesses.size() > maxOperatorConstants)
            fail(Status::size, "op uses more than ", maxOperatorConstants, " constants");
    }

    LoweredOperator& out_;
    ProgramBuilder program_;
    std::unordered_map<const Node*, Value> values_;
};

}  // namespace

LoweredOperator::LoweredOperator(const TracedOperator& traced) {
    OperatorLowering lowering(traced.arguments, *this);
    for (const Array& result : traced.results) results.push_back(lowering.valueOf(result.node()));
}

Operator LoweredOperator::placeIn(Kernel& kernel) const {
    Operator placed{{body.program.begin(), body.program.end()}, results};
    for (Instruction& instruction : placed.program) {
        if (instruction.action != Action::scalar && instruction.action != Action::load) continue;
        const bool isScalar = instruction.action == Action::scalar;
        instruction.slot =
            static_cast<Slot>(instruction.slot + (isScalar ? kernel.scalars.size() : kernel.accesses.size()));
    }
    kernel.scalars.insert(kernel.scalars.end(), body.scalars.begin(), body.scalars.end());
    kernel.accesses.insert(kernel.accesses.end(), body.accesses.begin(), body.accesses.end());
    return placed;
}

std::size_t LoweredOperator::argumentBytes() const {
    return (body.scalars.size() + body.accesses.size()) * sizeof(scalar::c64);
}

}  // namespace kiln::core
