// Convolutions and rank filters work on runs of neighbouring outputs, in loops of a fixed length that the
// compiler turns into a few vectors.
#include "backend/cpu/library/filters.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "backend/cpu/engine/scratch.hpp"
#include "backend/cpu/engine/targets.hpp"
#include "backend/cpu/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/library/filters.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#ifndef KILN_FILTERS_SHARED
#define KILN_FILTERS_SHARED
namespace kiln::cpu {
namespace {

using core::Index;

constexpr Index bytesOfRun = 256;
template <class T>
constexpr Index runOf = bytesOfRun / sizeof(T);

/// Afterwards the smaller of the two keys is in the place `lower`.
struct Exchange {
    int lower;
    int upper;
};

}  // namespace
}  // namespace kiln::cpu
#endif

HWY_BEFORE_NAMESPACE();
namespace kiln::cpu::HWY_NAMESPACE {
namespace {

/// The `count` samples from `first` on: in place, or in `spare` with zeros for those beyond the ends.
template <class T>
HWY_INLINE const T* samplesAt(const T* line, Index length, Index first, Index count, T* spare) {
    if (first >= 0 && first + count <= length) return line + first;
    const Index begin = std::clamp<Index>(-first, 0, count);
    const Index end = std::clamp<Index>(length - first, begin, count);
    std::fill_n(spare, count, T{});
    if (begin < end) std::copy(line + (first + begin), line + (first + end), spare + begin);
    return spare;
}

template <class T>
void convolveRunsOf(const scalar::Convolution& convolution, Index firstRun, Index lastRun) {
    constexpr Index run = runOf<T>;
    const auto& [x, y, z, w, signal, filter, out] = convolution;
    const Index runsOfLine = core::ceilDiv(x.outputs, run);
    const Scratch spare((run + x.taps) * sizeof(T));
    for (Index line = firstRun / runsOfLine; line * runsOfLine < lastRun; ++line) {
        const Index j = line % y.outputs;
        const Index k = line / y.outputs % z.outputs;
        const Index l = line / y.outputs / z.outputs;
        const T* const volume = static_cast<const T*>(signal) + l * w.signalStride;
        const T* const weights =
            static_cast<const T*>(filter) + j * y.filterStride + k * z.filterStride + l * w.filterStride;
        const Index end = std::min<Index>(x.outputs, (lastRun - line * runsOfLine) * run);
        for (Index i = std::max<Index>(firstRun - line * runsOfLine, 0) * run; i < end; i += run) {
            const Index firstTap = x.firstTap(i);
            const Index lastTap = x.endTap(i + run - 1) - 1;
            T sums[run] = {};
            for (Index depth = z.firstTap(k); depth < z.endTap(k); ++depth) {
                for (Index column = y.firstTap(j); column < y.endTap(j); ++column) {
                    const T* taps = weights + (column + depth * y.taps) * x.taps;
                    const T* samples = samplesAt(volume + (j + y.first - column) * y.signalStride +
                                                     (k + z.first - depth) * z.signalStride,
                                                 x.samples, i + x.first - lastTap, run + lastTap - firstTap,
                                                 reinterpret_cast<T*>(spare.data()));
                    for (Index tap = lastTap; tap >= firstTap; --tap, ++samples) {
                        for (Index n = 0; n < run; ++n)
                            sums[n] = scalar::add(sums[n], scalar::mul(taps[tap], samples[n]));
                    }
                }
            }
            std::copy_n(sums, std::min(run, end - i), static_cast<T*>(out) + line * x.outputs + i);
        }
    }
}

template <class Bits>
HWY_INLINE void order(Bits* HWY_RESTRICT lower, Bits* HWY_RESTRICT upper) {
    for (Index n = 0; n < runOf<Bits>; ++n) {
        const Bits first = lower[n];
        const Bits second = upper[n];
        lower[n] = first < second ? first : second;
        upper[n] = first < second ? second : first;
    }
}

template <class Bits>
void rankRunsOf(const core::RankFilter& filter, const core::KeyCode<Bits> code,
                const std::vector<Exchange>& network, const Bits* in, Bits* out, Index firstRun,
                Index lastRun) {
    constexpr Index run = runOf<Bits>;
    const core::Dims dims = filter.out();
    const Index runsOfLine = core::ceilDiv(dims[0], run);
    const Scratch memory(filter.window.elements() * bytesOfRun);
    auto* const keys = reinterpret_cast<Bits*>(memory.data());
    std::fill_n(keys, filter.window.elements() * run, 0);
    for (Index which = firstRun; which < lastRun; ++which) {
        const Index line = which / runsOfLine;
        const Index start = which % runsOfLine * run;
        const Index count = std::min(run, dims[0] - start);
        const Bits* corner = in + start + (line % dims[1] + line / dims[1] * filter.in[1]) * filter.in[0];
        Bits* place = keys;
        for (Index j = 0; j < filter.window[1]; ++j, corner += filter.in[0]) {
            for (Index i = 0; i < filter.window[0]; ++i, place += run) {
                for (Index n = 0; n < count; ++n) place[n] = code.encode(corner[i + n]);
            }
        }
        for (const auto [lower, upper] : network) order(keys + lower * run, keys + upper * run);
        const Bits* found = keys + filter.rank * run;
        Bits* results = out + start + line * dims[0];
        for (Index n = 0; n < count; ++n) results[n] = code.decode(found[n]);
    }
}

}  // namespace

void convolveRuns(core::Type type, const scalar::Convolution& convolution, Index first, Index last) {
    core::dispatchBlas(type, [&]<class T>(T) { convolveRunsOf<T>(convolution, first, last); });
}

void rankRuns(const core::RankFilter& filter, const std::vector<Exchange>& network, const void* in, void* out,
              Index first, Index last) {
    core::dispatchKeys(filter.type, [&]<class Bits>(core::KeyCode<Bits> code) {
        rankRunsOf(filter, code, network, static_cast<const Bits*>(in), static_cast<Bits*>(out), first, last);
    });
}

}  // namespace kiln::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::cpu {
namespace {

constexpr Index stepsOfTask = 1 << 11;

Index runsIn(core::Type type, Index rows, Index lines) {
    return core::ceilDiv(rows * static_cast<Index>(sizeOf(type)), bytesOfRun) * lines;
}

/// Those exchanges of Batcher's sort (Knuth, The Art of Computer Programming, 5.2.2 M) that one place depends
/// on.
std::vector<Exchange> networkFor(int count, Index place) {
    std::vector<Exchange> network;
    const auto half = static_cast<int>(std::bit_floor(static_cast<unsigned>(count - 1)));
    for (int p = half; p > 0; p /= 2) {
        for (int q = half, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p) {
            for (int i = 0; i < count - d; ++i) {
                if ((i & p) == r) network.push_back({i, i + d});
            }
        }
    }
    std::vector<bool> matters(count);
    matters[place] = true;
    std::vector<Exchange> needed;
    std::for_each(network.rbegin(), network.rend(), [&](Exchange each) {
        if (!matters[each.lower] && !matters[each.upper]) return;
        matters[each.lower] = matters[each.upper] = true;
        needed.push_back(each);
    });
    return {needed.rbegin(), needed.rend()};
}

/// Keeps the window sorted as it slides along axis 0.
template <class Bits>
void slide(const core::RankFilter& filter, const core::KeyCode<Bits> code, const Bits* in, Bits* out,
           Index first, Index last) {
    const core::Dims dims = filter.out();
    const Index rows = filter.window[0];
    const Index columns = filter.window[1];
    std::vector<Bits> keys(filter.window.elements());
    for (Index output = first; output < last; ++output) {
        const Index line = output / dims[0];
        const Index row = output % dims[0];
        const Bits* corner = in + row + (line % dims[1] + line / dims[1] * filter.in[1]) * filter.in[0];
        const auto keyAt = [&](Index i, Index j) { return code.encode(corner[i + j * filter.in[0]]); };
        if (row == 0 || output == first) {
            for (Index n = 0; n < rows * columns; ++n) keys[n] = keyAt(n % rows, n / rows);
            std::ranges::sort(keys);
        } else {
            for (Index j = 0; j < columns; ++j) {
                const Bits arriving = keyAt(rows - 1, j);
                const auto from = std::ranges::lower_bound(keys, keyAt(-1, j));
                const auto to = std::ranges::lower_bound(keys, arriving);
                *(from < to ? std::copy(from + 1, to, from) : std::copy_backward(to, from, from + 1) - 1) =
                    arriving;
            }
        }
        out[output] = code.decode(keys[filter.rank]);
    }
}

}  // namespace

HWY_EXPORT(convolveRuns);
HWY_EXPORT(rankRuns);

void convolveDirectly(core::Type type, const scalar::Convolution& convolution) {
    const auto& [x, y, z, w, signal, filter, out] = convolution;
    parallelFor(runsIn(type, x.outputs, y.outputs * z.outputs * w.outputs),
                core::ceilDiv(stepsOfTask, x.taps * y.taps * z.taps), [&](Index first, Index last) {
                    HWY_DYNAMIC_DISPATCH(convolveRuns)(type, convolution, first, last);
                });
}

void recurLines(const core::Lines& lines, Index order, const void* feedback, void* values) {
    core::dispatchBlas(lines.type, [&]<class T>(T) {
        parallelFor(lines.count, core::ceilDiv(8 * stepsOfTask, lines.length * order),
                    [&](Index first, Index last) {
                        for (Index line = first; line < last; ++line) {
                            scalar::recur<1>(static_cast<const T*>(feedback) + line * order, order,
                                             static_cast<T*>(values) + line * lines.length, lines.length);
                        }
                    });
    });
}

void filterByRank(const core::RankFilter& filter, const void* in, void* out) {
    const core::Dims dims = filter.out();
    if (filter.window[0] >= core::RankFilter::longWindow) {
        return core::dispatchKeys(filter.type, [&]<class Bits>(core::KeyCode<Bits> code) {
            parallelFor(dims.elements(), filter.window[0], [&](Index first, Index last) {
                slide(filter, code, static_cast<const Bits*>(in), static_cast<Bits*>(out), first, last);
            });
        });
    }
    const std::vector<Exchange> network = networkFor(static_cast<int>(filter.window.elements()), filter.rank);
    parallelFor(runsIn(filter.type, dims[0], dims.elements() / dims[0]),
                core::ceilDiv(stepsOfTask, std::ssize(network)), [&](Index first, Index last) {
                    HWY_DYNAMIC_DISPATCH(rankRuns)(filter, network, in, out, first, last);
                });
}

}  // namespace kiln::cpu
#endif
