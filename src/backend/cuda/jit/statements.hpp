// A program's instructions as CUDA statements, for a unit of `n` points at `at`.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "backend/cuda/jit/variant.hpp"

namespace kiln::cuda {

/// Value 3 becomes the array `v3[n]`, and what it reads for the whole unit at once becomes `pack3`. A fold
/// along the row is taken from `row3`, its state.
class Statements {
public:
    Statements(const core::Kernel& kernel, const Variant& variant)
        : kernel_(kernel), variant_(variant), loops_(kernel.loopsOfValues()) {}

    /// Computes these values and what they need, and no more. With a `packOwner` such as "loads.", the packs
    /// are its members.
    std::string compute(std::span<const core::Value> wanted, const std::string& packOwner = {}) const;

    /// The expression for a value's pack; empty if it has none.
    std::string packOf(core::Value value) const;
    /// The address, or the position, of the unit's first point; and the distance to the next.
    std::string first(core::Slot slot) const;
    std::string innerStride(core::Slot slot) const;

    std::string combinerOf(core::Combiner combiner, core::Value value) const;
    /// Point i as a combiner's state.
    static std::string stateOf(core::Value value, core::Value position);
    /// The result of a fold, or the position that it found.
    std::string resultOf(core::Value value) const;

private:
    using Needed = core::SmallVector<bool, 32>;

    std::string body(int loop, const Needed& needed, const std::string& packOwner) const;
    std::string loopOf(core::Value fold, const Needed& needed) const;
    std::string valueOf(core::Value value, const std::string& packOwner) const;
    std::string packAt(core::Slot slot, const std::string& address) const;
    std::string neighboursOf(const core::Instruction& load) const;
    bool readsAlongLoop(core::Value value) const;

    const core::Kernel& kernel_;
    const Variant& variant_;
    core::SmallVector<int, 32> loops_;
};

/// The expression for a scalar, a cast, a select or an op, given those for values.
std::string formulaOf(const core::Instruction& instruction,
                      const std::function<std::string(core::Value)>& nameOf);

/// A statement for each point i of the unit.
std::string forEachPoint(const std::string& statements);

}  // namespace kiln::cuda
