#include "backend/cpu/engine/evaluator.hpp"

#include <cstring>

namespace kiln::cpu {
namespace {

using core::Action;
using core::none;

/// Calls `visit(position, stride, count, done)` for each stretch of the tile along which the map is linear.
template <class Visit>
void forEachRow(const Tiling& tiling, const core::IndexMap& map, const Tile& tile, Visit visit) {
    const Index origin = map(tile.origin);
    if (tiling.isDense(map)) return visit(origin, 1, tile.points, 0);
    forEachSlab(tile.shape, 1, [&](const core::PerAxis& at, Index done) {
        visit(origin + map(at) - map.offset, map.strides[0], static_cast<int>(tile.shape.extents[0]), done);
    });
}

template <class T>
void writePositions(void* out, Index first, Index stride, int count) {
    auto position = static_cast<T>(first);
    for (int i = 0; i < count; ++i, position += static_cast<T>(stride)) static_cast<T*>(out)[i] = position;
}

Tile firstPointOf(const Tile& tile) { return {tile.origin, {1, {1}}, 1}; }

}  // namespace

Evaluator::Evaluator(const Plan& plan)
    : plan_(plan), scratch_(plan.scratchBytes), sources_(plan.kernel.program.size()) {
    const Tile first{{}, plan.tiling.box(), static_cast<int>(plan.tiling.box().points())};
    for (const Plan::Step& step : plan.once) execute(step, first);
}

void Evaluator::evaluate(const Tile& tile) {
    for (const Plan::Step& step : plan_.eachTile) execute(step, tile);
}

Rows Evaluator::rows(const core::Accumulator& accumulator, const Tile& tile) const {
    const core::Kernel& kernel = plan_.kernel;
    const auto width =
        static_cast<int>(tile.shape.points(kernel.combinesInnerAxes() ? kernel.combined : kernel.kept()));
    const void* positions = accumulator.position != none ? values(accumulator.position) : nullptr;
    return {values(accumulator.value), static_cast<const std::uint32_t*>(positions), width,
            tile.points / width};
}

void Evaluator::execute(const Plan::Step& step, const Tile& tile) {
    const auto& accesses = plan_.kernel.accesses;
    const auto inMemory = [&](core::Slot slot) {
        return addressOf(accesses[slot], accesses[slot].map(tile.origin));
    };
    const int points = step.isUniform ? 1 : tile.points;
    const bool fillsBlock = points >= blockLength;
    Source& result = sources_[step.value];
    if (step.readsInPlace && fillsBlock) {
        result = {inMemory(step.instruction.slot), ~0};
        return;
    }

    std::byte* out =
        step.target != none && fillsBlock ? inMemory(step.target) : scratch_.data() + step.scratchOffset;
    result = {out, step.isUniform ? 0 : ~0};
    if (step.map != nullptr) {
        Source operands[3]{};
        for (int i = 0; i < 3 && step.instruction.operands[i] != none; ++i)
            operands[i] = sources_[step.instruction.operands[i]];
        return step.map(out, operands, std::max(points, blockLength));
    }
    step.isUniform ? produce(step, firstPointOf(tile), out) : produce(step, tile, out);
    // The rest of the block repeats a real point, so no instruction ever sees a made-up value.
    if (!fillsBlock)
        step.copy(out + points * sizeOf(step.instruction.type), {1, 0}, out, {0, 0}, blockLength - points, 1);
}

void Evaluator::produce(const Plan::Step& step, const Tile& tile, std::byte* out) const {
    const core::Instruction& instruction = step.instruction;
    if (instruction.action == Action::scalar) {
        return step.copy(out, {1, 0}, plan_.kernel.scalars[instruction.slot].data(), {0, 0}, tile.points, 1);
    }
    const core::Access& access = plan_.kernel.accesses[instruction.slot];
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
    const core::Access& access = plan_.kernel.accesses[step.instruction.slot];
    const Source source = sources_[step.instruction.operands[0]];
    const auto gatherBy = [&](const auto* offsets) {
        core::dispatch(access.type, [&]<class T>(T) {
            const auto* from = static_cast<const Bits<T>*>(access.data);
            auto* to = reinterpret_cast<Bits<T>*>(out);
            forEachRow(plan_.tiling, access.map, tile, [=](Index first, Index stride, int count, Index done) {
                for (Index i = 0; i < count; ++i) {
                    to[done + i] = from[first + i * stride +
                                        static_cast<Index>(offsets[(done + i) & source.positionMask])];
                }
            });
        });
    };
    plan_.kernel.typeOf(step.instruction.operands[0]) == core::Type::s32
        ? gatherBy(static_cast<const scalar::s32*>(source.data))
        : gatherBy(static_cast<const scalar::s64*>(source.data));
}

}  // namespace kiln::cpu
