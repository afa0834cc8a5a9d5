// The steps that combine: loops, which take a tile of points through each round together, and rows.
#include "backend/cpu/engine/evaluator.hpp"

namespace kiln::cpu {
namespace {

using core::none;

/// One chain of additions through a longer stretch would drift.
constexpr int longestStretch = 4096;

}  // namespace

// A loop's output overlaps no source, so the sums go back and forth between two rooms.
void Evaluator::sumLoop(const Plan::Step& step, Steps body, const Tile& tile) {
    alignas(scalar::c64) static constexpr std::byte zeros[blockLength * sizeof(scalar::c64)]{};
    const auto [a, b, unused] = step.instruction.operands;
    const int axis = step.instruction.axis;
    Source sums{zeros, 0};
    Tile round = tile;
    for (Index& k = round.origin[axis]; k < plan_.kernel.space.extents[axis]; ++k) {
        run(body, round);
        const Source operands[] = {results_[a].atPoints, b != none ? results_[b].atPoints : sums, sums};
        std::byte* next = scratch(k % 2 == 0 ? step.scratchOffset : step.workOffset);
        step.map(next, operands, std::max(tile.points, blockLength));
        sums = {next, ~0};
    }
    publish(step, tile, sums.data);
}

void Evaluator::foldLoop(const Plan::Step& step, Steps body, const Tile& tile) {
    const auto [value, position, unused] = step.instruction.operands;
    const int axis = step.instruction.axis;
    const CombineLoops loops = combineLoops(step.instruction.combiner, step.instruction.type);
    loops.reset(scratch(step.workOffset), tile.points);
    Tile round = tile;
    for (Index& k = round.origin[axis]; k < plan_.kernel.space.extents[axis]; ++k) {
        run(body, round);
        const void* positions = position != none ? values(position) : nullptr;
        loops.down(scratch(step.workOffset),
                   {values(value), static_cast<const std::uint32_t*>(positions), tile.points, 1});
    }
    finishFold(step, loops, tile);
}

void Evaluator::foldRows(const Plan::Step& step, const Tile& tile) {
    const auto [value, position, unused] = step.instruction.operands;
    const CombineLoops loops = combineLoops(step.instruction.combiner, step.instruction.type);
    std::byte* states = scratch(step.workOffset);
    loops.reset(states, countOf(step, tile));
    const Rows all =
        rows({.combiner = step.instruction.combiner, .value = value, .position = position}, tile);
    if (!plan_.kernel.combinesInnerAxes()) {
        loops.down(states, all);
    } else if (all.height > 1 || position != none) {
        loops.across(states, all);
    } else {
        for (int done = 0; done < all.width; done += longestStretch) {
            const auto* stretch =
                static_cast<const std::byte*>(all.values) + done * sizeOf(step.instruction.type);
            loops.across(states, {stretch, nullptr, std::min(longestStretch, all.width - done), 1});
        }
    }
    finishFold(step, loops, tile);
}

void Evaluator::finishFold(const Plan::Step& step, const CombineLoops& loops, const Tile& tile) {
    const int count = countOf(step, tile);
    std::byte* states = scratch(step.workOffset);
    std::byte* out = scratch(step.scratchOffset);
    auto* positions = reinterpret_cast<std::uint32_t*>(
        states + core::roundUp(count * static_cast<Index>(loops.stateSize), sizeof(std::uint32_t)));
    loops.finish(states, count, out, positions);
    padToBlock(step, out, count);
    results_[step.value].positions = positions;
    publish(step, tile, out);
}

// The values of all rounds are read at once, along memory, and serve the next tiles too if those read the
// same: each point of a nearest-centre search is transposed once, not once for each centre.
const std::byte* Evaluator::loadInLoop(const Plan::Step& step, const Tile& tile) {
    const core::Access& access = plan_.kernel.accesses[step.instruction.slot];
    const int axis = plan_.kernel.loopOf(access.map);
    const auto size = static_cast<Index>(sizeOf(access.type));
    const Index room = plan_.roomFor(size);
    std::byte* rounds = scratch(step.workOffset);
    if (tile.origin[axis] > 0) return rounds + tile.origin[axis] * room;

    const std::tuple wanted(addressOf(access, access.map(tile.origin)), tile.shape.extents[0], tile.points);
    if (std::exchange(results_[step.value].kept, wanted) == wanted) return rounds;
    forEachRow(plan_.tiling, access.map, tile, [&](Index first, Index stride, int count, Index done) {
        step.copy(rounds + done * size, {1, room / size}, addressOf(access, first),
                  {stride, access.map.strides[axis]}, count, plan_.kernel.space.extents[axis]);
    });
    return rounds;
}

}  // namespace kiln::cpu
