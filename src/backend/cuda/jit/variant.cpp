#include "backend/cuda/jit/variant.hpp"

#include <bit>
#include <numeric>
#include <utility>

#include "backend/cuda/jit/alignment.hpp"
#include "backend/cuda/kernels/geometry.cuh"

namespace kiln::cuda {
namespace {

using core::Access;
using core::Index;
using core::Kernel;

/// Up to here a launch costs more than its work, so all layouts share one plain kernel.
constexpr Index smallLaunchPoints = 4096;
/// Of one value over a unit. More would run out of registers.
constexpr int maxUnitBytes = 64;
/// Instructions in a thread's unrolled code. More would compile slowly, and such programs are not short of
/// loads.
constexpr int unrolledInstructions = 256;

int floorToPowerOfTwo(Index value) {
    return static_cast<int>(std::bit_floor<std::uint64_t>(std::clamp<Index>(value, 1, 1 << 30)));
}

struct PatternChoice {
    const Kernel& kernel;
    bool isSmall;

    Pattern operator()(const core::Store& /*sink*/) const {
        return !isSmall && kernel.loops.size() == 0 && kernel.transposes() ? Pattern::storeTransposed
                                                                           : Pattern::store;
    }
    Pattern operator()(const core::StoreRows& /*sink*/) const { return Pattern::storeRows; }
    Pattern operator()(const core::Compact& /*sink*/) const { return Pattern::compact; }
    Pattern operator()(const core::Reduce& /*sink*/) const { return Pattern::reduce; }
    Pattern operator()(const core::ReduceByKey& /*sink*/) const { return Pattern::reduceByKey; }

    Pattern operator()(const core::Scatter& sink) const {
        const Access& target = kernel.accesses[sink.target];
        const bool canCopy = sink.combiner && target.data == sink.first &&
                             sink.elements * bytesOf(target.type) <= targetCopyBytes;
        const bool isCrowded = !isSmall && kernel.space.points() >= 16 * sink.elements;
        return canCopy && isCrowded ? Pattern::scatterIntoCopies : Pattern::scatter;
    }

    Pattern operator()(const core::Scan& /*sink*/) const { return ofScan(); }
    Pattern operator()(const core::ScanWith& /*sink*/) const { return ofScan(); }

    Pattern ofScan() const {
        const bool isLong = kernel.space.points(kernel.combined) > (isSmall ? blockThreads : 4096);
        return kernel.combinesInnerAxes() && isLong ? Pattern::scanTiles : Pattern::scanLines;
    }
};

/// The size of what a scan holds of each point, and its alignment.
std::pair<int, int> layoutOfValues(const Kernel& kernel) {
    if (const auto* scan = std::get_if<core::Scan>(&kernel.sink)) {
        const int bytes = bytesOf(kernel.typeOf(scan->accumulator.value));
        return {scan->startsRun == core::none ? bytes : 2 * std::max(bytes, 4), bytes};
    }
    Index end = 0;
    int widest = 1;
    for (const core::Store::Output& member : std::get<core::ScanWith>(kernel.sink).members) {
        const int bytes = bytesOf(kernel.typeOf(member.value));
        end = core::roundUp(end, bytes) + bytes;
        widest = std::max(widest, bytes);
    }
    return {core::roundUp(end, widest), widest};
}

/// The points that a thread would like to hold at once.
int pointsInFlight(const Kernel& kernel, Pattern pattern) {
    int loadedBytes = 0;
    core::SmallVector<bool, 16> isLoaded(kernel.accesses.size());  // Neighbours come from the cache.
    for (const core::Instruction& instruction : kernel.program) {
        if (instruction.action == core::Action::load && !std::exchange(isLoaded[instruction.slot], true))
            loadedBytes += bytesOf(instruction.type);
    }
    loadedBytes = std::max(loadedBytes, 2);
    switch (pattern) {
        case Pattern::store:
        case Pattern::scatter:
        case Pattern::scatterIntoCopies:
        case Pattern::storeTransposed: return floorToPowerOfTwo(32 / loadedBytes);
        case Pattern::storeRows: return std::min(32, floorToPowerOfTwo(128 / loadedBytes));
        case Pattern::reduce: return floorToPowerOfTwo(64 / loadedBytes);
        case Pattern::scanLines: {
            // Lines side by side may give few threads, so each holds more, unless their writes share sectors.
            // Narrow values need the depth even so, if one block takes all the lines or no line is shared.
            const Index lines = kernel.space.extents[0];
            const bool needsDepth = loadedBytes < 4 && (lines <= blockThreads || lines > 8192);
            const bool goesDeep = !kernel.combinesInnerAxes() && (lines % 8 == 0 || needsDepth);
            return floorToPowerOfTwo((goesDeep ? 128 : 64) / std::max(4, layoutOfValues(kernel).first));
        }
        case Pattern::scanTiles: return std::max(1, 128 / std::max(4, layoutOfValues(kernel).first));
        case Pattern::compact:
            return std::min(16, 128 / bytesOf(kernel.typeOf(std::get<core::Compact>(kernel.sink).value)));
        case Pattern::reduceByKey: break;
    }
    // A tile's keys and results must fit in the 48 KiB of static shared memory.
    const auto& sink = std::get<core::ReduceByKey>(kernel.sink);
    return std::min(16, floorToPowerOfTwo(160 / (bytesOf(kernel.typeOf(sink.key)) +
                                                 bytesOf(kernel.typeOf(sink.accumulator.value)))));
}

bool runsAlongLoop(const Kernel& kernel, const Access& access) {
    const int loop = kernel.loopOf(access.map);
    return loop != core::none && access.data != nullptr && access.map.strides[loop] == 1;
}

bool takesPointsInOrder(Pattern pattern) {
    return pattern == Pattern::reduceByKey || pattern == Pattern::compact;
}

int widestOf(const Kernel& kernel) {
    int widest = 1;
    for (const core::Instruction& instruction : kernel.program)
        widest = std::max(widest, bytesOf(instruction.type));
    return widest;
}

/// Wide enough for the narrowest contiguous access to move 16 bytes.
int preferredWidth(const Kernel& kernel, Pattern pattern) {
    const bool takesLines = pattern == Pattern::scanLines || pattern == Pattern::storeRows;
    if (takesLines && !kernel.combinesInnerAxes()) return 1;
    // Its threads' vectors run along the loop instead.
    if (std::ranges::any_of(kernel.accesses,
                            [&](const Access& access) { return runsAlongLoop(kernel, access); }))
        return 1;
    int narrowest = vectorBytes;
    for (const Access& access : kernel.accesses) {
        if (access.map.strides[0] == 1) narrowest = std::min(narrowest, bytesOf(access.type));
    }
    // A scan writes what it widens, and a wider unit would write half sectors.
    const bool scans = pattern == Pattern::scanLines || pattern == Pattern::scanTiles;
    const int width =
        std::min(vectorBytes / narrowest, (scans ? vectorBytes : maxUnitBytes) / widestOf(kernel));
    return pattern == Pattern::storeTransposed ? std::min(width, 4) : width;
}

/// A ragged last unit runs a point at a time, which only a long row can afford.
bool suitsRows(const Kernel& kernel, Pattern pattern, int width) {
    const Index extent = kernel.space.extents[0];
    if (extent % width == 0) return true;
    if (pattern == Pattern::storeRows || (takesPointsInOrder(pattern) && kernel.space.rank > 1)) return false;
    return extent >= 8 * width;
}

/// A vector that is not aligned moves in pieces, and a warp's pieces then lie far apart. The L1 cache makes
/// up for that in loads of a few pieces, but each piece of a store goes to the L2 cache by itself.
bool suitsAlignment(const Kernel& kernel, Pattern pattern, int width) {
    if (pattern == Pattern::compact || pattern == Pattern::storeTransposed) return true;
    // A reduction by key has a coalesced way to load single points.
    if (piecesOfLoads(kernel, width) > (pattern == Pattern::reduceByKey ? 1 : 4)) return false;
    return piecesOfStores(kernel, width) <= (pattern == Pattern::store ? 2 : 1);
}

/// The values of a tile must fit in the static shared memory.
bool suitsStaging(const Kernel& kernel, int width) {
    const core::Store::Outputs& outputs = std::get<core::Store>(kernel.sink).outputs;
    int widest = 0;
    for (const core::Store::Output& output : outputs)
        widest = std::max(widest, bytesOf(kernel.typeOf(output.value)));
    return std::ssize(outputs) * widest * width <= 32 && piecesOfStores(kernel, width) > 1;
}

Walk walkOf(const Kernel& kernel, const Access& access, const Variant& variant) {
    const Index stride = access.map.strides[0];
    Walk walk{stride == 1 ? Walk::Step::one : stride == 0 ? Walk::Step::none : Walk::Step::any};
    // There the last unit of a row ends where the row does.
    const bool overlaps = variant.pattern == Pattern::reduce && !kernel.combinesInnerAxes();
    if (stride == 1)
        walk.alignment = alignmentOf(access, 0, variant.width | (overlaps ? kernel.space.extents[0] : 0));
    if (runsAlongLoop(kernel, access)) {
        const int loop = kernel.loopOf(access.map);
        walk.loopAlignment = alignmentOf(access, loop, variant.loops[loop].rounds);
    }
    for (int axis = 0; axis < core::maxAxes && kernel.loops.size() > 0; ++axis)
        walk.stillAxes |= (access.map.strides[axis] == 0 ? 1 : 0) << axis;
    return walk;
}

/// Whether a thread of a reduction would read the same line in each of its steps, and has the registers for
/// it.
bool isWorthHolding(const Kernel& kernel, int loop) {
    constexpr Index mostBytes = 512;
    if (kernel.combined.size() == 0) return false;
    Index bytes = 0;
    for (const Access& access : kernel.accesses) {
        if (access.data != nullptr && kernel.loopOf(access.map) == loop &&
            access.map.strides[kernel.combined.begin] == 0)
            bytes += kernel.space.extents[loop] * bytesOf(access.type);
    }
    return bytes > 0 && bytes <= mostBytes;
}

/// Unrolls the innermost loops. Returns the instructions that a point then takes.
Index unrollLoops(const Kernel& kernel, Variant& variant) {
    const auto loops = kernel.loopsOfValues();
    Index instructions = std::ssize(kernel.program);
    if (const auto* scan = std::get_if<core::ScanWith>(&kernel.sink))
        instructions += std::ssize(scan->combine.program) - 2 * std::ssize(scan->members);
    for (int axis = kernel.loops.begin; axis < kernel.loops.end; ++axis) {
        Index body = 1;
        for (std::size_t i = 0; i < loops.size(); ++i) {
            if (loops[i] == axis)
                body += kernel.program[i].action == core::Action::fold ? unrolledInstructions : 1;
        }
        const Index extent = kernel.space.extents[axis];
        const Index affordable = std::clamp<Index>(unrolledInstructions / body, 1, 32);
        const bool isWhole = extent <= affordable ||
                             (extent * body <= 4 * unrolledInstructions && isWorthHolding(kernel, axis));
        const Index rounds =
            isWhole ? extent : std::gcd<Index>(extent, std::min(16, floorToPowerOfTwo(affordable)));
        variant.loops[axis] = {static_cast<std::uint8_t>(rounds), rounds == extent};
        instructions += (rounds - 1) * body;
    }
    return instructions;
}

/// As few threads as can hold a row, but enough to read whole sectors.
void shareRows(const Kernel& kernel, Variant& variant) {
    const Index units = kernel.space.points(kernel.combined) / variant.width;
    variant.holdsRow = units <= blockThreads * variant.unroll;
    if (!variant.holdsRow) return;
    // Half of what would fit leaves room for more blocks.
    const Index comfortable = kernel.combinesInnerAxes() ? std::max(1, variant.unroll / 2) : variant.unroll;
    const Index coalesced = kernel.combinesInnerAxes() ? std::min(floorToPowerOfTwo(units), 8) : 1;
    const Index team = std::bit_ceil<std::uint64_t>(core::ceilDiv(units, comfortable));
    variant.unroll = static_cast<int>(core::ceilDiv(units, std::clamp<Index>(team, coalesced, blockThreads)));
}

/// Along memory, a short line keeps more lanes. Across it, one thread takes the whole of it at once.
void fitReductionToLine(const Kernel& kernel, Variant& variant) {
    // Each piece takes a register, however narrow it is.
    constexpr int mostLoads = 16;
    const int loads = piecesOfLoads(kernel, variant.width);
    const Index length = kernel.space.points(kernel.combined);
    const Index fitting = kernel.combinesInnerAxes() ? length / variant.width : 2 * length - 1;
    variant.unroll = std::min({variant.unroll, 8, mostLoads / loads, floorToPowerOfTwo(fitting)});
}

/// A short line should not have a tile far longer, but along memory it needs enough threads for whole
/// sectors.
void fitScanToLine(const Kernel& kernel, Variant& variant) {
    const Index units = core::ceilDiv(kernel.space.points(kernel.combined), variant.width);
    const Index team = kernel.combinesInnerAxes() ? std::min<int>(floorToPowerOfTwo(units / 2), 8) : 1;
    variant.unroll = std::min(variant.unroll, floorToPowerOfTwo(2 * core::ceilDiv(units, team) - 1));
}

void append(Structure& structure, auto... fields) {
    (structure.push_back(static_cast<std::int16_t>(fields)), ...);
}

void append(Structure& structure, const core::Instruction& instruction) {
    const auto& [action, type, op, slot, operands, generator, combiner, axis, shifts, edge] = instruction;
    append(structure, action, type, op, slot, operands[0], operands[1], operands[2], generator, combiner,
           axis);
    if (action == core::Action::load) append(structure, instruction.isShifted());
    if (!instruction.isShifted()) return;
    append(structure, edge);
    for (const std::int8_t shift : shifts) append(structure, shift);
}

struct SinkStructure {
    Structure& structure;

    void operator()(const core::Accumulator& a) const {
        append(structure, a.combiner, a.value, a.target, a.position, a.positionTarget);
    }
    void operator()(const core::Store::Outputs& outputs) const {
        for (const core::Store::Output& output : outputs) append(structure, output.value, output.target);
    }
    void operator()(const core::Store& sink) const { (*this)(sink.outputs); }
    void operator()(const core::StoreRows& sink) const {
        (*this)(sink.atPoints);
        append(structure, core::none);
        (*this)(sink.atRows);
    }
    void operator()(const core::Reduce& sink) const { std::ranges::for_each(sink.accumulators, *this); }
    void operator()(const core::Scan& sink) const {
        (*this)(sink.accumulator);
        append(structure, sink.startsRun);
    }
    void operator()(const core::ScanWith& sink) const {
        append(structure, sink.writes, sink.members.size());
        (*this)(sink.members);
        for (const core::Value result : sink.combine.results) append(structure, result);
        for (const core::Instruction& instruction : sink.combine.program) append(structure, instruction);
    }
    void operator()(const core::Compact& sink) const {
        append(structure, sink.keep, sink.value, sink.target, sink.countTarget);
    }
    void operator()(const core::Scatter& sink) const {
        append(structure, sink.value, sink.offset, sink.target, sink.combiner.has_value(),
               sink.combiner.value_or(core::Combiner{}));
    }
    void operator()(const core::ReduceByKey& sink) const {
        (*this)(sink.accumulator);
        append(structure, sink.key, sink.keyTarget, sink.countTarget);
    }
};

}  // namespace

int stateBytesOf(const Kernel& kernel) {
    const auto [bytes, alignment] = layoutOfValues(kernel);
    if (std::holds_alternative<core::Scan>(kernel.sink)) return bytes;
    return bytes + alignment;  // for the flag of a Maybe
}

Variant chooseVariant(const Kernel& kernel) {
    const bool isSmall = kernel.space.points() <= smallLaunchPoints && kernel.loops.size() == 0;
    Variant variant;
    variant.pattern = std::visit(PatternChoice{kernel, isSmall}, kernel.sink);
    variant.needs64Bits = !kernel.fitsIn32Bits();
    if (isSmall) {
        variant.walks.resize(kernel.accesses.size());
        return variant;
    }

    const int fewest = kernel.loops.size() > 0 ? 1 : 4;
    const int affordable =
        std::max(fewest, floorToPowerOfTwo(unrolledInstructions / unrollLoops(kernel, variant)));
    int wanted = pointsInFlight(kernel, variant.pattern);
    variant.width = std::min(preferredWidth(kernel, variant.pattern), affordable);
    if (takesPointsInOrder(variant.pattern) || std::holds_alternative<core::ScanWith>(kernel.sink))
        variant.width = std::min(variant.width, floorToPowerOfTwo(wanted));
    // A store that has to narrow its units takes more of them.
    if (variant.pattern == Pattern::store) wanted = std::max(wanted, variant.width);
    // A thread's vectors would lie a whole cache line from its neighbour's.
    if (variant.pattern == Pattern::reduceByKey && wanted * widestOf(kernel) >= 128) variant.width = 1;
    while (!suitsRows(kernel, variant.pattern, variant.width) ||
           !suitsAlignment(kernel, variant.pattern, variant.width))
        variant.width /= 2;

    variant.unroll = std::max(1, std::min(wanted, affordable) / variant.width);
    if (variant.pattern == Pattern::storeTransposed) {
        variant.unroll = 4;
        variant.stagesStores = suitsStaging(kernel, variant.width);
    }
    if (variant.pattern == Pattern::storeRows) shareRows(kernel, variant);
    if (variant.pattern == Pattern::scanLines) fitScanToLine(kernel, variant);
    if (variant.pattern == Pattern::reduce) fitReductionToLine(kernel, variant);
    for (const Access& access : kernel.accesses) variant.walks.push_back(walkOf(kernel, access, variant));
    return variant;
}

Structure structureOf(const Kernel& kernel, const Variant& variant) {
    Structure structure;
    append(structure, variant.pattern, variant.needs64Bits, variant.width, variant.unroll, variant.holdsRow,
           variant.stagesStores);
    append(structure, kernel.space.rank, kernel.combined.begin, kernel.combined.end);
    append(structure, kernel.accesses.size(), kernel.program.size(), kernel.loops.begin);
    for (int axis = kernel.loops.begin; axis < kernel.loops.end; ++axis)
        append(structure, variant.loops[axis].rounds, variant.loops[axis].isOneBatch);
    for (std::size_t slot = 0; slot < kernel.accesses.size(); ++slot) {
        const auto& [step, alignment, loopAlignment, stillAxes] = variant.walks[slot];
        append(structure, kernel.accesses[slot].type, step, alignment, loopAlignment, stillAxes);
    }
    for (const core::Instruction& instruction : kernel.program) append(structure, instruction);
    append(structure, kernel.sink.index());
    std::visit(SinkStructure{structure}, kernel.sink);
    return structure;
}

}  // namespace kiln::cuda
