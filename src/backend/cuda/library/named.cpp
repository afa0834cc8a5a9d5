#include "backend/cuda/library/named.hpp"

#include <algorithm>
#include <bit>

#include "backend/cuda/kernels/geometry.cuh"
#include "backend/cuda/profiler.hpp"

namespace kiln::cuda {

using core::ceilDiv;
using core::Index;
using core::Matrices;

Index rowsOfSlice(core::Type type, const core::Dims& a, Index sides, int multiprocessors) {
    // Rounding errors grow with the blocks that one triangle takes in.
    constexpr Index mostBlocks = 64;
    constexpr Index residentThreads = 256;
    const auto size = static_cast<Index>(sizeOf(type));
    const Index columns = a[1] + sides;
    if (columns > blockThreads || a[1] * size > TriangleJob::topBytes) return 0;

    const Index height = TriangleJob::columnBytes / size;
    const Index slices = ceilDiv(multiprocessors * residentThreads, columns * a[2] * a[3]);
    // The fewest rows decide how many rounds the stacked triangles take, each a launch.
    const Index fewest = std::max(3 * a[1], 2 * height);
    return core::roundUp(std::max(fewest, std::min(ceilDiv(a[0], slices), mostBlocks * height)), height);
}

template <class Job>
void NamedKernels::launch(const NamedSource& source, Index blocks, dim3 threads, Job job,
                          unsigned sharedBytes) {
    const Function function = compiled_.get(source.spelling, [&] {
        return Function(context_.loader.load(source.text()), source.entry(), context_.services);
    });
    const ProfilerRange range(source.name);
    void* arguments[] = {&job};
    function.launch(core::narrow<int>(blocks, "a grid of thread blocks"), threads, context_.stream, arguments,
                    sharedBytes);
}

void NamedKernels::small(const char* routine, std::initializer_list<SmallOperand> operands,
                         std::initializer_list<bool> flags) {
    // Every device gives a block 48 KiB, of which the crew itself takes a little.
    constexpr Index sharedRoom = 47 << 10;
    const auto side = [](Index size) { return core::narrow<int>(size, "a kernel for small matrices"); };
    Index sharedBytes = 0;
    SmallJob job{};
    SmallJob::Batch* next = job.operands;
    for (const auto& [batch, isBusy, isInput] : operands) {
        const auto elementBytes = static_cast<int>(sizeOf(batch.type));
        const Index bytes = core::roundUp(sharedLeading(side(batch.rows)) * batch.columns * elementBytes,
                                          sizeof(scalar::c64));
        const bool isShared = isBusy && sharedBytes + bytes <= sharedRoom;
        *next++ = {{batch.data, side(batch.rows), side(batch.columns), batch.leading},
                   batch.stride * elementBytes,
                   elementBytes,
                   isShared ? static_cast<int>(sharedBytes) : -1,
                   isInput};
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

void NamedKernels::triangularize(const Matrices& a, const Matrices& b, Index sliceRows, const Matrices& r) {
    const auto batch = [](const Matrices& all) {
        return TriangleJob::Batch{all.data, all.leading, all.stride};
    };
    const Index slices = ceilDiv(a.rows, sliceRows);
    const dim3 threads(r.columns, std::max<Index>(1, blockThreads / 2 / r.columns));
    core::dispatchBlas(a.type, [&]<class T>(T) {
        launch(triangleSource(a.type), ceilDiv(a.count * slices, threads.y), threads,
               TriangleJob{batch(a), batch(b), batch(r), a.count, a.rows, slices, sliceRows,
                           static_cast<int>(a.columns), static_cast<int>(r.rows / slices)},
               threads.y * sizeof(TriangleJob::Post<T>));
    });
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
