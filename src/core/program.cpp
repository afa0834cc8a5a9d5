#include "core/program.hpp"

#include <utility>

namespace kiln::core {

Value ProgramBuilder::read(Action action, Type type, void* data, IndexMap map, const Operands& operands) {
    if (data != nullptr) {
        data =
            static_cast<std::byte*>(data) + std::exchange(map.offset, 0) * static_cast<Index>(sizeOf(type));
    }
    return add({action, type, {}, indexOrAppend(kernel_.accesses, Access{data, type, map}), operands});
}

Value ProgramBuilder::draw(Action distribution, Generator generator, Type type, const IndexMap& map,
                           const Scalar& seed, const Scalar& counter) {
    const Slot slot = indexOrAppend(kernel_.accesses, Access{nullptr, type, map});
    return add({distribution, type, {}, slot, {scalar(seed), scalar(counter), none}, generator});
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
    const bool isHalf = operandType == Type::f16;
    if (isHalf) {
        for (int i = 0; i < info(op).arity; ++i) operands[i] = cast(operands[i], Type::f32);
    }
    const Type computed = resultType(op, isHalf ? Type::f32 : operandType);
    const Value value = add({.action = Action::apply, .type = computed, .op = op, .operands = operands});
    return computed == resultType(op, operandType) ? value : cast(value, resultType(op, operandType));
}

}  // namespace kiln::core
