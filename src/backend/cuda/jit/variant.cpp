#include "backend/cuda/jit/variant.hpp"

#include <bit>

#include "backend/cuda/kernels/geometry.cuh"

namespace kiln::cuda {
namespace {

using core::Access;
using core::Index;
using core::Kernel;

/// Up to here a launch costs more than its work, so all layouts share one plain kernel.
constexpr Index smallLaunchPoints = 4096;
constexpr int vectorBytes = 16;
/// Of one value over a unit. More would run out of registers.
constexpr int maxUnitBytes = 64;
/// Instructions in a thread's unrolled code. More would compile slowly, and such programs are not short of
/// loads.
constexpr int unrolledInstructions = 256;

int bytesOf(core::Type type) { return static_cast<int>(core::sizeOf(type)); }
int floorToPowerOfTwo(Index value) {
    return static_cast<int>(std::bit_floor<std::uint64_t>(std::clamp<Index>(value, 1, 1 << 30)));
}

struct PatternChoice {
    const Kernel& kernel;
    bool isSmall;

    Pattern operator()(const core::Store& /*sink*/) const {
        return !isSmall && kernel.transposes() ? Pattern::storeTransposed : Pattern::store;
    }
    Pattern operator()(const core::Reduce& /*sink*/) const { return Pattern::reduce; }
    Pattern operator()(const core::ReduceByKey& /*sink*/) const { return Pattern::reduceByKey; }

    Pattern operator()(const core::Scan& /*sink*/) const {
        const Index length = kernel.space.points(kernel.combined);
        if (kernel.combinesInnerAxes()) return length <= 32 ? Pattern::scanLines : Pattern::scanTiles;
        // Lines side by side are coalesced a thread each, but a few long ones would leave the device idle.
        return length <= 512 || kernel.space.points(kernel.kept()) >= 8192 ? Pattern::scanLines
                                                                           : Pattern::scanTiles;
    }
};

/// The points that a thread would like to hold at once.
int pointsInFlight(const Kernel& kernel, Pattern pattern) {
    int loadedBytes = 0;
    for (const core::Instruction& instruction : kernel.program) {
        if (instruction.action == core::Action::load) loadedBytes += bytesOf(instruction.type);
    }
    loadedBytes = std::max(loadedBytes, 2);
    switch (pattern) {
        case Pattern::store:
        case Pattern::storeTransposed: return floorToPowerOfTwo(32 / loadedBytes);
        case Pattern::reduce:
        case Pattern::scanLines: return floorToPowerOfTwo(64 / loadedBytes);
        case Pattern::scanTiles:
            return 128 / bytesOf(kernel.typeOf(std::get<core::Scan>(kernel.sink).accumulator.value));
        case Pattern::reduceByKey: break;
    }
    // A tile's keys and results must fit in the 48 KiB of static shared memory.
    const auto& sink = std::get<core::ReduceByKey>(kernel.sink);
    return std::min(16, floorToPowerOfTwo(128 / (bytesOf(kernel.typeOf(sink.key)) +
                                                 bytesOf(kernel.typeOf(sink.accumulator.value)))));
}

/// Wide enough for the narrowest contiguous access to move 16 bytes.
int preferredWidth(const Kernel& kernel, Pattern pattern) {
    if (pattern == Pattern::scanLines || (pattern == Pattern::scanTiles && !kernel.combinesInnerAxes()))
        return 1;
    int narrowest = vectorBytes;
    int widest = 1;
    for (const Access& access : kernel.accesses) {
        if (access.map.strides[0] == 1) narrowest = std::min(narrowest, bytesOf(access.type));
    }
    for (const core::Instruction& instruction : kernel.program)
        widest = std::max(widest, bytesOf(instruction.type));
    const int width = std::min(vectorBytes / narrowest, maxUnitBytes / widest);
    return pattern == Pattern::storeTransposed ? std::min(width, 4) : width;
}

/// A ragged last unit runs a point at a time, which only a long row can afford.
bool suitsRows(const Kernel& kernel, Pattern pattern, int width) {
    const Index extent = kernel.space.extents[0];
    if (extent % width == 0) return true;
    return extent >= 8 * width && !(pattern == Pattern::reduceByKey && kernel.space.rank > 1);
}

Walk walkOf(const Kernel& kernel, const Access& access, const Variant& variant) {
    const Index stride = access.map.strides[0];
    if (stride != 1) return {stride == 0 ? Walk::Step::none : Walk::Step::any};

    const int size = bytesOf(access.type);
    auto bits =
        reinterpret_cast<std::uintptr_t>(access.data) | static_cast<std::uint64_t>(access.map.offset * size);
    for (int axis = 1; axis < kernel.space.rank; ++axis)
        bits |= static_cast<std::uint64_t>(access.map.strides[axis] * size);
    // There the last unit of a row ends where the row does.
    if (variant.pattern == Pattern::reduce && !kernel.combinesInnerAxes())
        bits |= kernel.space.extents[0] * size;
    bits |= std::min(vectorBytes, variant.width * size);
    return {Walk::Step::one, static_cast<std::uint8_t>(std::max(size, 1 << std::countr_zero(bits)))};
}

void append(Structure& structure, auto... fields) {
    (structure.push_back(static_cast<std::int16_t>(fields)), ...);
}

struct SinkStructure {
    Structure& structure;

    void operator()(const core::Accumulator& a) const {
        append(structure, a.combiner, a.value, a.target, a.position, a.positionTarget);
    }
    void operator()(const core::Store& sink) const {
        for (const core::Store::Output& output : sink.outputs) append(structure, output.value, output.target);
    }
    void operator()(const core::Reduce& sink) const { std::ranges::for_each(sink.accumulators, *this); }
    void operator()(const core::Scan& sink) const { (*this)(sink.accumulator); }
    void operator()(const core::ReduceByKey& sink) const {
        (*this)(sink.accumulator);
        append(structure, sink.key, sink.keyTarget, sink.countTarget);
    }
};

}  // namespace

Variant chooseVariant(const Kernel& kernel) {
    const bool isSmall = kernel.space.points() <= smallLaunchPoints;
    Variant variant;
    variant.pattern = std::visit(PatternChoice{kernel, isSmall}, kernel.sink);
    variant.needs64Bits = !kernel.fitsIn32Bits();
    if (isSmall) {
        variant.walks.resize(kernel.accesses.size());
        return variant;
    }

    const int affordable = std::max(4, floorToPowerOfTwo(unrolledInstructions / std::ssize(kernel.program)));
    const int wanted = pointsInFlight(kernel, variant.pattern);
    variant.width = std::min(preferredWidth(kernel, variant.pattern), affordable);
    if (variant.pattern == Pattern::reduceByKey) variant.width = std::min(variant.width, wanted);
    while (!suitsRows(kernel, variant.pattern, variant.width)) variant.width /= 2;

    variant.unroll = std::max(1, std::min(wanted, affordable) / variant.width);
    if (variant.pattern == Pattern::storeTransposed) variant.unroll = 4;
    if (variant.pattern ==
        Pattern::scanTiles) {  // A short line has one warp, which should not run far past it.
        const Index rounds = core::ceilDiv(kernel.space.points(kernel.combined), warpThreads * variant.width);
        variant.unroll = std::min(variant.unroll, floorToPowerOfTwo(2 * rounds - 1));
    }
    if (variant.pattern == Pattern::reduce) {
        const Index units =
            kernel.space.points(kernel.combined) / (kernel.combinesInnerAxes() ? variant.width : 1);
        variant.unroll = std::min({variant.unroll, 8, floorToPowerOfTwo(units)});
    }
    for (const Access& access : kernel.accesses) variant.walks.push_back(walkOf(kernel, access, variant));
    return variant;
}

Structure structureOf(const Kernel& kernel, const Variant& variant) {
    Structure structure;
    append(structure, variant.pattern, variant.needs64Bits, variant.width, variant.unroll);
    append(structure, kernel.space.rank, kernel.combined.begin, kernel.combined.end);
    append(structure, kernel.accesses.size(), kernel.program.size());
    for (std::size_t slot = 0; slot < kernel.accesses.size(); ++slot) {
        append(structure, kernel.accesses[slot].type, variant.walks[slot].step,
               variant.walks[slot].alignment);
    }
    for (const auto& [action, type, op, slot, operands, generator] : kernel.program) {
        append(structure, action, type, op, slot, operands[0], operands[1], operands[2], generator);
    }
    std::visit(SinkStructure{structure}, kernel.sink);
    return structure;
}

}  // namespace kiln::cuda
