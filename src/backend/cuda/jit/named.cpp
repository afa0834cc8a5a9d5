#include "backend/cuda/jit/named.hpp"

#include <algorithm>
#include <bit>

#include "backend/cuda/kernels/geometry.cuh"

namespace kiln::cuda {
namespace {

using core::Index;

/// The threads of a block, and the blocks that the compiler must leave room for.
struct Bounds {
    int threads;
    /// Unless it is asked for more, the compiler gives a convolution every register.
    int blocks = 512 / threads;
};

template <class... Parts>
NamedSource sourceOf(const char* name, const char* header, const char* job, Bounds bounds,
                     const Parts&... call) {
    NamedSource source{name, {}};
    source.spelling.add("#include \"backend/cuda/kernels/", header,
                        "\"\n\nnamespace kiln::cuda {\nextern \"C\" __global__ void __launch_bounds__(",
                        bounds.threads, ", ", bounds.blocks, ") kiln_", name, "(const ", job, " job) {\n    ",
                        call..., ";\n}\n}\n");
    return source;
}

}  // namespace

int crewFor(Index rows) {
    // Members share out the rows. Up to two rows each, one warp is quicker for needing no barrier in its
    // sums.
    return rows <= 2 * warpThreads ? warpThreads : rows <= blockThreads / 2 ? blockThreads / 2 : blockThreads;
}

NamedSource smallSource(const char* routine, core::Type type, std::initializer_list<bool> flags,
                        std::span<const SmallJob::Batch> operands, Index count) {
    // Only a large batch repays a kernel for its own sizes.
    constexpr Index fewestToSpecialize = 1024;
    Spelling batches;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const auto& [first, strideBytes, elementBytes, sharedOffset, isInput] = operands[i];
        count < fewestToSpecialize ? batches.add(", job.operands[", i, "]")
                                   : batches.add(", known(job.operands[", i, "], ", first.rows, ", ",
                                                 first.columns, ", ", elementBytes, ", ", sharedOffset, ")");
    }
    Spelling options;
    for (const bool flag : flags) options.add(flag ? ", true" : ", false");
    const int threads = crewFor(operands.front().first.rows);
    return sourceOf(routine, "batches.cuh", "SmallJob", {threads}, "using Crew = Block<", threads,
                    ">;\n    onSmallMatrices<Crew>([](auto... matrices) { small::", routine, "<Crew, ", type,
                    options, ">(matrices...); }", batches, ")");
}

NamedSource rowOrderSource() {
    return sourceOf("orderRows", "batches.cuh", "RowOrderJob", {blockThreads}, "orderRows(job)");
}

NamedSource triangleSource(core::Type type) {
    return sourceOf("triangularize", "triangularize.cuh", "TriangleJob", {blockThreads, 1}, "triangularize<",
                    type, ">(job)");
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

NamedSource convolutionSource(core::Type type, const scalar::Convolution& convolution) {
    // A chunk's weights stay in registers.
    const Index longest = sizeOf(type) == 4 ? 8 : sizeOf(type) == 8 ? 5 : 3;
    const auto chunkOf = [&](Index taps) { return core::ceilDiv(taps, core::ceilDiv(taps, longest)); };
    return sourceOf("convolve", "filters.cuh", "ConvolutionJob", {convolutionThreads}, "convolve<", type,
                    ", ", chunkOf(convolution.x.taps), ", ", chunkOf(convolution.y.taps), ", ",
                    stripOf(type, convolution), ">(job)");
}

NamedSource recurrenceSource(core::Type type, Index order) {
    constexpr Index mostHeld = 16;
    return sourceOf("recur", "filters.cuh", "RecurrenceJob", {blockThreads}, "recur<", type, ", ",
                    std::min(order, mostHeld), ">(job)");
}

NamedSource rankFilterSource(const core::RankFilter& filter) {
    constexpr std::size_t mostInRegisters = 64;
    const std::size_t bits = 8 * sizeOf(filter.type);
    const auto count = static_cast<std::size_t>(filter.window.elements());
    if (count > mostInRegisters)
        return sourceOf("rankFilter", "filters.cuh", "RankFilterJob", {blockThreads},
                        "rankByBisection<scalar::u", bits, ">(job)");
    return sourceOf("rankFilter", "filters.cuh", "RankFilterJob", {blockThreads}, "rankBySorting<scalar::u",
                    bits, ", ", filter.window[0], ", ", filter.window[1], ", ", filter.rank, ", ",
                    std::bit_floor(count - 1), ">(job)");
}

}  // namespace kiln::cuda
