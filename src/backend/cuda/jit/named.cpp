#include "backend/cuda/jit/named.hpp"

#include <algorithm>
#include <bit>

#include "backend/cuda/kernels/geometry.cuh"

namespace kiln::cuda {
namespace {

using core::concat;
using core::Index;

/// Unless it is asked to leave room for this many threads, the compiler gives a convolution every register.
constexpr int residentThreads = 512;

template <class... Parts>
std::string sourceOf(const char* header, const char* job, int threads, const Parts&... call) {
    return concat("#include \"backend/cuda/kernels/", header,
                  "\"\n\nnamespace kiln::cuda {\nextern \"C\" __global__ void __launch_bounds__(", threads,
                  ", ", residentThreads / threads, ") ", namedEntry, "(const ", job, " job) {\n    ", call...,
                  ";\n}\n}\n");
}

}  // namespace

int crewFor(Index rows) {
    // Members share out the rows. Up to two rows each, one warp is quicker for needing no barrier in its
    // sums.
    return rows <= 2 * warpThreads ? warpThreads : rows <= blockThreads / 2 ? blockThreads / 2 : blockThreads;
}

std::string smallSource(const char* routine, core::Type type, std::initializer_list<bool> flags,
                        std::span<const SmallJob::Batch> operands, Index count) {
    // Only a large batch repays a kernel for its own sizes.
    constexpr Index fewestToSpecialize = 1024;
    std::string batches;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const auto& [first, strideBytes, elementBytes, sharedOffset] = operands[i];
        const std::string batch = concat("job.operands[", i, "]");
        batches += count < fewestToSpecialize
                       ? concat(", ", batch)
                       : concat(", known(", batch, ", ", first.rows, ", ", first.columns, ", ", elementBytes,
                                ", ", sharedOffset, ")");
    }
    std::string options;
    for (const bool flag : flags) options += flag ? ", true" : ", false";
    const int threads = crewFor(operands.front().first.rows);
    return sourceOf("batches.cuh", "SmallJob", threads, "using Crew = Block<", threads,
                    ">;\n    onSmallMatrices<Crew>([](auto... matrices) { small::", routine,
                    "<Crew, scalar::", type, options, ">(matrices...); }", batches, ")");
}

std::string rowOrderSource() {
    return sourceOf("batches.cuh", "RowOrderJob", blockThreads, "orderRows(job)");
}

int stripOf(core::Type type, const scalar::Convolution& convolution) {
    const auto& [x, y, z, w, signal, filter, out] = convolution;
    // A longer strip loads less for each output, but leaves fewer threads and fewer registers for the
    // weights.
    const bool suitsLong =
        x.taps * y.taps <= 32 && y.outputs >= 256 && x.outputs * y.outputs * z.outputs * w.outputs >= 1 << 22;
    const int strip = (suitsLong ? 128 : 64) / static_cast<int>(sizeOf(type));
    return y.filterStride == 0 && y.outputs >= strip ? strip : 1;
}

std::string convolutionSource(core::Type type, const scalar::Convolution& convolution) {
    // A chunk's weights stay in registers.
    const Index longest = sizeOf(type) == 4 ? 8 : sizeOf(type) == 8 ? 5 : 3;
    const auto chunkOf = [&](Index taps) { return core::ceilDiv(taps, core::ceilDiv(taps, longest)); };
    return sourceOf("filters.cuh", "ConvolutionJob", convolutionThreads, "convolve<scalar::", type, ", ",
                    chunkOf(convolution.x.taps), ", ", chunkOf(convolution.y.taps), ", ",
                    stripOf(type, convolution), ">(job)");
}

std::string recurrenceSource(core::Type type, Index order) {
    constexpr Index mostHeld = 16;
    return sourceOf("filters.cuh", "RecurrenceJob", blockThreads, "recur<scalar::", type, ", ",
                    std::min(order, mostHeld), ">(job)");
}

std::string rankFilterSource(const core::RankFilter& filter) {
    constexpr std::size_t mostInRegisters = 64;
    const std::string bits = concat("scalar::u", 8 * sizeOf(filter.type));
    const auto count = static_cast<std::size_t>(filter.window.elements());
    if (count > mostInRegisters)
        return sourceOf("filters.cuh", "RankFilterJob", blockThreads, "rankByBisection<", bits, ">(job)");
    return sourceOf("filters.cuh", "RankFilterJob", blockThreads, "rankBySorting<", bits, ", ",
                    filter.window[0], ", ", filter.window[1], ", ", filter.rank, ", ",
                    std::bit_floor(count - 1), ">(job)");
}

}  // namespace kiln::cuda
