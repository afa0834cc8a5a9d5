#include "backend/cuda/jit/named.hpp"

#include <algorithm>
#include <bit>

#include "backend/cuda/kernels/geometry.cuh"

namespace kiln::cuda {
namespace {

using core::concat;
using core::Index;

/// Unless it is asked to leave room for two blocks, the compiler gives a convolution every register.
template <class... Parts>
std::string sourceOf(const char* header, const char* job, const Parts&... call) {
    return concat("#include \"backend/cuda/kernels/", header,
                  "\"\n\nnamespace kiln::cuda {\nextern \"C\" __global__ void __launch_bounds__(",
                  blockThreads, ", 2) ", namedEntry, "(const ", job, " job) {\n    ", call..., ";\n}\n}\n");
}

}  // namespace

std::string smallSource(const char* routine, core::Type type, std::initializer_list<bool> flags,
                        std::size_t operands) {
    std::string numbers = "0";
    for (std::size_t i = 1; i < operands; ++i) numbers += concat(", ", i);
    std::string options;
    for (const bool flag : flags) options += flag ? ", true" : ", false";
    return sourceOf("batches.cuh", "SmallJob", "onSmallMatrices<", numbers,
                    ">(job, [](auto... matrices) { small::", routine, "<Block, scalar::", type, options,
                    ">(matrices...); })");
}

std::string rowOrderSource() { return sourceOf("batches.cuh", "RowOrderJob", "orderRows(job)"); }

int stripOf(core::Type type, const scalar::Convolution& convolution) {
    constexpr int bytesOfSums = 64;
    const int strip = bytesOfSums / static_cast<int>(sizeOf(type));
    return convolution.y.filterStride == 0 && convolution.y.outputs >= strip ? strip : 1;
}

std::string convolutionSource(core::Type type, const scalar::Convolution& convolution) {
    // A chunk's weights stay in registers.
    const Index longest = sizeOf(type) == 4 ? 8 : sizeOf(type) == 8 ? 5 : 3;
    const auto chunkOf = [&](Index taps) { return core::ceilDiv(taps, core::ceilDiv(taps, longest)); };
    return sourceOf("filters.cuh", "ConvolutionJob", "convolve<scalar::", type, ", ",
                    chunkOf(convolution.x.taps), ", ", chunkOf(convolution.y.taps), ", ",
                    stripOf(type, convolution), ">(job)");
}

std::string recurrenceSource(core::Type type, Index order) {
    constexpr Index mostHeld = 16;
    return sourceOf("filters.cuh", "RecurrenceJob", "recur<scalar::", type, ", ", std::min(order, mostHeld),
                    ">(job)");
}

std::string rankFilterSource(const core::RankFilter& filter) {
    constexpr std::size_t mostInRegisters = 64;
    const std::string bits = concat("scalar::u", 8 * sizeOf(filter.type));
    const auto count = static_cast<std::size_t>(filter.window.elements());
    if (count > mostInRegisters)
        return sourceOf("filters.cuh", "RankFilterJob", "rankByBisection<", bits, ">(job)");
    return sourceOf("filters.cuh", "RankFilterJob", "rankBySorting<", bits, ", ", filter.window[0], ", ",
                    filter.window[1], ", ", filter.rank, ", ", std::bit_floor(count - 1), ">(job)");
}

}  // namespace kiln::cuda
