#include "backend/cpu/engine/plan.hpp"

#include "backend/cpu/engine/scratch.hpp"

namespace kiln::cpu {
namespace {

using core::Action;
using core::Instruction;
using core::none;
using core::Value;

constexpr Index cacheLine = Scratch::cacheLine;

struct Facts {
    int uses = 0;
    bool isWanted = false;
    bool isUniform = false;
    bool isInvariant = false;
    Index scratchOffset = 0;
};

class Planner {
public:
    Planner(Plan& plan, std::span<const Wanted> wanted)
        : plan_(plan), wanted_(wanted), program_(plan.kernel.program), facts_(program_.size()) {}

    void run() {
        countUses();
        fuseMultiplyAdds();
        for (Value value = 0; value < length(); ++value) {
            if (facts_[value].uses > 0) addStep(value);
        }
    }

private:
    Value length() const { return static_cast<Value>(program_.size()); }

    void countUses() {
        for (const Wanted& wanted : wanted_) {
            facts_[wanted.value].isWanted = true;
            ++facts_[wanted.value].uses;  // never given back, so its room is never reused
        }
        for (int value = length() - 1; value >= 0; --value) {
            if (facts_[value].uses == 0) continue;
            for (const Value operand : program_[value].operands) {
                if (operand != none) ++facts_[operand].uses;
            }
        }
    }

    bool applies(Value value, core::Op op) const {
        return program_[value].action == Action::apply && program_[value].op == op;
    }

    /// Leaves an add with three operands.
    void fuseMultiplyAdds() {
        for (Value value = 0; value < length(); ++value) {
            Instruction& sum = program_[value];
            if (facts_[value].uses == 0 || !applies(value, core::Op::add) ||
                info(sum.type).kind != core::Kind::real)
                continue;
            for (const int side : {0, 1}) {
                const Value product = sum.operands[side];
                if (!applies(product, core::Op::mul) || facts_[product].uses != 1) continue;
                sum.operands = {program_[product].operands[0], program_[product].operands[1],
                                sum.operands[1 - side]};
                facts_[product].uses = 0;
                break;
            }
        }
    }

    void classify(const Instruction& instruction, Facts& facts) const {
        facts.isUniform = !facts.isWanted;  // Sinks take whole tiles.
        facts.isInvariant = true;
        if (instruction.slot != none && instruction.action != Action::scalar) {
            const core::IndexMap& map = plan_.kernel.accesses[instruction.slot].map;
            facts.isUniform &= plan_.tiling.isUniform(map);
            facts.isInvariant = plan_.tiling.isInvariant(map);
        }
        for (const Value operand : instruction.operands) {
            if (operand == none) continue;
            facts.isUniform &= facts_[operand].isUniform;
            facts.isInvariant &= facts_[operand].isInvariant;
        }
    }

    void chooseLoop(Plan::Step& step) const {
        const Instruction& instruction = step.instruction;
        const auto operandType = [&] { return program_[instruction.operands[0]].type; };
        step.copy = copyLoop(instruction.type);
        switch (instruction.action) {
            case Action::uniform:
            case Action::normal: step.draw = drawLoop(instruction.action, instruction.type); break;
            case Action::cast: step.map = castLoop(operandType(), instruction.type); break;
            case Action::select: step.map = selectLoop(instruction.type); break;
            case Action::apply:
                step.map = instruction.operands[2] != none ? multiplyAddLoop(instruction.type)
                                                           : applyLoop(instruction.op, operandType());
                break;
            default: break;
        }
    }

    bool isDense(core::Slot slot) const { return plan_.tiling.isDense(plan_.kernel.accesses[slot].map); }

    /// The extra line keeps values from lying a multiple of 4096 bytes apart, where loads would wait on
    /// stores.
    Index roomFor(Value value) const {
        const Index points = facts_[value].isUniform ? 0 : plan_.tiling.box().points();
        const Index bytes =
            std::max<Index>(points, blockLength) * static_cast<Index>(sizeOf(program_[value].type));
        return core::roundUp(bytes, cacheLine) + cacheLine;
    }

    Index takeRoom(Value value) {
        const Index bytes = roomFor(value);
        const auto reusable =
            std::find_if(dead_.rbegin(), dead_.rend(), [&](Value dead) { return roomFor(dead) == bytes; });
        if (facts_[value].isInvariant || reusable == dead_.rend()) {
            return std::exchange(plan_.scratchBytes, plan_.scratchBytes + bytes);
        }
        const Index offset = facts_[*reusable].scratchOffset;
        dead_.erase(std::next(reusable).base());
        return offset;
    }

    void addStep(Value value) {
        Facts& facts = facts_[value];
        const Instruction& instruction = program_[value];
        classify(instruction, facts);
        Plan::Step step{value, instruction, facts.isUniform};
        chooseLoop(step);
        step.readsInPlace = instruction.action == Action::load && isDense(instruction.slot);
        for (const Wanted& wanted : wanted_) {
            if (wanted.value == value && wanted.target != none && !facts.isInvariant &&
                isDense(wanted.target)) {
                step.target = wanted.target;
            }
        }
        step.scratchOffset = facts.scratchOffset = takeRoom(value);
        for (const Value operand : instruction.operands) {
            if (operand != none && --facts_[operand].uses == 0 && !facts_[operand].isInvariant)
                dead_.push_back(operand);
        }
        facts.isInvariant ? plan_.once.push_back(step) : plan_.eachTile.push_back(step);
    }

    Plan& plan_;
    std::span<const Wanted> wanted_;
    decltype(core::Kernel::program) program_;
    core::SmallVector<Facts, 32> facts_;
    /// Values whose room is free again; the latest is the likeliest to be in L1.
    core::SmallVector<Value, 16> dead_;
};

}  // namespace

Plan::Plan(const core::Kernel& source, const Tiling& tiles, std::span<const Wanted> wanted)
    : kernel(source), tiling(tiles) {
    Planner(*this, wanted).run();
}

Index Plan::grain() const {
    // Some ten microseconds of simple instructions: about what waking another core costs.
    constexpr Index stepsWorthATask = 1 << 17;
    return core::ceilDiv(stepsWorthATask, tiling.box().points() * (std::ssize(eachTile) + 1));
}

}  // namespace kiln::cpu
