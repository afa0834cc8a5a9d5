// Cores share a scatter without atomic updates, and its result does not depend on how many there are.
#include <atomic>

#include "backend/cpu/engine/engine.hpp"
#include "backend/cpu/engine/evaluator.hpp"
#include "backend/cpu/parallel.hpp"
#include "core/op_dispatch.hpp"

namespace kiln::cpu {
namespace {

/// A smaller target stays in one core's cache.
constexpr Index cachedBytes = 1 << 21;
/// Each owner of a part of the target reads all the values, so more of them would only wait for memory.
constexpr Index mostOwners = 8;
constexpr Index mostCopies = 32;

/// The elements of the target from `begin` on, `count` of them, at `data`.
struct Window {
    void* data;
    Index begin;
    Index count;
};

/// A stretch of points whose elements are `stride` apart before their offsets are added.
struct Stretch {
    const void* values;
    const void* offsets;
    Index first;
    Index stride;
    int count;
};

using ScatterLoop = void (*)(Window window, Stretch stretch);

struct Overwrite {};

/// Threads may write one constant to the same element at once. A relaxed store costs no more than a plain
/// one.
template <class T>
void overwrite(T& element, T value) {
    if constexpr (sizeof(T) <= sizeof(scalar::u64)) {
        std::atomic_ref(element).store(value, std::memory_order_relaxed);
    } else {
        overwrite(element.re, value.re);
        overwrite(element.im, value.im);
    }
}

template <class Combiner, class T, class Offset>
void scatter(Window window, Stretch stretch) {
    const auto* values = static_cast<const T*>(stretch.values);
    const auto* offsets = static_cast<const Offset*>(stretch.offsets);
    T elsewhere{};  // A branch around the other owners' elements could not be predicted.
    for (int i = 0; i < stretch.count; ++i) {
        const auto place =
            static_cast<std::size_t>(stretch.first - window.begin + i * stretch.stride + offsets[i]);
        const bool isOwn =
            __builtin_expect_with_probability(place < static_cast<std::size_t>(window.count), true, 0.5);
        T& element = *(isOwn ? static_cast<T*>(window.data) + place : &elsewhere);
        if constexpr (std::is_same_v<Combiner, Overwrite>) {
            overwrite(element, values[i]);
        } else {
            element = Combiner::combine(element, values[i]);
        }
    }
}

template <class Offset>
ScatterLoop scatterLoop(std::optional<core::Combiner> combiner, core::Type type) {
    if (!combiner)
        return core::dispatch(type,
                              []<class T>(T) -> ScatterLoop { return scatter<Overwrite, Bits<T>, Offset>; });
    return core::dispatch<ScatterLoop>(*combiner, type, []<class C, class T>(C, T) -> ScatterLoop {
        if constexpr (std::is_same_v<typename C::State, T>) {
            return scatter<C, T, Offset>;
        } else {
            core::fail(core::Status::internal, "a scatter cannot track positions");
        }
    });
}

class Scatterer {
public:
    Scatterer(const core::Kernel& kernel, const core::Scatter& sink)
        : sink_(sink),
          target_(kernel.accesses[sink.target]),
          size_(static_cast<Index>(sizeOf(target_.type))),
          offsetSize_(static_cast<Index>(sizeOf(kernel.typeOf(sink.offset)))),
          tiling_(kernel),
          plan_(kernel, tiling_, std::array{Wanted{sink.value}, Wanted{sink.offset}}),
          loop_(offsetSize_ == sizeof(scalar::s32) ? scatterLoop<scalar::s32>(sink.combiner, target_.type)
                                                   : scatterLoop<scalar::s64>(sink.combiner, target_.type)) {}

    void run() const {
        const core::Kernel& kernel = plan_.kernel;
        const Index tiles = tiling_.keptTiles();
        const bool writesConstant =
            !sink_.combiner && kernel.program[sink_.value].action == core::Action::scalar;
        if (sink_.areDistinct || writesConstant) {
            return parallelFor(tiles, plan_.grain(), [&](Index begin, Index end) {
                scatterTiles({sink_.first, 0, sink_.elements}, begin, end);
            });
        }
        const Index tasks = tiles / plan_.grain();
        const Index copies = std::min({tasks, kernel.space.points() / (2 * sink_.elements), mostCopies});
        if (sink_.combiner && copies > 1) return scatterIntoCopies(copies);

        const bool isLarge = tasks > 1 && sink_.elements * size_ > cachedBytes;
        scatterByOwners(isLarge ? std::min<Index>(threadCount(), mostOwners) : 1);
    }

private:
    void scatterTiles(Window window, Index begin, Index end) const {
        const Index origin =
            (static_cast<std::byte*>(target_.data) - static_cast<std::byte*>(sink_.first)) / size_;
        Evaluator evaluator(plan_);
        for (Index index = begin; index < end; ++index) {
            const Tile tile = tiling_.tile(index);
            evaluator.evaluate(tile);
            const auto* values = static_cast<const std::byte*>(evaluator.values(sink_.value));
            const auto* offsets = static_cast<const std::byte*>(evaluator.values(sink_.offset));
            forEachRow(tiling_, target_.map, tile, [&](Index first, Index stride, int count, Index done) {
                loop_(window,
                      {values + done * size_, offsets + done * offsetSize_, origin + first, stride, count});
            });
        }
    }

    /// For many values and few elements, as in a histogram.
    void scatterIntoCopies(Index copies) const {
        const CombineLoops loops = combineLoops(*sink_.combiner, target_.type);
        const Index bytes = core::roundUp(sink_.elements * size_, Scratch::cacheLine);
        const Index tiles = tiling_.keptTiles();
        const Scratch memory(copies * bytes);
        // The loops count in int.
        const auto inPieces = [&](const auto& visit) {
            constexpr Index piece = 1 << 20;
            for (Index done = 0; done < sink_.elements; done += piece)
                visit(done * size_, static_cast<int>(std::min(piece, sink_.elements - done)));
        };
        parallelFor(copies, 1, [&](Index begin, Index end) {
            for (Index copy = begin; copy < end; ++copy) {
                std::byte* own = memory.data() + copy * bytes;
                inPieces([&](Index offset, int count) { loops.reset(own + offset, count); });
                scatterTiles({own, 0, sink_.elements}, tiles * copy / copies, tiles * (copy + 1) / copies);
            }
        });
        inPieces([&](Index offset, int count) {
            for (Index copy = 0; copy < copies; ++copy)
                loops.merge(static_cast<std::byte*>(sink_.first) + offset,
                            memory.data() + copy * bytes + offset, count);
        });
    }

    /// Each element has one writer, which takes the points in order.
    void scatterByOwners(Index owners) const {
        const Index share = core::ceilDiv(sink_.elements, owners);
        parallelFor(owners, 1, [&](Index begin, Index end) {
            void* data = static_cast<std::byte*>(sink_.first) + begin * share * size_;
            scatterTiles({data, begin * share, (end - begin) * share}, 0, tiling_.keptTiles());
        });
    }

    const core::Scatter& sink_;
    const core::Access& target_;
    Index size_;
    Index offsetSize_;
    Tiling tiling_;
    Plan plan_;
    ScatterLoop loop_;
};

}  // namespace

void run(const core::Kernel& kernel, const core::Scatter& sink) { Scatterer(kernel, sink).run(); }

}  // namespace kiln::cpu
