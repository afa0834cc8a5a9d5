// Kernels in words, for kiln::explain and for profilers. Inline, since a plug-in does not link libkiln.
#pragma once

#include <string>
#include <utility>

#include "core/error.hpp"
#include "core/kernel.hpp"

namespace kiln::core {

/// Null for what costs next to nothing.
inline const char* wordFor(const Instruction& instruction) {
    switch (instruction.action) {
        case Action::load: return instruction.isShifted() ? "neighbour" : "load";
        case Action::gather: return "gather";
        case Action::uniform: return "randu";
        case Action::normal: return "randn";
        case Action::cast: return "cast";
        case Action::select: return "select";
        case Action::apply: return info(instruction.op).name;
        case Action::fold:
        case Action::foldRow: return nameOf(instruction.combiner);
        case Action::scalar:
        case Action::position:
        case Action::argument:
        case Action::foldPosition: break;
    }
    return nullptr;
}

/// Such as "2 load, sub, mul": each kind of instruction once, in the order in which it first comes.
inline std::string describeProgram(const Kernel& kernel) {
    SmallVector<std::pair<std::string, int>, 16> kinds;
    for (const Instruction& instruction : kernel.program) {
        const char* word = wordFor(instruction);
        if (word == nullptr) continue;
        const std::string kind = instruction.action == Action::fold      ? concat("fold ", word)
                                 : instruction.action == Action::foldRow ? concat("row ", word)
                                                                         : word;
        const auto known = std::ranges::find(kinds, kind, &std::pair<std::string, int>::first);
        known != kinds.end() ? ++known->second : kinds.emplace_back(kind, 1).second;
    }
    std::string text;
    for (const auto& [kind, count] : kinds)
        text += concat(text.empty() ? "" : ", ", count > 1 ? concat(count, ' ') : "", kind);
    return text.empty() ? "fill" : text;
}

struct SinkDescription {
    const Kernel& kernel;

    std::string operator()(const Accumulator& accumulator) const {
        return concat(' ', nameOf(accumulator.combiner), ' ', kernel.typeOf(accumulator.value));
    }
    std::string operator()(const Store::Outputs& outputs) const {
        std::string text;
        for (const Store::Output& output : outputs) text += concat(' ', kernel.typeOf(output.value));
        return text;
    }
    std::string operator()(const Store& sink) const { return "store" + (*this)(sink.outputs); }
    std::string operator()(const StoreRows& sink) const {
        return "store" + (*this)(sink.atPoints) + (*this)(sink.atRows);
    }
    std::string operator()(const Reduce& sink) const {
        std::string text = "reduce";
        for (const Accumulator& accumulator : sink.accumulators) text += (*this)(accumulator);
        return text;
    }
    std::string operator()(const Scan& sink) const { return "scan" + (*this)(sink.accumulator); }
    std::string operator()(const ScanWith& sink) const {
        constexpr std::array kinds{"scan", "reduce", "reduce by key"};
        return concat(kinds[static_cast<std::size_t>(sink.writes)], " by an operator", (*this)(sink.members));
    }
    std::string operator()(const ReduceByKey& sink) const {
        return "reduce by key" + (*this)(sink.accumulator);
    }
    std::string operator()(const Compact& sink) const {
        return concat("compact ", kernel.typeOf(sink.value));
    }
    std::string operator()(const Scatter& sink) const {
        return concat("scatter ", kernel.typeOf(sink.value));
    }
};

/// Such as "2 load, sub, mul -> reduce Sum f32". It depends on no extent, address or scalar.
inline std::string describe(const Kernel& kernel) {
    return describeProgram(kernel) + " -> " + std::visit(SinkDescription{kernel}, kernel.sink);
}

}  // namespace kiln::core
