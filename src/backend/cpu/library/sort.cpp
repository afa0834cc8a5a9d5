// vqsort only ever sees unsigned keys, because it has no order for NaN.
#include "backend/cpu/library/sort.hpp"

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "backend/cpu/library/buckets.hpp"
#include "backend/cpu/parallel.hpp"
#include "core/sort_key.hpp"

namespace kiln::cpu {
namespace {

using core::Index;
using scalar::u32;
using scalar::u64;

constexpr Index elementsOfTask = 1 << 13;
constexpr std::size_t cacheLine = 64;
/// A line of this length is worth dealing into buckets.
constexpr Index longLine = 1 << 16;
/// Up to this many keys are sorted sooner than vqsort gets going.
constexpr std::size_t fewKeys = 32;

#if HWY_ARCH_X86 && !defined(HWY_AVX3_ZEN4)
/// Until Highway had a target for AMD's Zen 4, its AVX-512 sort was several times slower there than its AVX2
/// one.
class FastSortScope {
public:
    /// Asking Highway for its targets takes microseconds, which a small sort would not win back.
    explicit FastSortScope(Index elements)
        : targets_(elements >= 1024 && __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f")
                       ? hwy::SupportedTargets()
                       : 0) {
        if (targets_ != 0) hwy::GetChosenTarget().Update(targets_ & ~(HWY_AVX3 | HWY_AVX3_DL));
    }
    FastSortScope(const FastSortScope&) = delete;
    FastSortScope& operator=(const FastSortScope&) = delete;
    ~FastSortScope() {
        if (targets_ != 0) hwy::GetChosenTarget().Update(targets_);
    }

private:
    std::int64_t targets_;
};
#else
struct FastSortScope {
    explicit FastSortScope(Index /*elements*/) {}
};
#endif

/// An insertion sort that never stops early, and so has no branch to mispredict.
template <class Key>
void sortFew(std::span<Key> keys) {
    for (std::size_t next = 1; next < keys.size(); ++next) {
        const Key key = keys[next];
        Key above = std::numeric_limits<Key>::max();
        for (std::size_t i = next; i > 0; --i) {
            const Key below = keys[i - 1];
            keys[i] = std::min(above, std::max(below, key));
            above = below;
        }
        keys[0] = std::min(above, key);
    }
}

template <class Key>
void sortKeys(const hwy::Sorter& sorter, std::span<Key> keys) {
    if (keys.size() <= fewKeys) return sortFew(keys);
    // To Highway, 64 bits are a `long`.
    using Fixed = hwy::UnsignedFromSize<sizeof(Key)>;
    sorter(reinterpret_cast<Fixed*>(keys.data()), keys.size(), hwy::SortAscending());
}

/// vqsort takes no bytes.
void sortKeys(const hwy::Sorter& /*sorter*/, std::span<scalar::u8> keys) {
    std::array<Index, 256> counts;
    if (keys.size() < counts.size() / 4) return std::sort(keys.begin(), keys.end());
    counts.fill(0);
    for (const scalar::u8 key : keys) ++counts[key];
    auto next = keys.begin();
    for (std::size_t key = 0; key < counts.size(); ++key) next = std::fill_n(next, counts[key], key);
}

/// Sorts keys together with their positions, and keeps ties in order. One serves a thread for many sorts.
template <class Bits>
class StableSorter {
public:
    void operator()(const hwy::Sorter& sorter, std::span<Bits> keys, u32* positions) {
        if (std::is_sorted(keys.begin(), keys.end())) return;
        Bits least = keys[0];
        Bits greatest = keys[0];
        for (const Bits key : keys) {
            least = std::min(least, key);
            greatest = std::max(greatest, key);
        }
        keys_.assign(keys.begin(), keys.end());
        positions_.assign(positions, positions + keys.size());
        const int placeBits = std::bit_width(keys.size() - 1);
        const int bits = std::bit_width(static_cast<Bits>(greatest - least)) + placeBits;
        const Packing packing{least, placeBits, std::max(bits - 64, 0)};
        if (bits <= 32) {
            sortPacked(sorter, narrow_, packing, keys.data(), positions);
        } else {
            sortPacked(sorter, wide_, packing, keys.data(), positions);
        }
    }

private:
    /// A word holds a key's distance from the least, less the low bits that do not fit, above the key's
    /// place.
    struct Packing {
        Bits least;
        int placeBits;
        int droppedBits;
    };

    template <class Word>
    void sortPacked(const hwy::Sorter& sorter, std::vector<Word>& words, Packing packing, Bits* keys,
                    u32* positions) {
        const auto [least, placeBits, droppedBits] = packing;
        words.resize(keys_.size());
        for (std::size_t place = 0; place < words.size(); ++place)
            words[place] = static_cast<Word>((keys_[place] - least) >> droppedBits) << placeBits | place;
        sortKeys(sorter, std::span(words));
        if constexpr (sizeof(Bits) + sizeof(Word) == 2 * sizeof(u64)) {
            if (droppedBits > 0) breakTies(sorter, packing);
        }
        for (std::size_t i = 0; i < words.size(); ++i) {
            const Word place = words[i] & lowBits(placeBits);
            keys[i] = keys_[place];
            positions[i] = positions_[place];
        }
    }

    /// Sorts each run of words that agree but for their places, by the bits that were dropped.
    void breakTies(const hwy::Sorter& sorter, Packing packing) {
        const u64 placeMask = lowBits(packing.placeBits);
        for (auto first = wide_.begin(); first != wide_.end();) {
            const u64 limit = *first | placeMask;
            const auto last = std::find_if(first + 1, wide_.end(), [=](u64 word) { return word > limit; });
            const std::span<u64> run(first, last);
            first = last;
            if (run.size() == 1) continue;
            for (u64& word : run) {
                const u64 place = word & placeMask;
                const u64 dropped = (keys_[place] - packing.least) & lowBits(packing.droppedBits);
                word = dropped << packing.placeBits | place;
            }
            if (!std::is_sorted(run.begin(), run.end())) sortKeys(sorter, run);
        }
    }

    static u64 lowBits(int count) { return (u64{1} << count) - 1; }

    std::vector<Bits> keys_;
    std::vector<u32> positions_;
    std::vector<u32> narrow_;
    std::vector<u64> wide_;
};

/// One line. Between its steps, `out` holds keys.
template <class Bits, bool hasPositions>
struct Line {
    const Bits* in;
    Bits* out;
    u32* positions;
    core::KeyCode<Bits> code;

    /// What a thread keeps from one sort to the next.
    struct Sorters {
        hwy::Sorter plain;
        StableSorter<Bits> stable;
    };

    Line after(Index elements) const {
        return {in + elements, out + elements, hasPositions ? positions + elements : nullptr, code};
    }

    Bits key(Index at) const { return hasPositions ? code.encodeTied(in[at]) : code.encode(in[at]); }

    void place(Bits placed, Index from, Index to) const {
        out[to] = placed;
        if constexpr (hasPositions) positions[to] = static_cast<u32>(from);
    }

    /// Buckets are too many for the processor to see that each is written in order.
    void prefetchAfter(Index to) const {
        const auto prefetch = [](const void* place) {
            __builtin_prefetch(static_cast<const char*>(place) + cacheLine, 1);
        };
        prefetch(out + to);
        if constexpr (hasPositions) prefetch(positions + to);
    }

    /// Sorts the keys that were placed in [first, last), and turns them back into values.
    void finish(Sorters& sorters, Index first, Index last) const {
        const Line line = *this;  // No store can change a copy, so the loops are vectorised.
        const std::span<Bits> keys(out + first, out + last);
        if constexpr (hasPositions) {
            sorters.stable(sorters.plain, keys, positions + first);
        } else {
            sortKeys(sorters.plain, keys);
        }
        for (Bits& each : keys) each = line.code.decode(each);
        if (!hasPositions || code.flipIfNegative == 0) return;
        for (Index at = first; at < last; ++at) {
            if (line.code.hasTwins(line.out[at])) line.out[at] = line.in[line.positions[at]];
        }
    }
};

/// Buckets share a line among the threads. With positions they also pay on one thread: they fit the cache,
/// and often leave so few bits of key and place that both fit in 32.
template <class Bits, bool hasPositions>
int bucketsFor(const core::Lines& lines) {
    if (lines.length < longLine) return 1;
    if (hasPositions) return static_cast<int>(std::min<Index>(lines.length >> 12, Buckets::maxCount));
    // Dealing costs about as much as sorting, and more than counting bytes.
    const bool isWorthSharing = sizeof(Bits) > 1 && threadCount() > 2 * lines.count;
    return isWorthSharing ? std::min(4 * threadCount(), Buckets::maxCount) : 1;
}

template <class Bits, bool hasPositions>
void sortCoded(const core::Lines& lines, const Line<Bits, hasPositions>& firstLine) {
    using Sorters = typename Line<Bits, hasPositions>::Sorters;
    const Index length = lines.length;
    const int bucketCount = bucketsFor<Bits, hasPositions>(lines);
    parallelFor(lines.count, core::ceilDiv(elementsOfTask, length), [&](Index first, Index last) {
        Sorters sorters;
        for (Index number = first; number < last; ++number) {
            const auto line = firstLine.after(number * length);
            if (bucketCount == 1) {
                for (Index at = 0, end = length; at < end; ++at) line.place(line.key(at), at, at);
                line.finish(sorters, 0, length);
                continue;
            }
            const auto keyAt = [line](Index at) { return line.key(at); };
            Buckets buckets(length, bucketCount, keyAt);
            buckets.deal(keyAt, [line](Bits key, Index from, Index to) {
                line.place(key, from, to);
                line.prefetchAfter(to);
            });
            parallelFor(buckets.count(), 1, [&](Index firstBucket, Index lastBucket) {
                Sorters own;
                for (Index bucket = firstBucket; bucket < lastBucket; ++bucket)
                    line.finish(own, buckets.start(bucket), buckets.start(bucket + 1));
            });
        }
    });
}

template <class Bits>
void sortCoded(const core::Lines& lines, core::KeyCode<Bits> code, const void* in, void* out,
               u32* positions) {
    const auto* values = static_cast<const Bits*>(in);
    if (positions != nullptr) {
        sortCoded(lines, Line<Bits, true>{values, static_cast<Bits*>(out), positions, code});
    } else {
        sortCoded(lines, Line<Bits, false>{values, static_cast<Bits*>(out), nullptr, code});
    }
}

}  // namespace

void sortLines(const core::Lines& lines, core::Order order, const void* in, void* out, u32* positions) {
    const FastSortScope scope(lines.length * lines.count);
    core::dispatchSortable(lines.type, [&]<class T>(T) {
        sortCoded(lines, core::keyCode<T>(order == core::Order::descending), in, out, positions);
    });
}

}  // namespace kiln::cpu
