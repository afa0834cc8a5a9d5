#include "backend/cuda/jit/launch_plan.hpp"

#include <bit>

#include "core/error.hpp"

namespace kiln::cuda {
namespace {

using core::ceilDiv;
using core::Index;
using core::Kernel;

static_assert(maxRank == core::maxAxes);

constexpr Index maxBlocks = (Index{1} << 31) - 1;
constexpr Index maxSplits = 65535;
/// So many run on a multiprocessor at once.
constexpr Index blocksInWave = 4;
/// Of a reduction. More would leave more partial results to combine.
constexpr Index waves = 2;
/// How often a thread of a reduction goes round its loop: enough to pay for combining with its team, and few
/// enough that rounding errors stay small.
constexpr Index fewestRounds = 4;
constexpr Index mostRounds = 256;
/// A scan of fewer costs less than a second launch.
constexpr Index fewestTilesToShare = 10;
/// For each multiprocessor, how far beyond its own tile a block of a reduction by key prefetches.
constexpr Index keyedTilesAhead = 3;

int ceilToPowerOfTwo(Index value, int limit) {
    return static_cast<int>(std::bit_ceil<std::uint64_t>(std::min<Index>(value, limit)));
}

Index sizeOfValue(const Kernel& kernel, core::Value value) {
    return static_cast<Index>(sizeOf(kernel.typeOf(value)));
}

/// An upper bound, padding included.
Index stateBytes(const Kernel& kernel, const core::Reduce& sink) {
    Index members = 0;
    Index widest = sizeof(scalar::u32);
    for (const core::Accumulator& accumulator : sink.accumulators) {
        members += accumulator.position != core::none ? 2 : 1;
        widest = std::max(widest, sizeOfValue(kernel, accumulator.value));
    }
    return members * widest;
}

/// Threads side by side along the outputs: a warp's worth, or more if the columns are short, or so many that
/// they fill the device without teams.
int lanesDown(Index outputs, Index unitsPerThread, Index units, Index enoughBlocks) {
    int lanes = ceilToPowerOfTwo(outputs, warpThreads);
    const auto isWorthDoubling = [&] {
        return blockThreads / lanes * unitsPerThread > units ||
               (outputs >= enoughBlocks * lanes && units <= mostRounds);
    };
    while (lanes < blockThreads && isWorthDoubling()) lanes *= 2;
    return lanes;
}

/// Threads that share a row: up to a warp for coalescing, and more if the rows are long or few.
int lanesAcross(Index outputs, Index unroll, Index units, Index enoughBlocks) {
    int lanes = ceilToPowerOfTwo(ceilDiv(units, unroll), warpThreads);
    const auto isWorthDoubling = [&] {
        return units >= 2 * lanes * unroll * fewestRounds ||
               (units > lanes * unroll && outputs * lanes < enoughBlocks * warpThreads);
    };
    while (lanes < blockThreads && isWorthDoubling()) lanes *= 2;
    return lanes;
}

void planReduce(LaunchPlan& plan, const Kernel& kernel, const Variant& variant, Index multiprocessors) {
    Launch& main = plan.main;
    const Index outputs = main.steps.points(kernel.kept());
    const Index units = main.combinedSteps = main.steps.points(kernel.combined);
    const bool isAcross = kernel.combinesInnerAxes();
    // With loops a thread is busy enough for one wave of blocks, and keeps what it has read for its next
    // units.
    const bool hasLoops = kernel.loops.size() > 0;
    const Index enoughBlocks = multiprocessors * blocksInWave * (hasLoops ? 1 : waves);
    const Index unitsPerThread =
        std::max<Index>(variant.unroll, hasLoops ? units * outputs / (enoughBlocks * blockThreads) : 0);
    main.lanes = isAcross ? lanesAcross(outputs, variant.unroll, units, enoughBlocks)
                          : lanesDown(outputs, unitsPerThread, units, enoughBlocks);
    const int team = isAcross ? main.lanes : blockThreads / main.lanes;
    main.blocks = ceilDiv(outputs, blockThreads / team);

    const Index rounds = ceilDiv(units, team * variant.unroll);
    const Index fewest = hasLoops ? 1 : fewestRounds;
    const Index toFillDevice = std::min(enoughBlocks / main.blocks, rounds / fewest);
    // So few rounds cost less than a second launch.
    const bool isShort = rounds <= 4 * fewest;
    main.splits =
        isShort ? 1 : std::clamp<Index>(std::max(toFillDevice, ceilDiv(rounds, mostRounds)), 1, maxSplits);
    if (main.splits == 1) return;

    const Index states = main.splits * outputs * (isAcross ? 1 : variant.width);
    plan.workspaceBytes = states * stateBytes(kernel, std::get<core::Reduce>(kernel.sink));
    Launch& finish = plan.finish.emplace(main);
    finish.splits = 1;
    finish.combinedSteps = main.splits;
    finish.lanes = lanesDown(outputs, 1, main.splits, enoughBlocks);
    finish.blocks = ceilDiv(outputs, finish.lanes);
}

void planScanLines(LaunchPlan& plan, const Kernel& kernel, const Variant& variant, Index multiprocessors) {
    Launch& main = plan.main;
    const Index lines = kernel.space.points(kernel.kept());
    const Index rounds = ceilDiv(kernel.space.points(kernel.combined), variant.width * variant.unroll);
    int team = ceilToPowerOfTwo(rounds, blockThreads);
    bool sharesLines = false;
    if (!kernel.combinesInnerAxes()) {
        // Lines side by side are coalesced a thread each, but a few long ones would leave the device idle.
        // Teams are kept small, since each boundary between two blocks may split a sector.
        const Index enoughThreads = 3 * multiprocessors / 2 * blockThreads;
        const int most = blockThreads / ceilToPowerOfTwo(lines, 2 * warpThreads);
        team = std::min(team, ceilToPowerOfTwo(ceilDiv(enoughThreads, lines), most));
        // Sharing a line means reading it twice, which is worth it only if the device would be short of work.
        sharesLines = lines * team <= multiprocessors * blockThreads && rounds >= fewestTilesToShare * team;
        if (sharesLines) team = blockThreads / ceilToPowerOfTwo(lines, blockThreads);
    }
    main.lanes = kernel.combinesInnerAxes() ? team : blockThreads / team;
    main.blocks = ceilDiv(lines, blockThreads / team);
    const Index tiles = main.combinedSteps = ceilDiv(rounds, team);
    if (!sharesLines) return;

    main.combinedSteps = ceilDiv(tiles, std::min(multiprocessors * blocksInWave / main.blocks, tiles / 2));
    main.splits = ceilDiv(tiles, main.combinedSteps);
    plan.workspaceBytes = main.splits * lines * stateBytesOf(kernel);
    plan.finish = main;
    main.onlyFindsTotals = true;
}

/// A record holds each 4 bytes of a state in a word of 8.
void planTiles(LaunchPlan& plan, Index lines, Index tiles, Index stateBytes) {
    plan.main.combinedSteps = tiles;
    plan.main.blocks = lines * tiles;
    if (tiles == 1) return;
    plan.workspaceBytes = lines * lookBackRecords(tiles) * ceilDiv(stateBytes, 4) * 8;
    plan.clearsWorkspace = true;
}

void planByKey(LaunchPlan& plan, const Kernel& kernel, const Variant& variant, Index multiprocessors) {
    const auto& sink = std::get<core::ReduceByKey>(kernel.sink);
    const Index valueBytes = sizeOfValue(kernel, sink.accumulator.value);
    const Index tilePoints = blockThreads * variant.width * variant.unroll;
    const Index tiles = ceilDiv(kernel.space.points(), tilePoints);
    planTiles(plan, 1, tiles, 2 * std::max<Index>(valueBytes, variant.needs64Bits ? 8 : 4));
    plan.main.blocksAhead = keyedTilesAhead * multiprocessors;
    // While all tiles run at once, no other is kept from loading by one that looks back.
    if (tiles <= multiprocessors * blocksInWave) return;
    plan.parkedBytes = tiles * tilePoints / pointsPerParkedRun * (valueBytes + sizeOfValue(kernel, sink.key));
    plan.finish.emplace(plan.main).blocks = ceilDiv(tiles, blockWarps);
}

template <class Count>
Divisor<Count> divisorOf(Index divisor) {
    __extension__ using Wide = unsigned __int128;
    const auto value = static_cast<Count>(divisor);
    const auto shift = static_cast<Count>(std::bit_width<Count>(value - 1));
    const Wide excess = (Wide{1} << shift) - value;
    return {value, static_cast<Count>((excess << (8 * sizeof(Count))) / value + 1), shift};
}

}  // namespace

LaunchPlan planLaunch(const Kernel& kernel, const Variant& variant, int multiprocessors) {
    LaunchPlan plan;
    Launch& main = plan.main;
    main.steps = kernel.space;
    const auto stepBy = [&](int axis, Index points) {
        main.steps.extents[axis] = ceilDiv(kernel.space.extents[axis], points);
    };
    const Index lines = kernel.space.points(kernel.kept());
    const Index length = kernel.space.points(kernel.combined);
    const Index threadPoints = variant.width * variant.unroll;

    switch (variant.pattern) {
        case Pattern::store:
        case Pattern::scatter:
            stepBy(0, variant.width);
            main.blocks = ceilDiv(main.steps.points(), blockThreads * variant.unroll);
            break;
        case Pattern::scatterIntoCopies: {
            stepBy(0, variant.width);
            main.combinedSteps = std::get<core::Scatter>(kernel.sink).elements;
            // One wave, and no block with fewer values to take than elements to write back.
            const Index leastPoints = std::max(blockThreads * threadPoints, main.combinedSteps);
            main.blocks =
                std::min(ceilDiv(kernel.space.points(), leastPoints), multiprocessors * blocksInWave);
            break;
        }
        case Pattern::storeTransposed:
            stepBy(0, transposedUnits * variant.width);
            stepBy(1, transposedRows);
            main.blocks = main.steps.points();
            break;
        case Pattern::storeRows: {
            stepBy(0, variant.width);
            main.combinedSteps = main.steps.points(kernel.combined);
            const int team = ceilToPowerOfTwo(ceilDiv(main.combinedSteps, variant.unroll), blockThreads);
            main.lanes = kernel.combinesInnerAxes() ? team : blockThreads / team;
            main.blocks = ceilDiv(lines, blockThreads / team);
            break;
        }
        case Pattern::reduce:
            stepBy(0, variant.width);
            planReduce(plan, kernel, variant, multiprocessors);
            break;
        case Pattern::scanLines: planScanLines(plan, kernel, variant, multiprocessors); break;
        case Pattern::scanTiles:
            stepBy(0, blockThreads * threadPoints);
            main.blocksAhead = multiprocessors;
            planTiles(plan, lines, main.steps.extents[0], stateBytesOf(kernel));
            break;
        case Pattern::compact:
            planTiles(plan, 1, ceilDiv(length, blockThreads * threadPoints), variant.needs64Bits ? 8 : 4);
            break;
        case Pattern::reduceByKey: planByKey(plan, kernel, variant, multiprocessors); break;
    }
    if (main.blocks > maxBlocks) {
        core::fail(core::Status::size, "the operation has ", kernel.space.points(),
                   " points, too many for one CUDA launch");
    }
    return plan;
}

template <class Count>
Geometry<Count> geometryOf(const Kernel& kernel, const Launch& launch, void* workspace, void* parked) {
    Geometry<Count> geometry{};
    for (int axis = 0; axis < launch.steps.rank; ++axis)
        geometry.steps[axis] = divisorOf<Count>(launch.steps.extents[axis]);
    geometry.extent0 = kernel.space.extents[0];
    geometry.extent1 = kernel.space.extents[1];
    geometry.combinedPoints = kernel.space.points(kernel.combined);
    geometry.keptSteps = launch.steps.points(kernel.kept());
    geometry.combinedSteps = launch.combinedSteps;
    geometry.lanes = launch.lanes;
    geometry.blocksAhead = launch.blocksAhead;
    geometry.onlyFindsTotals = launch.onlyFindsTotals;
    geometry.workspace = workspace;
    geometry.parked = parked;
    return geometry;
}

template Geometry<scalar::u32> geometryOf(const Kernel&, const Launch&, void*, void*);
template Geometry<scalar::u64> geometryOf(const Kernel&, const Launch&, void*, void*);

}  // namespace kiln::cuda
