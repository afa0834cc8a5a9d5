#include "backend/cpu/engine/plan.hpp"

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
        for (Value value = 0; value < length(); ++value) {
            if (facts_[value].uses > 0) markFoldedOperands(program_[value]);
        }
        for (Value value = 0; value < length(); ++value) {
            if (facts_[value].uses > 0) classify(value);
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
        if (instruction.action == Action::foldRow) facts.each = Each::row;
        if (facts.each == Each::tile && facts.fillsTile) facts.each = Each::point;
        for (const Value operand : instruction.operands) {
            if (operand != none && facts.each == Each::point) facts_[operand].isReadAtPoints = true;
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
        step.readsInPlace = instruction.action == Action::load && isDense(instruction.slot);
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
        } else if (loops_[step.value] != none && instruction.action == Action::load &&
                   facts.each == Each::point && !step.readsInPlace) {
            step.workOffset =
                takeOwnRoom(plan_.kernel.space.extents[loops_[step.value]] * plan_.roomFor(size));
        }
    }

    /// Adds the steps of one loop, or of none, which a tile runs `rounds` times.
    void addBody(int loop, Index rounds) {
        for (Value value = 0; value < length(); ++value) {
            if (facts_[value].uses == 0 || loops_[value] != loop) continue;
            const Instruction& instruction = program_[value];
            Plan::Step step{value, instruction, facts_[value].each};
            chooseLoop(step);
            placeValue(step);
            const std::size_t index = plan_.eachTile.size();
            facts_[value].isInvariant ? plan_.once.push_back(step) : plan_.eachTile.push_back(step);
            if (!facts_[value].isInvariant) plan_.stepsInTile += rounds;
            if (instruction.action == Action::fold) {
                addBody(instruction.axis, rounds * plan_.kernel.space.extents[instruction.axis]);
                plan_.eachTile[index].bodySteps = static_cast<int>(plan_.eachTile.size() - index - 1);
            }
            for (const Value operand : instruction.operands) {
                if (operand != none && --facts_[operand].uses == 0) dead_.push_back(operand);
            }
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

/// Of a stencil's loads, only the foremost reaches memory that the cache does not hold yet.
void addStream(Plan& plan, core::Slot slot) {
    constexpr Index cachedBytes = 1 << 19;
    const core::Access& access = plan.kernel.accesses[slot];
    for (core::Slot& known : plan.streams) {
        const core::Access& other = plan.kernel.accesses[known];
        const auto lead = static_cast<Index>(numberOf(access.data) - numberOf(other.data));
        if (other.type != access.type || other.map != access.map || std::abs(lead) > cachedBytes) continue;
        if (lead > 0) known = slot;
        return;
    }
    plan.streams.push_back(slot);
}

// Steps share rooms. That stays safe strip by strip as long as equal rooms hold values of equal size, which a
// loop's sums, or the blocks of uniform values in a small tile, might not.
void planPrefetching(Plan& plan) {
    constexpr Index fewestPoints = 1 << 18;
    constexpr Index largestBlock = blockLength * sizeof(scalar::c64);
    const Index points = plan.tiling.box().points();
    if (plan.kernel.space.points() < fewestPoints || plan.kernel.loops.size() > 0 || points <= largestBlock)
        return;
    const Index steps = std::ranges::count_if(plan.eachTile, &Plan::Step::isElementWise);
    // A store of one step is a plain loop, which the processor prefetches for.
    if (steps < (std::holds_alternative<core::Store>(plan.kernel.sink) ? 2 : 1) || !1) return;

    for (const Plan::Step& step : plan.eachTile) {
        if (step.readsInPlace) addStream(plan, step.instruction.slot);
        if (step.target != none) addStream(plan, step.target);
    }
    Index bytes = 0;
    for (const core::Slot slot : plan.streams)
        bytes += static_cast<Index>(sizeOf(plan.kernel.accesses[slot].type));
    if (bytes == 0) return;

    // A longer burst of requests would stall the core, and a shorter strip would not repay its call.
    const Index burstBytes = 1024;
    const Index leastStrip = 128;
    const auto strip = static_cast<Index>(std::bit_floor<std::uint64_t>(burstBytes * steps / bytes));
    plan.stripPoints = static_cast<int>(std::clamp(strip, leastStrip, points));
    // A turn serves one stream, so the last turn of each may be short.
    const Index turns = points / plan.stripPoints * steps - std::ssize(plan.streams) + 1;
    plan.bytesToFetch = core::roundUp(points * bytes / std::max<Index>(turns, 1), Scratch::cacheLine);
}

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
