// Random draws, a batch of the generator's blocks at a time so that every stage vectorises.
#include "backend/cpu/engine/loops.hpp"
#include "backend/cpu/engine/vector_math.hpp"
#include "core/scalar/random.hpp"

#include "backend/cpu/engine/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/engine/draw_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::cpu::HWY_NAMESPACE {
namespace {

constexpr int blocksInBatch = 32;

using BlockBits = scalar::Draws<scalar::u32>;

template <auto generator>
HWY_NOINLINE void generate(BlockBits* HWY_RESTRICT bits, std::uint64_t seed, std::uint64_t firstBlock,
                           int blocks) {
    for (int i = 0; i < blocks; ++i) bits[i] = generator(seed, firstBlock + i);
}

#if HWY_TARGET != HWY_SCALAR
/// Each word is the low half of a 64-bit lane, whose other half the multiplication ignores. A compiler does
/// not see that, and shuffles between the two widths in every round. Fills the last vector, past `blocks`.
template <>
HWY_NOINLINE void generate<scalar::philox>(BlockBits* HWY_RESTRICT bits, std::uint64_t seed,
                                           std::uint64_t firstBlock, int blocks) {
    namespace hn = hwy::HWY_NAMESPACE;
    using scalar::Philox;
    const hn::CappedTag<std::uint64_t, blocksInBatch> wide;
    const hn::Repartition<std::uint32_t, decltype(wide)> narrow;
    const auto multiply = [&](auto word, std::uint32_t by) HWY_ATTR {
        return hn::MulEven(hn::BitCast(narrow, word), hn::Set(narrow, by));
    };
    const auto pair = [&](auto low, auto high) HWY_ATTR {
        return hn::Or(hn::And(low, hn::Set(wide, ~0U)), hn::ShiftLeft<32>(high));
    };
    for (int i = 0; i < blocks; i += static_cast<int>(hn::Lanes(wide))) {
        auto x0 = hn::Add(hn::Set(wide, firstBlock + i), hn::Iota(wide, 0));
        auto x1 = hn::ShiftRight<32>(x0);
        auto x2 = hn::Zero(wide);
        auto x3 = hn::Zero(wide);
#pragma GCC unroll 10
        for (std::uint64_t round = 0; round < Philox::rounds; ++round) {
            const auto first = multiply(x0, Philox::multiplier0);
            const auto second = multiply(x2, Philox::multiplier1);
            const auto key0 = hn::Set(wide, seed + round * Philox::keyStep0);
            const auto key1 = hn::Set(wide, (seed >> 32U) + round * Philox::keyStep1);
            x0 = hn::Xor(hn::ShiftRight<32>(second), hn::Xor(x1, key0));
            x1 = second;
            x2 = hn::Xor(hn::ShiftRight<32>(first), hn::Xor(x3, key1));
            x3 = first;
        }
        hn::StoreInterleaved2(pair(x0, x1), pair(x2, x3), wide, reinterpret_cast<std::uint64_t*>(bits + i));
    }
}
#endif

/// Always a whole batch: a scalar remainder would round differently, and a draw must read the same each time.
template <class Real>
HWY_NOINLINE void makeNormal(Real* HWY_RESTRICT values) {
    constexpr int pairs = blocksInBatch * scalar::Draws<Real>::count / 2;
    Real radii[pairs];
    Real angles[pairs];
    for (int i = 0; i < pairs; ++i) {
        radii[i] = scalar::normalRadius(values[2 * i]);
        angles[i] = scalar::normalAngle(values[2 * i + 1]);
    }
    // In one loop the two would become a scalar sincos.
    for (int i = 0; i < pairs; ++i) values[2 * i] = radii[i] * scalar::cos(angles[i]);
    for (int i = 0; i < pairs; ++i) values[2 * i + 1] = radii[i] * scalar::sin(angles[i]);
}

/// `Part` is T, or a complex T's part: a block holds the parts in the order in which it would hold reals.
template <class T, class Part, bool isNormal>
void draw(void* out, core::Generator generator, std::uint64_t seed, std::uint64_t counter, Index first,
          Index stride, int count) {
    constexpr Index perBlock = scalar::Draws<T>::count;
    constexpr int partsPerBlock = scalar::Draws<Part>::count;
    auto* to = static_cast<T*>(out);
    const auto generateBlocks =
        generator == core::Generator::philox ? generate<scalar::philox> : generate<scalar::threefry>;
    HWY_ALIGN BlockBits bits[blocksInBatch];
    Part batch[blocksInBatch * partsPerBlock] = {};

    for (int done = 0; done < count;) {
        // The next positions, as many as one batch covers.
        const Index room =
            (blocksInBatch - 1) * perBlock + (stride == 1 ? perBlock - 1 - first % perBlock : 0);
        const Index taken = stride == 0 ? count : std::min<Index>(count - done, room / std::abs(stride) + 1);
        const Index last = first + (taken - 1) * stride;
        const Index firstBlock = std::min(first, last) / perBlock;
        const auto blocks = static_cast<int>(std::max(first, last) / perBlock - firstBlock + 1);

        generateBlocks(bits, seed, counter + firstBlock, blocks);
        for (int block = 0; block < blocks; ++block) {
            for (int lane = 0; lane < partsPerBlock; ++lane) {
                batch[block * partsPerBlock + lane] = scalar::uniformFrom<Part>(bits[block], lane);
            }
        }
        if constexpr (isNormal) {
            std::fill(batch + blocks * partsPerBlock, std::end(batch), Part(0.5));
            makeNormal(batch);
        }
        const auto* drawn =
            reinterpret_cast<const char*>(batch) + (first - firstBlock * perBlock) * sizeof(T);
        if (stride == 1) {
            std::memcpy(to + done, drawn, taken * sizeof(T));
        } else {
            for (Index i = 0; i < taken; ++i)
                std::memcpy(to + done + i, drawn + i * stride * Index{sizeof(T)}, sizeof(T));
        }
        done += static_cast<int>(taken);
        first = last + stride;
    }
}

template <class T>
auto partOf(T value) {
    if constexpr (scalar::isComplex<T>) {
        return value.re;
    } else {
        return value;
    }
}

}  // namespace

DrawLoop drawLoop(core::Action distribution, core::Type type) {
    return core::dispatch(type, [distribution]<class T>(T value) -> DrawLoop {
        using Part = decltype(partOf(value));
        if constexpr (scalar::isFloat<Part>) {
            if (distribution == core::Action::normal) return draw<T, Part, true>;
        }
        return draw<T, Part, false>;
    });
}

}  // namespace kiln::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::cpu {

HWY_EXPORT(drawLoop);

DrawLoop drawLoop(core::Action distribution, core::Type type) {
    return HWY_DYNAMIC_DISPATCH(drawLoop)(distribution, type);
}

}  // namespace kiln::cpu
#endif
