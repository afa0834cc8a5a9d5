#include "backend/cpu/engine/plan.hpp"

#include "backend/cpu/engine/prefetcher.hpp"
#include "backend/cpu/engine/scratch.hpp"

namespace kiln::cpu {
namespace {

using core::Action;
using core::Instruction;
using core::none;
using core::Value;
using Each = Plan::Each;

struct Room {
    Index offset;
    Index bytes;
};

struct Facts {
    /// In the whole program, and by the steps that are still to be planned.
    int readers = 0;
    int uses = 0;
    /// A sink or a fold takes it, and they take whole tiles.
    bool fillsTile = false;
    bool isReadAtPoints = false;
    bool isInvariant = false;
    Each each = Each::point;
    /// Set if it has absorbed one of its operands, other than as a multiply-add.
    std::optional<OpPair> pair;
    /// A select that hands on one of its operands as it is, and so keeps them alive.
    bool forwards = false;
    core::SmallVector<Room, 2> rooms;
};

bool isFold(const Instruction& instruction) {
    return instruction.action == Action::fold || instruction.action == Action::foldRow;
}

class Planner {
public:
    Planner(Plan& plan, std::span<const Wanted> wanted)
        : plan_(plan),
          wanted_(wanted),
          program_(plan.kernel.program),
          loops_(plan.kernel.loopsOfValues()),
          facts_(program_.size()) {}

    void run() {
        countUses();
        fuseMultiplyAdds();
        fusePairs();
        for (Value value = 0; value < length(); ++value) {
            if (facts_[value].uses > 0) markFoldedOperands(program_[value]);
        }
        for (Value value = 0; value < length(); ++value) {
            if (facts_[value].uses > 0) classify(value);
        }
        for (Value value = 0; value < length(); ++value) {
            if (facts_[value].uses > 0 && program_[value].action == Action::gather)
                splitOffset(program_[value]);
        }
        addBody(none, 1);
    }

private:
    Value length() const { return static_cast<Value>(program_.size()); }

    void countUses() {
        for (const Wanted& wanted : wanted_) {
            Facts& facts = facts_[wanted.value];
            ++facts.readers;
            if (wanted.where != Wanted::inOtherPass)
                ++facts.uses;  // never given back, so its room is never reused
            if (wanted.where == Wanted::atPoints) facts.fillsTile = facts.isReadAtPoints = true;
        }
        for (int value = length() - 1; value >= 0; --value) {
            for (const Value operand : program_[value].operands) {
                if (operand == none) continue;
                ++facts_[operand].readers;
                if (facts_[value].uses > 0) ++facts_[operand].uses;
            }
        }
    }

    bool applies(Value value, core::Op op) const {
        return program_[value].action == Action::apply && program_[value].op == op;
    }

    /// Makes the factors of a real product the first two operands, if nothing else reads it.
    bool absorb(Instruction& sum, Value product, Value addend) {
        if (!applies(product, core::Op::mul) || facts_[product].readers != 1 ||
            info(sum.type).kind != core::Kind::real)
            return false;
        sum.operands = {program_[product].operands[0], program_[product].operands[1], addend};
        facts_[product].uses = 0;
        return true;
    }

    /// Leaves an add with three operands, or a loop's sum with two.
    void fuseMultiplyAdds() {
        for (Value value = 0; value < length(); ++value) {
            if (facts_[value].uses == 0) continue;
            Instruction& sum = program_[value];
            const auto [a, b, c] = sum.operands;
            if (applies(value, core::Op::add) && !absorb(sum, a, b)) absorb(sum, b, a);
            if (sumsInLoop(sum)) absorb(sum, a, none);
        }
    }

    bool canPair(Value value) const {
        const Instruction& instruction = program_[value];
        return instruction.action == Action::apply &&
               (OpPair::isArithmetic(instruction.op) || OpPair::isExtreme(instruction.op)) &&
               instruction.operands[2] == none && !facts_[value].pair &&
               info(instruction.type).kind == core::Kind::real;
    }

    /// Halves the passes over a chain of arithmetic. The rounding stays that of two steps.
    void fusePairs() {
        for (Value value = 0; value < length(); ++value) {
            if (facts_[value].uses == 0 || !canPair(value)) continue;
            Instruction& outer = program_[value];
            const Value first = outer.operands[0];
            const Value second = outer.operands[1];
            const bool squares = first == second && outer.op == core::Op::mul;
            const auto canAbsorb = [&](Value inner) {
                return canPair(inner) && facts_[inner].readers == (squares ? 2 : 1) &&
                       loops_[inner] == loops_[value] &&
                       OpPair::isExtreme(program_[inner].op) == OpPair::isExtreme(outer.op);
            };
            const bool takesFirst = canAbsorb(first);
            if (!takesFirst && !canAbsorb(second)) continue;
            const Value inner = takesFirst ? first : second;
            facts_[value].pair = {program_[inner].op, outer.op,
                                  squares      ? OpPair::both
                                  : takesFirst ? OpPair::first
                                               : OpPair::second};
            outer.operands = {program_[inner].operands[0], program_[inner].operands[1],
                              squares      ? none
                              : takesFirst ? second
                                           : first};
            facts_[inner].uses = 0;
        }
    }

    /// Such a fold is an add, or a multiply-add, for each step.
    static bool sumsInLoop(const Instruction& instruction) {
        return instruction.action == Action::fold && instruction.combiner == core::Combiner::Sum;
    }

    void markFoldedOperands(const Instruction& instruction) {
        if (!isFold(instruction) || sumsInLoop(instruction)) return;
        for (const Value operand : instruction.operands) {
            if (operand != none) facts_[operand].fillsTile = facts_[operand].isReadAtPoints = true;
        }
    }

    void classify(Value value) {
        const Instruction& instruction = program_[value];
        Facts& facts = facts_[value];
        facts.each = instruction.action == Action::fold ? Each::point : Each::tile;
        facts.isInvariant = loops_[value] == none && !isFold(instruction);
        for (const Value operand : instruction.operands) {
            if (operand == none) continue;
            facts.each = std::max(facts.each, facts_[operand].each);
            facts.isInvariant &= facts_[operand].isInvariant;
        }
        if (instruction.slot != none && instruction.action != Action::scalar) {
            const core::IndexMap& map = plan_.kernel.accesses[instruction.slot].map;
            if (!plan_.tiling.isUniform(map) || facts.each == Each::row) facts.each = Each::point;
            facts.isInvariant &= plan_.tiling.isInvariant(map);
        }
        if (instruction.isShifted()) {
            facts.each = Each::point;
            facts.isInvariant = false;
        }
        if (instruction.action == Action::foldRow) facts.each = Each::row;
        if (facts.each == Each::tile && facts.fillsTile) facts.each = Each::point;
        facts.forwards = instruction.action == Action::select && facts.each == Each::point &&
                         facts_[instruction.operands[0]].each == Each::tile && !facts.fillsTile &&
                         loops_[value] == none;
        for (const Value operand : instruction.operands) {
            if (operand != none && facts.each == Each::point) facts_[operand].isReadAtPoints = true;
        }
    }

    /// Makes the term of a gather's offset that a whole tile shares its second operand, which saves their
    /// sum.
    void splitOffset(Instruction& gather) {
        const Value sum = gather.operands[0];
        if (!applies(sum, core::Op::add) || facts_[sum].each != Each::point || facts_[sum].isInvariant)
            return;
        auto [own, shared, unused] = program_[sum].operands;
        if (facts_[own].each == Each::tile) std::swap(own, shared);
        if (facts_[shared].each != Each::tile || facts_[own].each != Each::point) return;
        gather.operands = {own, shared, none};
        if (--facts_[sum].uses == 0) return;
        ++facts_[own].uses;
        ++facts_[shared].uses;
    }

    void chooseLoop(Plan::Step& step) const {
        const Instruction& instruction = step.instruction;
        const auto operandType = [&] { return program_[instruction.operands[0]].type; };
        const std::optional<OpPair>& pair = facts_[step.value].pair;
        step.copy = copyLoop(instruction.type);
        switch (instruction.action) {
            case Action::uniform:
            case Action::normal: step.draw = drawLoop(instruction.action, instruction.type); break;
            case Action::cast: step.map = castLoop(operandType(), instruction.type); break;
            case Action::select: step.map = selectLoop(instruction.type); break;
            case Action::apply:
                step.map = pair                              ? pairLoop(*pair, instruction.type)
                           : instruction.operands[2] != none ? multiplyAddLoop(instruction.type)
                                                             : applyLoop(instruction.op, operandType());
                break;
            case Action::fold:
                if (!sumsInLoop(instruction)) break;
                step.map = instruction.operands[1] != none ? multiplyAddLoop(instruction.type)
                                                           : applyLoop(core::Op::add, instruction.type);
                break;
            default: break;
        }
    }

    bool isDense(core::Slot slot) const { return plan_.tiling.isDense(plan_.kernel.accesses[slot].map); }

    /// Memory that no other value ever uses.
    Index takeOwnRoom(Index bytes) { return std::exchange(plan_.scratchBytes, plan_.scratchBytes + bytes); }

    Index takeRoom(Value value, Index bytes) {
        if (facts_[value].isInvariant) return takeOwnRoom(bytes);
        const auto reusable =
            std::find_if(free_.rbegin(), free_.rend(), [&](const Room& room) { return room.bytes == bytes; });
        const Index offset = reusable != free_.rend() ? reusable->offset : takeOwnRoom(bytes);
        if (reusable != free_.rend()) free_.erase(std::next(reusable).base());
        facts_[value].rooms.push_back({offset, bytes});
        return offset;
    }

    /// A value from outside a loop is read again in each round, so it keeps its room until its own body goes
    /// on.
    void freeRooms(int loop) {
        const auto frees = [&](Value value) {
            if (loops_[value] == loop)
                free_.insert(free_.end(), facts_[value].rooms.begin(), facts_[value].rooms.end());
            return loops_[value] == loop;
        };
        dead_.erase(std::remove_if(dead_.begin(), dead_.end(), frees), dead_.end());
    }

    void placeValue(Plan::Step& step) {
        const Instruction& instruction = step.instruction;
        const Facts& facts = facts_[step.value];
        const std::size_t size = sizeOf(instruction.type);
        const bool isPlainLoad = instruction.action == Action::load && !instruction.isShifted();
        step.readsInPlace = isPlainLoad && isDense(instruction.slot);
        for (const Wanted& wanted : wanted_) {
            if (wanted.value == step.value && wanted.target != none && !facts.isInvariant &&
                facts.each == Each::point && !isFold(instruction) && isDense(wanted.target)) {
                step.target = wanted.target;
            }
        }
        step.scratchOffset = takeRoom(step.value, plan_.roomFor(size, facts.each));
        if (facts.each == Each::row && facts.isReadAtPoints) {
            const bool hasOneRow = plan_.tiling.box().points(plan_.kernel.kept()) == 1;
            step.spreadsTo = hasOneRow && !facts.fillsTile ? Each::tile : Each::point;
            step.spreadOffset = takeRoom(step.value, plan_.roomFor(size, step.spreadsTo));
        }
        if (isFold(instruction)) {
            const std::size_t stateSize = combineLoops(instruction.combiner, instruction.type).stateSize;
            // The positions follow the states.
            step.workOffset =
                takeRoom(step.value, plan_.roomFor(stateSize + sizeof(scalar::u32), facts.each));
        } else if (loops_[step.value] != none && isPlainLoad && facts.each == Each::point &&
                   !step.readsInPlace) {
            step.workOffset =
                takeOwnRoom(plan_.kernel.space.extents[loops_[step.value]] * plan_.roomFor(size));
        }
    }

    void releaseOperands(Value value) {
        for (const Value operand : program_[value].operands) {
            if (operand == none || --facts_[operand].uses > 0) continue;
            dead_.push_back(operand);
            if (facts_[operand].forwards) releaseOperands(operand);
        }
    }

    /// Adds the steps of one loop, or of none, which a tile runs `rounds` times.
    void addBody(int loop, Index rounds) {
        for (Value value = 0; value < length(); ++value) {
            if (facts_[value].uses == 0 || loops_[value] != loop) continue;
            const Instruction& instruction = program_[value];
            Plan::Step step{value, instruction, facts_[value].each};
            step.forwards = facts_[value].forwards;
            chooseLoop(step);
            placeValue(step);
            const std::size_t index = plan_.eachTile.size();
            facts_[value].isInvariant ? plan_.once.push_back(step) : plan_.eachTile.push_back(step);
            if (!facts_[value].isInvariant) plan_.stepsInTile += rounds;
            if (instruction.action == Action::fold) {
                addBody(instruction.axis, rounds * plan_.kernel.space.extents[instruction.axis]);
                plan_.eachTile[index].bodySteps = static_cast<int>(plan_.eachTile.size() - index - 1);
            }
            if (!step.forwards) releaseOperands(value);
            if (instruction.action == Action::fold) freeRooms(instruction.axis);
            freeRooms(loop);
        }
    }

    Plan& plan_;
    std::span<const Wanted> wanted_;
    decltype(core::Kernel::program) program_;
    core::SmallVector<int, 32> loops_;
    core::SmallVector<Facts, 32> facts_;
    /// Values that no later step reads.
    core::SmallVector<Value, 8> dead_;
    /// The latest is the likeliest to be in L1.
    core::SmallVector<Room, 16> free_;
};

}  // namespace

Plan::Plan(const core::Kernel& source, const Tiling& tiles, std::span<const Wanted> wanted)
    : kernel(source), tiling(tiles) {
    Planner(*this, wanted).run();
    planPrefetching(*this);
}

Index Plan::grain() const {
    // Some ten microseconds of simple instructions: about what waking another core costs.
    constexpr Index stepsWorthATask = 1 << 17;
    return core::ceilDiv(stepsWorthATask, tiling.box().points() * (stepsInTile + 1));
}

// The extra line keeps values from lying a multiple of 4096 bytes apart, where loads would wait on stores.
Index Plan::roomFor(std::size_t valueBytes, Each each) const {
    constexpr Index cacheLine = Scratch::cacheLine;
    const core::Space& box = tiling.box();
    const Index values = each == Each::point ? box.points()
                         : each == Each::row ? box.points(kernel.kept())
                                             : 1;
    return core::roundUp(std::max<Index>(values, blockLength) * static_cast<Index>(valueBytes), cacheLine) +
           cacheLine;
}

}  // namespace kiln::cpu
