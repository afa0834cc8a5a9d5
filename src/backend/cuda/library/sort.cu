// Each key type costs CUB many seconds for each architecture, so all types are sorted as u32 or u64 keys.
// A position rides in the low half of a u64 key.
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
using scalar::u32;
using scalar::u64;

constexpr int threadsOfBlock = 256;
constexpr int itemsOfThread = 8;
constexpr Index itemsOfBlock = threadsOfBlock * itemsOfThread;

unsigned blocksFor(Index items) { return static_cast<unsigned>((items + itemsOfBlock - 1) / itemsOfBlock); }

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
    recode<encodes><<<blocksFor(count), threadsOfBlock, 0, stream>>>(in, out, count, code);
    check(cudaGetLastError(), "launching the keys of a sort");
}

/// Values that are sorted by their bits lie in four pieces, each in the wanted order or its reverse: the
/// numbers and then the NaNs of each sign.
template <class Bits>
struct Pieces {
    static constexpr int count = 4;
    /// The bits at which each starts, and its place in the wanted order.
    Bits first[count];
    int place[count]{};
    bool isReversed[count];

    explicit Pieces(core::KeyCode<Bits> code) {
        const Bits firstNan = code.flipIfNegative - code.rotation + 1;
        const Bits bounds[] = {0, firstNan, code.sign, code.sign + firstNan, 0};
        for (int i = 0; i < count; ++i) {
            first[i] = bounds[i];
            isReversed[i] = code.encode(bounds[i + 1] - 1) < code.encode(bounds[i]);
            for (int j = 0; j < count; ++j) place[i] += code.encode(bounds[j]) < code.encode(bounds[i]);
        }
    }
};

/// A block finds where each piece starts, by a search that all its threads share.
template <class Bits>
__global__ void __launch_bounds__(threadsOfBlock)
    findPieces(const Bits* sorted, Index count, Pieces<Bits> pieces, Index* starts) {
    Index low = 0;
    for (Index high = count; low < high;) {
        const Index step = (high - low + threadsOfBlock - 1) / threadsOfBlock;
        const Index at = low + (threadIdx.x + 1) * step - 1;
        low += step * __syncthreads_count(at < high && sorted[at] < pieces.first[blockIdx.x]);
        high = min(high, low + step - 1);
    }
    if (threadIdx.x == 0) starts[blockIdx.x] = low;
}

template <class Bits>
__global__ void __launch_bounds__(threadsOfBlock)
    arrangePieces(const Bits* sorted, Bits* out, Index count, Pieces<Bits> pieces, const Index* starts) {
    const Index first = blockIdx.x * itemsOfBlock + threadIdx.x;
    Bits items[itemsOfThread];
#pragma unroll
    for (int i = 0; i < itemsOfThread; ++i) items[i] = sorted[min(first + i * threadsOfBlock, count - 1)];

    const Index bounds[] = {0, starts[1], starts[2], starts[3], count};
#pragma unroll
    for (int piece = 0; piece < pieces.count; ++piece) {
        const Index begin = bounds[piece];
        const Index end = bounds[piece + 1];
        if (first >= end || first + itemsOfBlock <= begin) continue;
        Bits* target = out;
#pragma unroll
        for (int other = 0; other < pieces.count; ++other)
            target += pieces.place[other] < pieces.place[piece] ? bounds[other + 1] - bounds[other] : 0;
#pragma unroll
        for (int i = 0; i < itemsOfThread; ++i) {
            const Index at = first + i * threadsOfBlock;
            if (at >= begin && at < end)
                target[pieces.isReversed[piece] ? end - 1 - at : at - begin] = items[i];
        }
    }
}

KILN_INLINE u64 joined(u32 high, u32 low) { return u64{high} << 32U | low; }
KILN_INLINE u32 highOf(u64 pair) { return static_cast<u32>(pair >> 32U); }
KILN_INLINE u32 lowOf(u64 pair) { return static_cast<u32>(pair); }

/// Some lines on their way through a stable sort. Keys of 64 bits take two rounds, the low half first.
template <class Bits>
struct Ranking {
    const Bits* in;
    Bits* out;
    u32* positions;
    u32 length;
    Index elements;
    core::KeyCode<Bits> code;
};

/// Puts 32 bits of each key above its place in its line. `earlier` is the first round's result, or null.
template <class Bits>
__global__ void __launch_bounds__(threadsOfBlock) pack(Ranking<Bits> job, const u64* earlier, u64* pairs) {
    const Index at = Index{blockIdx.x} * threadsOfBlock + threadIdx.x;
    if (at >= job.elements) return;
    const u32 place = static_cast<u32>(at) % job.length;
    const u64 key = job.code.encodeTied(job.in[earlier ? at - place + lowOf(earlier[at]) : at]);
    pairs[at] = joined(earlier ? highOf(key) : lowOf(key), place);
}

template <class Bits>
__global__ void __launch_bounds__(threadsOfBlock)
    unpack(Ranking<Bits> job, const u64* earlier, const u64* pairs) {
    const Index at = Index{blockIdx.x} * threadsOfBlock + threadIdx.x;
    if (at >= job.elements) return;
    const Index lineStart = at - static_cast<u32>(at) % job.length;
    const u64 last = pairs[at];
    const u64 first = earlier ? earlier[lineStart + lowOf(last)] : last;
    const Bits value = job.code.decode(static_cast<Bits>(joined(earlier ? highOf(last) : 0, highOf(first))));
    job.out[at] = job.code.hasTwins(value) ? job.in[lineStart + lowOf(first)] : value;
    job.positions[at] = lowOf(first);
}

struct LineStart {
    int length;

    __host__ __device__ int operator()(int line) const { return line * length; }
};

template <class Call>
void withWorkspace(const SortJob& job, const Call& call) {
    std::size_t bytes = 0;
    check(call(nullptr, bytes), "sizing CUB's sort");
    // CUB takes a null workspace as a query, and would sort nothing.
    const core::Workspace work = job.services.workspace(std::max<std::size_t>(bytes, 1));
    check(call(work.get(), bytes), "CUB's sort");
}

/// Leaves the result in `keys.Current()`. No key has a bit from `endBit` up, and the bits below `beginBit`
/// already ascend along each line, so the radix sort, which is stable, can skip them.
template <class Key>
void sortKeys(const SortJob& job, cub::DoubleBuffer<Key>& keys, Index lines, int beginBit, int endBit) {
    withWorkspace(job, [&](void* work, std::size_t& bytes) {
        if (lines == 1)
            return cub::DeviceRadixSort::SortKeys(work, bytes, keys, job.length, beginBit, endBit,
                                                  job.stream);
        const auto starts = thrust::make_transform_iterator(thrust::make_counting_iterator(0),
                                                            LineStart{static_cast<int>(job.length)});
        return cub::DeviceSegmentedSort::SortKeys(work, bytes, keys, static_cast<int>(lines * job.length),
                                                  static_cast<int>(lines), starts, starts + 1, job.stream);
    });
}

/// A segmented sort gives a line at most one block of threads, so long lines, or few, each take the whole
/// device in turn. It also counts in 32 bits.
Index linesOfCall(const SortJob& job) {
    if (job.length >= (1 << 20) || job.length / job.count >= (1 << 13)) return 1;
    return std::min(job.count, (Index{1} << 30) / job.length);
}

/// Sorts by the bits as they are, and then puts the pieces in order: one pass fewer than making keys takes.
template <class Bits>
void sortByBits(const SortJob& job, core::KeyCode<Bits> code, const Bits* in, Bits* out) {
    const auto sortInto = [&](Bits* sorted) {
        withWorkspace(job, [&](void* work, std::size_t& bytes) {
            return cub::DeviceRadixSort::SortKeys(work, bytes, in, sorted, job.length, 0, 8 * sizeof(Bits),
                                                  job.stream);
        });
    };
    if (code.flip == 0) return sortInto(out);

    const Pieces<Bits> pieces(code);
    const core::Workspace values = job.services.workspace(job.length * sizeof(Bits));
    const core::Workspace places = job.services.workspace(pieces.count * sizeof(Index));
    auto* sorted = static_cast<Bits*>(values.get());
    auto* starts = static_cast<Index*>(places.get());
    sortInto(sorted);
    findPieces<<<pieces.count, threadsOfBlock, 0, job.stream>>>(sorted, job.length, pieces, starts);
    arrangePieces<<<blocksFor(job.length), threadsOfBlock, 0, job.stream>>>(sorted, out, job.length, pieces,
                                                                            starts);
    check(cudaGetLastError(), "launching the results of a sort");
}

template <class Bits>
void sortValues(const SortJob& job, core::KeyCode<Bits> code) {
    using Key = scalar::Wrapping<Bits>;
    constexpr bool outHoldsKeys = sizeof(Bits) == sizeof(Key);

    const Index step = linesOfCall(job);
    if constexpr (outHoldsKeys) {
        // It takes room for two copies of a line rather than one, which a huge line may not leave.
        constexpr std::size_t mostBytes = std::size_t{1} << 30U;
        if (step == 1 && job.length * sizeof(Bits) <= mostBytes) {
            for (Index start = 0; start < job.count * job.length; start += job.length)
                sortByBits(job, code, static_cast<const Bits*>(job.in) + start,
                           static_cast<Bits*>(job.out) + start);
            return;
        }
    }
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
        sortKeys(job, keys, lines, 0, 8 * sizeof(Bits));
        launchRecode<false>(keys.Current(), out, lines * job.length, code, job.stream);
    }
}

template <class Bits>
void sortWithPositions(const SortJob& job, core::KeyCode<Bits> code) {
    constexpr bool takesTwoRounds = sizeof(Bits) == sizeof(u64);
    constexpr int bitsOfRound = takesTwoRounds ? 32 : 8 * sizeof(Bits);

    const Index step = linesOfCall(job);
    const std::size_t bytes = step * job.length * sizeof(u64);
    const core::Workspace first = job.services.workspace(bytes);
    const core::Workspace second = job.services.workspace(bytes);
    const core::Workspace third = job.services.workspace(takesTwoRounds ? bytes : 0);

    for (Index line = 0; line < job.count; line += step) {
        const Index lines = std::min(step, job.count - line);
        const Index start = line * job.length;
        const Ranking<Bits> ranking{static_cast<const Bits*>(job.in) + start,
                                    static_cast<Bits*>(job.out) + start,
                                    job.positions + start,
                                    static_cast<u32>(job.length),
                                    lines * job.length,
                                    code};
        const auto blocks = static_cast<unsigned>((ranking.elements + threadsOfBlock - 1) / threadsOfBlock);
        const auto sortRound = [&](const u64* earlier, u64* current, u64* alternate) {
            pack<<<blocks, threadsOfBlock, 0, job.stream>>>(ranking, earlier, current);
            check(cudaGetLastError(), "launching the keys of a sort");
            cub::DoubleBuffer<u64> sorted(current, alternate);
            sortKeys(job, sorted, lines, 32, 32 + bitsOfRound);
            return sorted;
        };
        const u64* earlier = nullptr;
        auto pairs = sortRound(earlier, static_cast<u64*>(first.get()), static_cast<u64*>(second.get()));
        if (takesTwoRounds) {
            earlier = pairs.Current();
            pairs = sortRound(earlier, pairs.Alternate(), static_cast<u64*>(third.get()));
        }
        unpack<<<blocks, threadsOfBlock, 0, job.stream>>>(ranking, earlier, pairs.Current());
        check(cudaGetLastError(), "launching the results of a sort");
    }
}

}  // namespace

template <class Bits>
void sortLines(const SortJob& job, core::KeyCode<Bits> code) {
    job.positions ? sortWithPositions(job, code) : sortValues(job, code);
}

template void sortLines(const SortJob&, core::KeyCode<scalar::u8>);
template void sortLines(const SortJob&, core::KeyCode<scalar::u16>);
template void sortLines(const SortJob&, core::KeyCode<scalar::u32>);
template void sortLines(const SortJob&, core::KeyCode<scalar::u64>);

}  // namespace kiln::cuda
