// The loops of reductions and scans. The order in which they combine is fixed by the tile's shape alone.
#include <utility>

#include "backend/cpu/engine/loops.hpp"
#include "core/op_dispatch.hpp"

#include "backend/cpu/engine/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/engine/combine_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::cpu::HWY_NAMESPACE {
namespace {

template <class C, class T>
struct Loops {
    using State = typename C::State;
    static constexpr bool tracksPosition = !std::is_same_v<State, T>;
    /// Enough independent chains to hide the latency of an add, on any instruction set.
    static constexpr int lanes = 128 / sizeof(T);
    static constexpr int stripPoints = 256;
    /// Integers combine in one cycle, and a block's product could overflow although no running product does.
    static constexpr bool scansInBlocks =
        std::is_floating_point_v<T> && !std::is_same_v<C, scalar::Product<T>>;

    static HWY_INLINE State element(const Rows& rows, int index) {
        const T value = static_cast<const T*>(rows.values)[index];
        if constexpr (tracksPosition) {
            return {value, rows.positions[index]};
        } else {
            return value;
        }
    }

    /// Adds `width` values at a time to the first `width` partial results while that many are left, and then
    /// folds those in half, down to one.
    template <int width>
    static HWY_INLINE T fold(T* HWY_RESTRICT partial, const T* HWY_RESTRICT values, int count) {
        for (; count >= width; count -= width, values += width) {
            for (int i = 0; i < width; ++i) partial[i] = C::combine(partial[i], values[i]);
        }
        if constexpr (width == 1) {
            return partial[0];
        } else {
            for (int i = 0; i < width / 2; ++i) partial[i] = C::combine(partial[i], partial[i + width / 2]);
            return fold<width / 2>(partial, values, count);
        }
    }

    static HWY_NOINLINE T reduceLongRow(const T* values, int count) {
        T partial[lanes];
        for (T& lane : partial) lane = C::identity();
        return fold<lanes>(partial, values, count);
    }

    /// Combines whole groups of `width` points, and moves `begin` past them.
    template <int width>
    static HWY_NOINLINE State locateInLongRow(Rows rows, int& begin, int end) {
        T values[width];
        std::uint32_t positions[width];
        std::fill_n(values, width, C::identity().value);
        std::fill_n(positions, width, C::identity().position);
        int done = begin;
        for (; done + width <= end; done += width) {
#pragma GCC unroll 1  // Unrolled first, it would not be vectorised.
            for (int i = 0; i < width; ++i) {
                const State next = C::combine({values[i], positions[i]}, element(rows, done + i));
                values[i] = next.value;
                positions[i] = next.position;
            }
        }
        begin = done;
        State state = C::identity();
        for (int i = 0; i < width; ++i) state = C::combine(state, {values[i], positions[i]});
        return state;
    }

    static HWY_INLINE State reduceRow(const Rows& rows, int begin, int end) {
        if constexpr (!tracksPosition && !scalar::isComplex<T>) {
            if (end - begin >= 16)
                return reduceLongRow(static_cast<const T*>(rows.values) + begin, end - begin);
        }
        State state = C::identity();
        if constexpr (tracksPosition && !scalar::isComplex<T>) {
            if (end - begin >= 64) state = locateInLongRow<32>(rows, begin, end);
        }
        for (int i = begin; i < end; ++i) state = C::combine(state, element(rows, i));
        return state;
    }

    static void reset(void* states, int count) {
        std::fill_n(static_cast<State*>(states), count, C::identity());
    }

    static HWY_NOINLINE void acrossEachRow(State* HWY_RESTRICT states, Rows rows) {
        for (int row = 0; row < rows.height; ++row) {
            states[row] = C::combine(states[row], reduceRow(rows, row * rows.width, (row + 1) * rows.width));
        }
    }

    /// Combines each `factor` neighbours, whichever row they are in.
    template <int factor>
    static void shrink(T* HWY_RESTRICT to, Rows& rows) {
        const auto* HWY_RESTRICT from = static_cast<const T*>(std::exchange(rows.values, to));
        rows.width /= factor;
        const Index count = rows.width * rows.height;
        for (Index i = 0; i < count; ++i) {
            T state = C::identity();
            for (int j = 0; j < factor; ++j) state = C::combine(state, from[i * factor + j]);
            to[i] = state;
        }
    }

    /// A short row cannot fill a vector, but many can be shrunk together.
    static void acrossShortRows(T* states, const Rows& all) {
        constexpr int pointsAtOnce = 256;
        HWY_ALIGN T rooms[2][pointsAtOnce / 2];
        const int rowsAtOnce = pointsAtOnce / all.width;
        for (int first = 0; first < all.height; first += rowsAtOnce) {
            Rows rows{static_cast<const T*>(all.values) + first * all.width, nullptr, all.width,
                      std::min(rowsAtOnce, all.height - first)};
            // Memory would be idle while the rooms shrink.
            prefetch(numberOf(rows.values) + 4 * sizeof rooms, sizeof rooms);
            int room = 0;
            for (; rows.width % 2 == 0; room ^= 1) shrink<2>(rooms[room], rows);
            for (; rows.width % 3 == 0; room ^= 1) shrink<3>(rooms[room], rows);
            rows.width == 1 ? merge(states + first, rows.values, rows.height)
                            : acrossEachRow(states + first, rows);
        }
    }

    static void across(void* states, const Rows& rows) {
        if constexpr (!tracksPosition && !scalar::isComplex<T>) {
            if (rows.width > 0 && rows.width <= 64 && rows.height > 1)
                return acrossShortRows(static_cast<T*>(states), rows);
        }
        acrossEachRow(static_cast<State*>(states), rows);
    }

    /// A narrow tile has hundreds of rows, and one chain through those of many tiles would drift.
    static void downNarrow(State* states, const Rows& rows) {
        State partial[lanes];
        const int block = lanes / rows.width * rows.width;
        const int count = rows.width * rows.height;
        reset(partial, block);
        for (int done = 0; done < count; done += block) {
            const int width = std::min(block, count - done);
            for (int i = 0; i < width; ++i) partial[i] = C::combine(partial[i], element(rows, done + i));
        }
        for (int row = rows.width; row < block; row += rows.width) merge(partial, partial + row, rows.width);
        merge(states, partial, rows.width);
    }

    static void down(void* data, const Rows& from) {
        auto* HWY_RESTRICT states = static_cast<State*>(data);
        const Rows rows = from;
        if (rows.width <= lanes && rows.height >= 16) return downNarrow(states, rows);
        for (int row = 0; row < rows.height; ++row) {
            for (int i = 0; i < rows.width; ++i)
                states[i] = C::combine(states[i], element(rows, row * rows.width + i));
        }
    }

    static void merge(void* data, const void* later, int count) {
        auto* HWY_RESTRICT states = static_cast<State*>(data);
        for (int i = 0; i < count; ++i)
            states[i] = C::combine(states[i], static_cast<const State*>(later)[i]);
    }

    static void finish(const void* data, int count, void* values, std::uint32_t* positions) {
        const auto* states = static_cast<const State*>(data);
        if constexpr (tracksPosition) {
            for (int i = 0; i < count; ++i) {
                static_cast<T*>(values)[i] = states[i].value;
                positions[i] = C::positionOf(states[i]);
            }
        } else {
            std::memcpy(values, states, count * sizeof(T));
        }
    }

    /// What a running result goes on from, at a point that may start a run.
    template <bool inRuns>
    static HWY_INLINE T carried(T running, const scalar::b8* starts, int index) {
        if constexpr (inRuns) return starts[index] == 1 ? C::identity() : running;
        return running;
    }

    /// Scans short blocks each by itself, so that their chains overlap, and then adds what precedes each. The
    /// sums of values that are not negative still never fall. Returns the new `running`.
    static HWY_INLINE T scanStrip(T before, T running, const T* HWY_RESTRICT values, T* HWY_RESTRICT out) {
        constexpr int block = 16;
        // Memory would be idle during the second loop.
        constexpr int bytesAhead = 4096;
        prefetch(numberOf(values) + bytesAhead, stripPoints * sizeof(T));
        prefetch(numberOf(out) + bytesAhead, stripPoints * sizeof(T));
        for (int first = 0; first < stripPoints; first += block) {
            T own = C::identity();
#pragma GCC unroll 16
            for (int i = 0; i < block; ++i) out[first + i] = own = C::combine(own, values[first + i]);
        }
        for (int first = 0; first < stripPoints; first += block) {
            const T earlier = std::exchange(running, C::combine(running, out[first + block - 1]));
#pragma GCC unroll 1  // Unrolled first, it would not be vectorised.
            for (int i = 0; i < block; ++i)
                out[first + i] = C::combine(before, C::combine(earlier, out[first + i]));
        }
        return running;
    }

    /// The row's own running result is kept apart from what came before, so that it keeps its small terms.
    template <bool inRuns>
    static void scanRows(T* states, Rows rows, const scalar::b8* starts, T* HWY_RESTRICT out) {
        const auto* HWY_RESTRICT values = static_cast<const T*>(rows.values);
        for (int row = 0, i = 0; row < rows.height; ++row) {
            T before = states[row];
            T running = C::identity();
            const int end = i + rows.width;
            if constexpr (!inRuns && scansInBlocks) {
                for (; i + stripPoints <= end; i += stripPoints)
                    running = scanStrip(before, running, values + i, out + i);
            }
            for (; i < end; ++i) {
                before = carried<inRuns>(before, starts, i);
                running = C::combine(carried<inRuns>(running, starts, i), values[i]);
                out[i] = C::combine(before, running);
            }
            states[row] = out[i - 1];
        }
    }

    /// Likewise each column's, until the whole tile is done.
    template <bool inRuns>
    static void scanColumns(T* HWY_RESTRICT states, Rows rows, const scalar::b8* HWY_RESTRICT starts,
                            T* HWY_RESTRICT out) {
        const auto* HWY_RESTRICT values = static_cast<const T*>(rows.values);
        const int width = rows.width;
        const int count = width * rows.height;
        for (int i = 0; i < width; ++i) out[i] = C::combine(C::identity(), values[i]);
        for (int i = width; i < count; ++i)
            out[i] = C::combine(carried<inRuns>(out[i - width], starts, i), values[i]);
        for (int row = 0; row < count; row += width) {
            for (int i = 0; i < width; ++i) {
                if constexpr (inRuns) states[i] = carried<inRuns>(states[i], starts, row + i);
                out[row + i] = C::combine(states[i], out[row + i]);
            }
        }
        std::copy_n(out + count - width, width, states);
    }

    template <auto plain, auto inRuns>
    static void scan(void* states, const Rows& rows, const scalar::b8* starts, void* out) {
        (starts != nullptr ? inRuns : plain)(static_cast<T*>(states), rows, starts, static_cast<T*>(out));
    }

    static void segments(void* out, const void* values, const int* bounds, int count) {
        const Rows rows{values, nullptr, 0, 0};
        for (int i = 0; i < count; ++i) static_cast<T*>(out)[i] = reduceRow(rows, bounds[i], bounds[i + 1]);
    }
};

}  // namespace

CombineLoops combineLoops(core::Combiner combiner, core::Type type) {
    return core::dispatch<CombineLoops>(combiner, type, []<class C, class T>(C, T) {
        using L = Loops<C, T>;
        CombineLoops loops{sizeof(typename C::State), L::reset, L::across, L::down, L::merge, L::finish};
        if constexpr (!L::tracksPosition) {
            loops.scanAcross = L::template scan<L::template scanRows<false>, L::template scanRows<true>>;
            loops.scanDown = L::template scan<L::template scanColumns<false>, L::template scanColumns<true>>;
            loops.segments = L::segments;
        }
        return loops;
    });
}

}  // namespace kiln::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::cpu {

HWY_EXPORT(combineLoops);

CombineLoops combineLoops(core::Combiner combiner, core::Type type) {
    return HWY_DYNAMIC_DISPATCH(combineLoops)(combiner, type);
}

}  // namespace kiln::cpu
#endif
