// vqsort only ever sees unsigned keys, because it has no order for NaN.
#include "backend/cpu/library/sort.hpp"

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "backend/cpu/parallel.hpp"
#include "core/sort_key.hpp"

namespace kiln::cpu {
namespace {

using core::Index;

constexpr Index elementsOfTask = 1 << 13;
constexpr Index elementsOfPass = 1 << 17;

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

template <class Key>
void sortKeys(const hwy::Sorter& sorter, std::span<Key> keys) {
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

template <class Bits, class Function>
void transformInParallel(const Bits* in, Bits* out, Index count, Function function) {
    parallelFor(count, elementsOfPass, [=](Index first, Index last) {
        std::transform(in + first, in + last, out + first, function);
    });
}

template <class Bits>
void sortCoded(const core::Lines& lines, core::KeyCode<Bits> code, const void* in, void* out) {
    auto* keys = static_cast<Bits*>(out);
    const Index elements = lines.length * lines.count;
    transformInParallel(static_cast<const Bits*>(in), keys, elements,
                        [code](Bits bits) { return code.encode(bits); });
    parallelFor(lines.count, core::ceilDiv(elementsOfTask, lines.length), [&](Index first, Index last) {
        const hwy::Sorter sorter;
        for (Index line = first; line < last; ++line) {
            sortKeys(sorter, std::span<Bits>(keys + line * lines.length, lines.length));
        }
    });
    transformInParallel(keys, keys, elements, [code](Bits key) { return code.decode(key); });
}

}  // namespace

void sortLines(const core::Lines& lines, core::Order order, const void* in, void* out) {
    const FastSortScope scope(lines.length * lines.count);
    core::dispatchSortable(lines.type, [&]<class T>(T) {
        sortCoded(lines, core::keyCode<T>(order == core::Order::descending), in, out);
    });
}

}  // namespace kiln::cpu
