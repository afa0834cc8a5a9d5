#include "core/program.hpp"

#include <cstring>

namespace kiln::core {

Value ProgramBuilder::add(const Instruction& instruction) {
    auto& program = kernel_.program;
    // An equal one would come after the operands, which are mostly recent.
    for (int value = std::ranges::max(instruction.operands) + 1; value < std::ssize(program); ++value) {
        if (program[value].slot == instruction.slot && program[value] == instruction)
            return static_cast<Value>(value);
    }
    program.push_back(instruction);
    return static_cast<Value>(program.size() - 1);
}

Value ProgramBuilder::read(Action action, Type type, void* data, const IndexMap& map,
                           const Operands& operands) {
    return add({action, type, {}, indexOrAppend(kernel_.accesses, Access::of(data, type, map)), operands});
}

Value ProgramBuilder::neighbour(void* data, const IndexMap& map, const Shifts& shifts, Edge edge,
                                const Scalar& fill) {
    Instruction load{.action = Action::load,
                     .type = fill.type(),
                     .slot = indexOrAppend(kernel_.accesses, Access::of(data, fill.type(), map)),
                     .shifts = shifts,
                     .edge = edge};
    if (edge != Edge::fill) return add(load);
    const auto twin = std::ranges::find_if(kernel_.program, [&](const Instruction& other) {
        if (!other.isShifted() || other.edge != edge || other.slot != load.slot) return false;
        const Scalar& its = kernel_.scalars[kernel_.program[other.operands[0]].slot];
        return std::memcmp(its.data(), fill.data(), sizeOf(fill.type())) == 0;
    });
    load.operands[0] = twin != kernel_.program.end() ? twin->operands[0] : scalar(fill);
    return add(load);
}

Value ProgramBuilder::draw(Action distribution, Generator generator, Type type, const IndexMap& map,
                           Value seed, Value counter) {
    const Slot slot = indexOrAppend(kernel_.accesses, Access{nullptr, type, map});
    return add({distribution, type, {}, slot, {seed, counter, none}, generator});
}

Value ProgramBuilder::scalar(const Scalar& value) {
    kernel_.scalars.push_back(value);
    const auto slot = static_cast<Slot>(kernel_.scalars.size() - 1);
    return add({.action = Action::scalar, .type = value.type(), .slot = slot});
}

Value ProgramBuilder::cast(Value value, Type type) {
    return add({.action = Action::cast, .type = type, .operands = {value, none, none}});
}

Value ProgramBuilder::apply(Op op, Type operandType, Operands operands) {
    if (isNarrow(operandType)) {
        for (int i = 0; i < info(op).arity; ++i) operands[i] = cast(operands[i], Type::f32);
    }
    const Type computed = resultType(op, computedIn(operandType));
    const Value value = add({.action = Action::apply, .type = computed, .op = op, .operands = operands});
    return computed == resultType(op, operandType) ? value : cast(value, resultType(op, operandType));
}

Value ProgramBuilder::fold(Combiner combiner, Type type, int axis, Value value, const IndexMap& positions) {
    const Value position =
        tracksPosition(combiner) ? read(Action::position, Type::u32, nullptr, positions) : none;
    return add({.action = axis == none ? Action::foldRow : Action::fold,
                .type = type,
                .operands = {value, position, none},
                .combiner = combiner,
                .axis = static_cast<std::int16_t>(axis)});
}

Value ProgramBuilder::positionFoundBy(Value fold) {
    return add({.action = Action::foldPosition, .type = Type::u32, .operands = {fold, none, none}});
}

}  // namespace kiln::core
