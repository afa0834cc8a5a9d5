#include "backend/cuda/jit/short_lines.hpp"

namespace kiln::cuda {
namespace {

using core::Action;
using core::Index;
using core::Instruction;
using core::Kernel;
using core::none;

constexpr Index longestLine = 16;
constexpr Index fewestLines = 4096;

bool hasShortLines(const Kernel& kernel) {
    const auto* sink = std::get_if<core::Reduce>(&kernel.sink);
    if (sink == nullptr || sink->accumulators.size() > 1 || kernel.loops.size() > 0 ||
        kernel.combined.end != 1 || kernel.shiftedAxes().any())
        return false;
    // A fold would waste most of each block of draws.
    const bool draws = std::ranges::any_of(kernel.program, [](const Instruction& instruction) {
        return instruction.action == Action::uniform || instruction.action == Action::normal;
    });
    const Index length = kernel.space.extents[0];
    return !draws && length > 1 && length <= longestLine && kernel.space.points(kernel.kept()) >= fewestLines;
}

}  // namespace

std::optional<Kernel> withShortLinesFolded(const Kernel& kernel) {
    if (!hasShortLines(kernel)) return std::nullopt;
    Kernel folded = kernel;
    const auto moveFirstToEnd = [](core::PerAxis& values) {
        std::rotate(values.begin(), values.begin() + 1, values.end());
    };
    moveFirstToEnd(folded.space.extents);
    for (core::Access& access : folded.accesses) moveFirstToEnd(access.map.strides);
    --folded.space.rank;
    folded.combined = {};
    folded.loops.begin = core::maxAxes - 1;

    core::Store::Outputs& outputs = folded.sink.emplace<core::Store>().outputs;
    const auto add = [&](const Instruction& instruction, core::Slot target) {
        const auto value = static_cast<core::Value>(folded.program.size());
        folded.program.push_back(instruction);
        if (target != none) outputs.push_back({value, target});
        return value;
    };
    const auto [combiner, value, target, position, positionTarget] =
        std::get<core::Reduce>(kernel.sink).accumulators.front();
    const core::Value fold = add({.action = Action::fold,
                                  .type = kernel.typeOf(value),
                                  .operands = {value, position, none},
                                  .combiner = combiner,
                                  .axis = core::maxAxes - 1},
                                 target);
    if (positionTarget != none)
        add({.action = Action::foldPosition, .type = core::Type::u32, .operands = {fold, none, none}},
            positionTarget);
    return folded;
}

}  // namespace kiln::cuda
