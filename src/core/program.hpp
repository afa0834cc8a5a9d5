// Adds to a kernel's program, merging whatever is equal.
#pragma once

#include "core/kernel.hpp"

namespace kiln::core {

/// Finds an item or else appends it, and gives its index.
template <class Container, class Item>
std::int16_t indexOrAppend(Container& items, const Item& item) {
    const auto found = std::ranges::find(items, item);
    const auto index = static_cast<std::int16_t>(found - items.begin());
    if (found == items.end()) items.push_back(item);
    return index;
}

using Operands = decltype(Instruction::operands);

/// An operand may be `none` while fusion is still collecting prerequisites; that program is never run.
class ProgramBuilder {
public:
    explicit ProgramBuilder(Kernel& kernel) : kernel_(kernel) {}

    Value add(const Instruction& instruction);
    /// An instruction that reads through a map. `data` is null for a position.
    Value read(Action action, Type type, void* data, const IndexMap& map,
               const Operands& operands = noOperands);
    /// A shifted load. Equal fills are merged, so that a stencil's loads can share their work.
    Value neighbour(void* data, const IndexMap& map, const Shifts& shifts, Edge edge, const Scalar& fill);
    Value draw(Action distribution, Generator generator, Type type, const IndexMap& map, Value seed,
               Value counter);
    /// Scalars are not merged, or their values would change the kernel's structure.
    Value scalar(const Scalar& value);
    Value cast(Value value, Type type);
    /// Computes a narrow type in f32, and rounds the result.
    Value apply(Op op, Type operandType, Operands operands);
    /// Combines a value over the loop `axis`, or along the row if that is none. `positions` numbers the
    /// values, for a combiner that tracks them.
    Value fold(Combiner combiner, Type type, int axis, Value value, const IndexMap& positions);
    Value positionFoundBy(Value fold);

private:
    static constexpr Operands noOperands{none, none, none};

    Kernel& kernel_;
};

}  // namespace kiln::core
