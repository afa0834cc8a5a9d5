#include "backend/cuda/jit/operator_source.hpp"

#include "backend/cuda/jit/statements.hpp"
#include "core/error.hpp"

namespace kiln::cuda {

using core::Action;
using core::concat;

std::string operatorSource(const core::ScanWith& sink) {
    const auto& [program, results] = sink.combine;
    const auto members = static_cast<int>(results.size());
    const auto nameOf = [](core::Value value) { return concat('v', value); };
    std::string text = concat(
        "    using State = Maybe<Values>;\n", "    static constexpr bool needsOrder = true;\n",
        "    static __device__ __forceinline__ State identity() { return {}; }\n",
        "    __device__ __forceinline__ State combine(const State& a, const State& b) const {\n",
        "        return combineIfBothExist(*this, a, b);\n    }\n",
        "    __device__ __forceinline__ Values apply(const Values& left, const Values& right) const {\n");
    for (std::size_t i = 0; i < program.size(); ++i) {
        const core::Instruction& instruction = program[i];
        const int slot = instruction.slot;
        text += concat("        const ", instruction.type, " v", i, " = ",
                       instruction.action == Action::argument
                           ? concat(slot < members ? "left" : "right", ".member", slot % members)
                       : instruction.action == Action::load ? concat("*base", slot)
                                                            : formulaOf(instruction, nameOf),
                       ";\n");
    }
    text += "        return {";
    for (const core::Value result : results) text += nameOf(result) + ", ";
    return text + "};\n    }";
}

}  // namespace kiln::cuda
