#include "backend/cuda/jit/statements.hpp"

#include <utility>

#include "backend/cuda/jit/fields.hpp"
#include "core/error.hpp"

namespace kiln::cuda {

using core::Action;
using core::concat;
using core::Instruction;
using core::none;
using core::Slot;
using core::Value;

std::string forEachPoint(const std::string& statements) {
    if (statements.empty()) return {};
    return "forEachLane<n>([&](int i) __attribute__((always_inline)) {\n" + statements + "});\n";
}

std::string formulaOf(const Instruction& instruction, const std::function<std::string(Value)>& nameOf) {
    const auto operand = [&](int i) { return nameOf(instruction.operands[i]); };
    switch (instruction.action) {
        case Action::scalar: return concat("scalar", instruction.slot);
        case Action::cast: return concat("convert<", instruction.type, ">(", operand(0), ")");
        case Action::select: return concat(operand(0), " ? ", operand(1), " : ", operand(2));
        default:
            return concat("scalar::", info(instruction.op).name, "(", operand(0),
                          instruction.operands[1] != none ? ", " + operand(1) : "", ")");
    }
}

std::string Statements::compute(std::span<const Value> wanted, const std::string& packOwner) const {
    Needed needed(kernel_.program.size());
    for (const Value value : wanted) {
        if (value != none) needed[value] = true;
    }
    for (std::size_t i = needed.size(); i-- > 0;) {
        if (!needed[i] || kernel_.program[i].action == Action::foldRow) continue;
        for (const Value operand : kernel_.program[i].operands) {
            if (operand != none) needed[operand] = true;
        }
    }
    return body(none, needed, packOwner);
}

// The packs come first, so that all their loads are in flight together.
std::string Statements::body(int loop, const Needed& needed, const std::string& packOwner) const {
    std::string declarations;
    std::string finished;
    std::string atPoint;
    for (int i = 0; i < std::ssize(needed); ++i) {
        if (!needed[i] || loops_[i] != loop) continue;
        const auto value = static_cast<Value>(i);
        declarations += concat(kernel_.typeOf(value), " v", value, "[n];\n");
        if (const std::string pack = packOf(value); !pack.empty() && packOwner.empty())
            declarations += concat("const auto pack", value, " = ", pack, ";\n");
        if (kernel_.program[value].action == Action::fold)
            finished += forEachPoint(std::exchange(atPoint, {})) + loopOf(value, needed);
        atPoint += concat("    v", value, "[i] = ", valueOf(value, packOwner), ";\n");
    }
    return declarations + finished + forEachPoint(atPoint);
}

// In loop 7, `k7` counts the rounds, and `j7` those of the batch.
std::string Statements::loopOf(Value fold, const Needed& needed) const {
    const Instruction& instruction = kernel_.program[fold];
    const int axis = instruction.axis;
    const int batch = variant_.loops[axis].rounds;
    const std::string combiner = combinerOf(instruction.combiner, fold);
    const std::string state = concat("    state", fold, "[i]");

    std::string text = concat(combiner, "::State state", fold, "[n];\n");
    text += forEachPoint(concat(state, " = ", combiner, "::identity();\n"));
    const std::string rounds = variant_.loops[axis].isOneBatch ? concat(batch) : concat("extent", axis);
    text += concat("for (Index k", axis, " = 0; k", axis, " < ", rounds, ";) {\n");
    for (int i = 0; i < fold; ++i) {
        const auto value = static_cast<Value>(i);
        if (!needed[value] || loops_[value] != axis || !readsAlongLoop(value)) continue;
        const Slot slot = kernel_.program[value].slot;
        text += concat("const auto batch", value, " = loadContiguous<", batch, ", ",
                       +variant_.walks[slot].loopAlignment, ">(", first(slot), ");\n");
    }
    text += concat("#pragma unroll\nfor (int j", axis, " = 0; j", axis, " < ", batch, "; ++j", axis, ", ++k",
                   axis, ") {\n");
    text += body(axis, needed, {});
    text += forEachPoint(concat(state, " = ", combiner, "::combine(", state, ", ",
                                stateOf(instruction.operands[0], instruction.operands[1]), ");\n"));
    return text + "}\n}\n";
}

/// The unit is then one point.
bool Statements::readsAlongLoop(Value value) const {
    const Instruction& instruction = kernel_.program[value];
    return instruction.action == Action::load && !instruction.isShifted() &&
           variant_.walks[instruction.slot].loopAlignment != 0;
}

std::string Statements::packAt(Slot slot, const std::string& address) const {
    const Walk walk = variant_.walks[slot];
    return walk.step == Walk::Step::one ? concat("loadContiguous<n, ", +walk.alignment, ">(", address, ")")
                                        : concat("loadStrided<n>(", address, ", ", innerStride(slot), ")");
}

// A stencil's loads of one line spell the same addresses, so the compiler merges them.
std::string Statements::neighboursOf(const Instruction& load) const {
    const char* edge = std::array{"Edge::fill", "Edge::clamp", "Edge::mirror"}[static_cast<int>(load.edge)];
    std::string line = first(load.slot);
    std::string isInside = "true";
    for (int axis = 1; axis < kernel_.space.rank; ++axis) {
        if (load.shifts[axis] == 0) continue;
        const std::string place = concat("at.along[", axis, "], ", +load.shifts[axis], ", extent", axis, ")");
        isInside += " & staysInside(" + place;
        if (movesAlong(kernel_, variant_.walks[load.slot], axis))
            line += concat(" + displacement(", edge, ", ", place, " * stride", load.slot, "_", axis);
    }
    const std::string fill = load.edge == core::Edge::fill
                                 ? concat("scalar", kernel_.program[load.operands[0]].slot)
                                 : concat(load.type, "{}");
    std::string pack = packAt(load.slot, line);
    if (load.shifts[0] != 0) {
        pack = concat("shifted<", +load.shifts[0], ", ", edge, ">(", pack, ", ", line, ", Index(",
                      innerStride(load.slot), "), at.along[0], extent0, ", fill, ")");
    }
    return load.edge == core::Edge::fill ? concat("filledUnless(", isInside, ", ", pack, ", ", fill, ")")
                                         : pack;
}

std::string Statements::packOf(Value value) const {
    const Instruction& instruction = kernel_.program[value];
    const Slot slot = instruction.slot;
    if (instruction.isShifted()) return neighboursOf(instruction);
    if (instruction.action == Action::load && !readsAlongLoop(value)) return packAt(slot, first(slot));
    if (instruction.action != Action::uniform && instruction.action != Action::normal) return {};
    const auto scalar = [&](int operand) {
        const Instruction& source = kernel_.program[instruction.operands[operand]];
        return concat(source.action == Action::load ? "*base" : "scalar", source.slot);
    };
    const bool startsBlock = variant_.walks[slot].alignment == 16;
    return concat("draw<", instruction.generator == core::Generator::philox ? "philox, " : "threefry, ",
                  instruction.type, ", n, ", std::boolalpha, instruction.action == Action::normal, ", ",
                  startsBlock, ">(", scalar(0), ", ", scalar(1), ", ", first(slot), ", ", innerStride(slot),
                  ")");
}

std::string Statements::valueOf(Value value, const std::string& packOwner) const {
    const Instruction& instruction = kernel_.program[value];
    const auto nameOf = [](Value operand) { return concat("v", operand, "[i]"); };
    const auto point = [&] {
        return concat(first(instruction.slot), " + i * ", innerStride(instruction.slot));
    };
    switch (instruction.action) {
        case Action::position: return point();
        case Action::gather: return concat("(", point(), ")[", nameOf(instruction.operands[0]), "]");
        case Action::scalar:
        case Action::cast:
        case Action::select:
        case Action::apply: return formulaOf(instruction, nameOf);
        case Action::fold:
        case Action::foldRow:
        case Action::foldPosition: return resultOf(value);
        case Action::argument:
        case Action::load:
        case Action::uniform:
        case Action::normal: break;
    }
    if (readsAlongLoop(value)) return concat("batch", value, ".lane[j", loops_[value], "]");
    return concat(packOwner, "pack", value, ".lane[i]");
}

std::string Statements::resultOf(Value value) const {
    const bool isPosition = kernel_.program[value].action == Action::foldPosition;
    const Value fold = isPosition ? kernel_.program[value].operands[0] : value;
    const Instruction& instruction = kernel_.program[fold];
    const std::string state =
        instruction.action == Action::foldRow ? concat("row", fold) : concat("state", fold, "[i]");
    if (isPosition) return concat(combinerOf(instruction.combiner, fold), "::positionOf(", state, ")");
    return tracksPosition(instruction.combiner) ? state + ".value" : state;
}

std::string Statements::innerStride(Slot slot) const {
    const Walk::Step step = variant_.walks[slot].step;
    return step == Walk::Step::any ? concat("stride", slot, "_0") : step == Walk::Step::one ? "1" : "0";
}

std::string Statements::first(Slot slot) const {
    std::string sum = concat("base", slot, " + (at.along[0] * ", innerStride(slot));
    for (int axis = 1; axis < core::maxAxes; ++axis) {
        if (!movesAlong(kernel_, variant_.walks[slot], axis)) continue;
        const std::string coordinate =
            axis < kernel_.space.rank ? concat("at.along[", axis, "]") : concat("k", axis);
        sum += concat(" + ", coordinate, " * stride", slot, "_", axis);
    }
    return sum + ")";
}

std::string Statements::combinerOf(core::Combiner combiner, Value value) const {
    return concat(nameOf(combiner), "<", kernel_.typeOf(value), ">");
}

std::string Statements::stateOf(Value value, Value position) {
    return position != none ? concat("{v", value, "[i], v", position, "[i]}") : concat("v", value, "[i]");
}

}  // namespace kiln::cuda
