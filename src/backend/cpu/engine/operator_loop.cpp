#include "backend/cpu/engine/operator_loop.hpp"

#include <cstring>

namespace kiln::cpu {
namespace {

using core::Action;
using core::Instruction;

/// The extra line keeps values from lying a multiple of 4096 bytes apart.
std::size_t roomFor(const Instruction& instruction, int values) {
    return values * sizeOf(instruction.type) + Scratch::cacheLine;
}

std::size_t roomFor(const core::Operator& combine, int values) {
    std::size_t bytes = 0;
    for (const Instruction& instruction : combine.program) bytes += roomFor(instruction, values);
    return bytes;
}

}  // namespace

void copyStates(const States& to, Pitch toPitch, const States& from, Pitch fromPitch, Index width,
                Index height) {
    for (std::size_t i = 0; i < to.members(); ++i)
        copyLoop(to[i].type)(to[i].data, toPitch, from[i].data, fromPitch, width, height);
}

void copyStates(const States& to, const States& from, Index count) {
    for (std::size_t i = 0; i < to.members(); ++i)
        std::memcpy(to[i].data, from[i].data, count * sizeOf(to[i].type));
}

OperatorLoop::OperatorLoop(const core::Kernel& kernel, const core::Operator& combine)
    : combine_(combine), scratch_(roomFor(combine, stripLength)) {
    std::byte* room = scratch_.data();
    for (const Instruction& instruction : combine.program) {
        Step& step =
            steps_.emplace_back(Step{.copy = copyLoop(instruction.type), .room = room, .source = {room, ~0}});
        room += roomFor(instruction, stripLength);
        const auto operandType = [&] { return combine.program[instruction.operands[0]].type; };
        switch (instruction.action) {
            case Action::argument: break;
            case Action::cast: step.map = castLoop(operandType(), instruction.type); break;
            case Action::select: step.map = selectLoop(instruction.type); break;
            case Action::apply: step.map = applyLoop(instruction.op, operandType()); break;
            default:
                step.copy(step.room, {1, 0},
                          instruction.action == Action::scalar ? kernel.scalars[instruction.slot].data()
                                                               : kernel.accesses[instruction.slot].data,
                          {0, 0}, stripLength, 1);
        }
    }
    for (const core::Value result : combine.results) steps_[result].isResult = true;
}

void OperatorLoop::extend(const States& left, const States& right, Index count) {
    for (Index start = 0; start < count; start += stripLength)
        runStrip(left, right, start, static_cast<int>(std::min<Index>(stripLength, count - start)));
}

void OperatorLoop::runStrip(const States& left, const States& right, Index start, int count) {
    const auto addressIn = [&](States::Member member) { return member.data + start * sizeOf(member.type); };
    for (std::size_t i = 0; i < steps_.size(); ++i) {
        const Instruction& instruction = combine_.program[i];
        Step& step = steps_[i];
        if (step.map != nullptr) {
            std::array<Source, 3> operands{};
            for (int k = 0; k < 3 && instruction.operands[k] != core::none; ++k)
                operands[k] = steps_[instruction.operands[k]].source;
            step.map(step.room, operands.data(), std::max(count, blockLength));
        }
        if (instruction.action != Action::argument) continue;
        const auto slot = static_cast<std::size_t>(instruction.slot);
        step.source.data = addressIn(slot < left.members() ? left[slot] : right[slot - left.members()]);
        // A result could be overwritten where it lies. A short strip is filled up with its first pair.
        if (count >= blockLength && !step.isResult) continue;
        if (count < blockLength) step.copy(step.room, {1, 0}, step.source.data, {0, 0}, blockLength, 1);
        step.source.data = std::memcpy(step.room, step.source.data, count * sizeOf(instruction.type));
    }
    for (std::size_t i = 0; i < right.members(); ++i)
        std::memcpy(addressIn(right[i]), steps_[combine_.results[i]].room, count * sizeOf(right[i].type));
}

}  // namespace kiln::cpu
