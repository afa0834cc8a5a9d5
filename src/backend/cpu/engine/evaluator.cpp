#include "backend/cpu/engine/evaluator.hpp"

#include <cstring>

namespace kiln::cpu {
namespace {

using core::Action;
using core::none;
using Each = Plan::Each;

template <class T>
void writePositions(void* out, Index first, Index stride, int count) {
    auto position = static_cast<T>(first);
    for (int i = 0; i < count; ++i, position += static_cast<T>(stride)) static_cast<T*>(out)[i] = position;
}

Tile firstPointOf(const Tile& tile) { return {tile.origin, {1, {1}}, 1}; }

}  // namespace

Evaluator::Evaluator(const Plan& plan)
    : plan_(plan),
      scratch_(plan.scratchBytes, spare_),
      results_(plan.kernel.program.size()),
      prefetcher_(plan) {
    if (!plan.tiling.hasBands())
        runOnce({{}, plan.tiling.box(), static_cast<int>(plan.tiling.box().points())});
}

void Evaluator::runOnce(const Tile& first) {
    hasStrips_ = false;
    run({plan_.once.data(), plan_.once.size()}, first);
}

void Evaluator::evaluate(const Tile& tile) {
    if (plan_.tiling.hasBands() && std::exchange(band_, tile.origin[0]) != tile.origin[0]) runOnce(tile);
    hasStrips_ = plan_.stripPoints > 0 && tile.points >= blockLength;
    if (hasStrips_) prefetcher_.aimBeyond(tile);
    run({plan_.eachTile.data(), plan_.eachTile.size()}, tile);
    runQueued(tile);
}

Rows Evaluator::rows(const core::Accumulator& accumulator, const Tile& tile) const {
    return plan_.tiling.rows(tile, values(accumulator.value),
                             accumulator.position != none ? values(accumulator.position) : nullptr);
}

void Evaluator::run(Steps steps, const Tile& tile) {
    for (std::size_t i = 0; i < steps.size(); i += 1 + steps[i].bodySteps) {
        const Plan::Step& step = steps[i];
        const Steps body = steps.subspan(i + 1, step.bodySteps);
        const std::byte* neighbours = step.instruction.isShifted() ? neighboursInPlace(step, tile) : nullptr;
        if (neighbours != nullptr) {
            publish(step, tile, neighbours);
            continue;
        }
        if (!step.isElementWise() && !step.readsInPlace) runQueued(tile);
        switch (step.instruction.action) {
            case Action::fold:
                step.map != nullptr ? sumLoop(step, body, tile) : foldLoop(step, body, tile);
                break;
            case Action::foldRow: foldRows(step, tile); break;
            default: execute(step, tile);
        }
    }
}

int Evaluator::countOf(const Plan::Step& step, const Tile& tile) const {
    if (step.each == Each::row) return static_cast<int>(tile.shape.points(plan_.kernel.kept()));
    return step.each == Each::point ? tile.points : 1;
}

void Evaluator::execute(const Plan::Step& step, const Tile& tile) {
    const auto& accesses = plan_.kernel.accesses;
    const auto inMemory = [&](core::Slot slot) {
        return addressOf(accesses[slot], accesses[slot].map(tile.origin));
    };
    if (step.forwards) {
        const auto [condition, whereTrue, whereFalse] = step.instruction.operands;
        results_[step.value] =
            results_[*static_cast<const scalar::b8*>(values(condition)) != 0 ? whereTrue : whereFalse];
        return;
    }
    const int count = countOf(step, tile);
    const bool fillsBlock = count >= blockLength;
    if (fillsBlock && step.readsInPlace) return publish(step, tile, inMemory(step.instruction.slot));
    if (fillsBlock && step.workOffset != none) return publish(step, tile, loadInLoop(step, tile));

    std::byte* out = step.target != none && fillsBlock ? inMemory(step.target) : scratch(step.scratchOffset);
    if (step.map != nullptr) {
        std::array<Source, 3> operands{};
        for (int i = 0; i < 3 && step.instruction.operands[i] != none; ++i) {
            const Result& operand = results_[step.instruction.operands[i]];
            const Source& source = step.each == Each::row ? operand.atRows : operand.atPoints;
            operands[i].data = source.data;
            operands[i].positionMask = source.positionMask;
        }
        if (hasStrips_ && step.isElementWise()) {
            enqueue(step, out, operands);
        } else {
            step.map(out, operands.data(), std::max(count, blockLength));
        }
    } else if (step.each == Each::tile && step.instruction.action == Action::load) {
        step.copy(out, {1, 0}, inMemory(step.instruction.slot), {0, 0}, blockLength, 1);
    } else {
        step.each == Each::tile ? produce(step, firstPointOf(tile), out) : produce(step, tile, out);
        padToBlock(step, out, count);
    }
    publish(step, tile, out);
}

void Evaluator::enqueue(const Plan::Step& step, std::byte* out, const std::array<Source, 3>& operands) {
    const auto pitchOf = [&](core::Value value) {
        return static_cast<int>(sizeOf(plan_.kernel.typeOf(value)));
    };
    Queued& queued = queued_.emplace_back();
    queued.map = step.map;
    queued.out = out;
    queued.pitch = pitchOf(step.value);
    for (int i = 0; i < 3 && step.instruction.operands[i] != none; ++i) {
        queued.operands[i].data = operands[i].data;
        queued.operands[i].positionMask = operands[i].positionMask;
        queued.pitches[i] = pitchOf(step.instruction.operands[i]) & operands[i].positionMask;
    }
}

void Evaluator::runQueued(const Tile& tile) {
    if (queued_.empty()) return;
    for (int start = 0, count = 0; start < tile.points; start += count) {
        count =
            tile.points - start < plan_.stripPoints + blockLength ? tile.points - start : plan_.stripPoints;
        for (const Queued& step : queued_) {
            std::array<Source, 3> operands = step.operands;
            for (int i = 0; i < 3; ++i)
                operands[i].data = static_cast<const std::byte*>(operands[i].data) + start * step.pitches[i];
            prefetcher_.fetchSome();
            step.map(step.out + start * step.pitch, operands.data(), count);
        }
    }
    queued_.clear();
}

void Evaluator::publish(const Plan::Step& step, const Tile& tile, const void* values) {
    Result& result = results_[step.value];
    // Copying one member to the other would wait for the stores that have just made it.
    result.atPoints.data = result.atRows.data = values;
    result.atPoints.positionMask = result.atRows.positionMask = step.each == Each::tile ? 0 : ~0;
    if (step.spreadOffset == none) return;

    std::byte* spread = scratch(step.spreadOffset);
    const bool isUniform = step.spreadsTo == Each::tile;
    const Rows shape = isUniform ? Rows{nullptr, nullptr, 1, 1} : plan_.tiling.rows(tile, nullptr);
    step.copy(spread, {1, shape.width}, values, plan_.kernel.combinesInnerAxes() ? Pitch{0, 1} : Pitch{1, 0},
              shape.width, shape.height);
    padToBlock(step, spread, shape.width * shape.height);
    result.atPoints = {spread, isUniform ? 0 : ~0};
}

void Evaluator::produce(const Plan::Step& step, const Tile& tile, std::byte* out) const {
    const core::Instruction& instruction = step.instruction;
    if (instruction.action == Action::scalar) {
        return step.copy(out, {1, 0}, plan_.kernel.scalars[instruction.slot].data(), {0, 0}, tile.points, 1);
    }
    if (instruction.action == Action::foldPosition) {
        return step.copy(out, {1, 0}, results_[instruction.operands[0]].positions, {1, 0},
                         countOf(step, tile), 1);
    }
    const core::Access& access = plan_.kernel.accesses[instruction.slot];
    if (instruction.isShifted()) return readNeighbours(step, tile, out);
    if (instruction.action == Action::load) return readTile(step.copy, out, access, tile);
    if (instruction.action == Action::gather) return gather(step, tile, out);

    const auto scalar = [&](int operand) {
        return *static_cast<const scalar::u64*>(values(instruction.operands[operand]));
    };
    forEachRow(plan_.tiling, access.map, tile, [&](Index first, Index stride, int count, Index done) {
        std::byte* row = out + done * sizeOf(instruction.type);
        if (step.draw != nullptr)
            return step.draw(row, instruction.generator, scalar(0), scalar(1), first, stride, count);
        instruction.type == core::Type::u32 ? writePositions<scalar::u32>(row, first, stride, count)
                                            : writePositions<scalar::u64>(row, first, stride, count);
    });
}

void Evaluator::gather(const Plan::Step& step, const Tile& tile, std::byte* out) const {
    const core::Instruction& instruction = step.instruction;
    const core::Access& access = plan_.kernel.accesses[instruction.slot];
    const core::Type offsetType = plan_.kernel.typeOf(instruction.operands[0]);
    const Source offsets = results_[instruction.operands[0]].atPoints;
    const GatherLoop loop = gatherLoop(access.type, offsetType);
    const core::Value shared = instruction.operands[1];
    const Index further = shared == none ? 0 : core::Scalar(offsetType, values(shared)).as<scalar::s64>();
    forEachRow(plan_.tiling, access.map, tile, [&](Index first, Index stride, int count, Index done) {
        const auto* ofRow =
            static_cast<const std::byte*>(offsets.data) + (done & offsets.positionMask) * sizeOf(offsetType);
        loop(out + done * sizeOf(access.type), addressOf(access, first + further), stride,
             {ofRow, offsets.positionMask}, count);
    });
}

}  // namespace kiln::cpu
