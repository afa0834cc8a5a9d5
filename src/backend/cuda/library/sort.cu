// Each key type costs CUB many seconds for each architecture, so all types are sorted as u32 or u64 keys.
#include "backend/cuda/library/sort.hpp"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "backend/cuda/status.hpp"

namespace kiln::cuda {
namespace {

using Index = std::int64_t;

constexpr int threadsOfBlock = 256;
constexpr int itemsOfThread = 8;
constexpr Index itemsOfBlock = threadsOfBlock * itemsOfThread;

/// Encodes or decodes. `in` may be `out`: a thread writes only where it has read.
template <bool encodes, class Bits, class From, class To>
__global__ void __launch_bounds__(threadsOfBlock)
    recode(const From* in, To* out, Index count, core::KeyCode<Bits> code) {
    const Index first = blockIdx.x * itemsOfBlock + threadIdx.x;
    Bits items[itemsOfThread];
#pragma unroll
    for (int i = 0; i < itemsOfThread; ++i) {
        const Index at = first + i * threadsOfBlock;
        items[i] = at < count ? static_cast<Bits>(in[at]) : Bits{};
    }
#pragma unroll
    for (int i = 0; i < itemsOfThread; ++i) {
        const Index at = first + i * threadsOfBlock;
        if (at < count) out[at] = encodes ? code.encode(items[i]) : code.decode(items[i]);
    }
}

template <bool encodes, class Bits, class From, class To>
void launchRecode(const From* in, To* out, Index count, core::KeyCode<Bits> code, cudaStream_t stream) {
    const auto blocks = static_cast<unsigned>((count + itemsOfBlock - 1) / itemsOfBlock);
    recode<encodes><<<blocks, threadsOfBlock, 0, stream>>>(in, out, count, code);
    check(cudaGetLastError(), "launching the keys of a sort");
}

struct LineStart {
    int length;

    __host__ __device__ int operator()(int line) const { return line * length; }
};

/// Leaves the result in `keys.Current()`. Only the lowest `bits` of a key may be set.
template <class Key>
void sortKeys(const SortJob& job, cub::DoubleBuffer<Key>& keys, Index lines, int bits) {
    const auto call = [&](void* work, std::size_t& bytes) {
        if (lines == 1)
            return cub::DeviceRadixSort::SortKeys(work, bytes, keys, job.length, 0, bits, job.stream);
        const auto starts = thrust::make_transform_iterator(thrust::make_counting_iterator(0),
                                                            LineStart{static_cast<int>(job.length)});
        return cub::DeviceSegmentedSort::SortKeys(work, bytes, keys, static_cast<int>(lines * job.length),
                                                  static_cast<int>(lines), starts, starts + 1, job.stream);
    };
    std::size_t bytes = 0;
    check(call(nullptr, bytes), "sizing CUB's sort");
    // CUB takes a null workspace as a query, and would sort nothing.
    const core::Workspace work = job.services.workspace(std::max<std::size_t>(bytes, 1));
    check(call(work.get(), bytes), "CUB's sort");
}

/// A segmented sort gives a line at most one block of threads, so long lines, or few, each take the whole
/// device in turn. It also counts in 32 bits.
Index linesOfCall(const SortJob& job) {
    if (job.length >= (1 << 20) || job.length / job.count >= (1 << 13)) return 1;
    return std::min(job.count, (Index{1} << 30) / job.length);
}

}  // namespace

template <class Bits>
void sortLines(const SortJob& job, core::KeyCode<Bits> code) {
    using Key = scalar::Wrapping<Bits>;
    constexpr bool outHoldsKeys = sizeof(Bits) == sizeof(Key);

    const Index step = linesOfCall(job);
    const std::size_t bytes = step * job.length * sizeof(Key);
    const core::Workspace first = job.services.workspace(outHoldsKeys ? 0 : bytes);
    const core::Workspace second = job.services.workspace(bytes);

    for (Index line = 0; line < job.count; line += step) {
        const Index lines = std::min(step, job.count - line);
        const Bits* in = static_cast<const Bits*>(job.in) + line * job.length;
        Bits* out = static_cast<Bits*>(job.out) + line * job.length;
        cub::DoubleBuffer<Key> keys(static_cast<Key*>(outHoldsKeys ? out : first.get()),
                                    static_cast<Key*>(second.get()));
        launchRecode<true>(in, keys.Current(), lines * job.length, code, job.stream);
        sortKeys(job, keys, lines, 8 * sizeof(Bits));
        launchRecode<false>(keys.Current(), out, lines * job.length, code, job.stream);
    }
}

template void sortLines(const SortJob&, core::KeyCode<scalar::u8>);
template void sortLines(const SortJob&, core::KeyCode<scalar::u16>);
template void sortLines(const SortJob&, core::KeyCode<scalar::u32>);
template void sortLines(const SortJob&, core::KeyCode<scalar::u64>);

}  // namespace kiln::cuda
