#include "backend/cuda/library/named.hpp"

#include <algorithm>
#include <bit>

#include "backend/cuda/jit/named.hpp"
#include "backend/cuda/kernels/geometry.cuh"

namespace kiln::cuda {

using core::ceilDiv;
using core::Index;
using core::Matrices;

template <class Job>
void NamedKernels::launch(const std::string& source, Index blocks, dim3 threads, Job job,
                          unsigned sharedBytes) {
    auto found = compiled_.find(source);
    if (found == compiled_.end())
        found = compiled_.emplace(source, context_.loader.load(source).function(namedEntry)).first;
    void* arguments[] = {&job};
    found->second.launch(core::narrow<int>(blocks, "a grid of thread blocks"), threads, context_.stream,
                         arguments, sharedBytes);
}

void NamedKernels::small(const char* routine, std::initializer_list<SmallOperand> operands,
                         std::initializer_list<bool> flags) {
    // Every device gives a block 48 KiB, of which the crew itself takes a little.
    constexpr Index sharedRoom = 47 << 10;
    const auto side = [](Index size) { return core::narrow<int>(size, "a kernel for small matrices"); };
    Index sharedBytes = 0;
    SmallJob job{};
    SmallJob::Batch* next = job.operands;
    for (const auto& [batch, isBusy] : operands) {
        const auto elementBytes = static_cast<int>(sizeOf(batch.type));
        const Index bytes = core::roundUp(sharedLeading(side(batch.rows)) * batch.columns * elementBytes,
                                          sizeof(scalar::c64));
        const bool isShared = isBusy && sharedBytes + bytes <= sharedRoom;
        *next++ = {{batch.data, side(batch.rows), side(batch.columns), batch.leading},
                   batch.stride * elementBytes,
                   elementBytes,
                   isShared ? static_cast<int>(sharedBytes) : -1};
        if (isShared) sharedBytes += bytes;
    }
    const Matrices& first = operands.begin()->matrices;
    launch(smallSource(routine, first.type, flags, {job.operands, next}, first.count), first.count,
           crewFor(first.rows), job, sharedBytes);
}

void NamedKernels::orderRows(const Matrices& swaps, const Matrices& order) {
    launch(
        rowOrderSource(), ceilDiv(order.rows * order.count, blockThreads), blockThreads,
        RowOrderJob{swaps.at<scalar::s32>(0), order.at<scalar::s32>(0), swaps.rows, order.rows, order.count});
}

void NamedKernels::convolve(core::Type type, const scalar::Convolution& convolution) {
    const auto& [x, y, z, w, signal, filter, out] = convolution;
    const unsigned across =
        std::bit_ceil(static_cast<unsigned>(std::min<Index>(x.outputs, convolutionThreads)));
    const dim3 threads(across, convolutionThreads / across);
    const Index lines = ceilDiv(y.outputs, stripOf(type, convolution)) * z.outputs * w.outputs;
    const Index blocksAlongRows = ceilDiv(x.outputs, threads.x);
    launch(convolutionSource(type, convolution), blocksAlongRows * ceilDiv(lines, threads.y), threads,
           ConvolutionJob{convolution, static_cast<unsigned>(blocksAlongRows)});
}

void NamedKernels::recur(const core::Lines& lines, Index order, const void* feedback, void* values) {
    launch(recurrenceSource(lines.type, order), ceilDiv(lines.count, warpThreads), warpThreads,
           RecurrenceJob{feedback, values, order, lines.length, lines.count});
}

void NamedKernels::rankFilter(const core::RankFilter& filter, const void* in, void* out) {
    const core::Dims dims = filter.out();
    core::dispatchKeys(filter.type, [&](auto code) {
        launch(rankFilterSource(filter), ceilDiv(dims.elements(), blockThreads), blockThreads,
               RankFilterJob{in, out, dims[0], dims[1], dims.elements(), static_cast<int>(filter.window[0]),
                             static_cast<int>(filter.window[1]), static_cast<int>(filter.rank), code.flip,
                             code.flipIfNegative, code.rotation});
    });
}

}  // namespace kiln::cuda
