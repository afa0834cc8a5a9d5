// What reductions and scans accumulate with. `combine` is associative and commutative up to rounding.
// Its left side is always a running state: that is how min and max skip NaN with one comparison.
#pragma once

#include "core/scalar/functions.hpp"

namespace kiln::scalar {

template <class T>
struct Sum {
    using State = T;
    static KILN_INLINE State identity() { return convert<T>(0); }
    static KILN_INLINE State combine(State state, State next) { return add(state, next); }
};

template <class T>
struct Product {
    using State = T;
    static KILN_INLINE State identity() { return convert<T>(1); }
    static KILN_INLINE State combine(State state, State next) { return mul(state, next); }
};

template <class T, bool seeksLeast>
struct Extreme {
    using State = T;

    static KILN_INLINE State identity() {
        if constexpr (isComplex<T>) {
            return {seeksLeast ? highest<decltype(T::re)>() : 0, 0};
        } else {
            return seeksLeast ? highest<T>() : lowest<T>();
        }
    }

    static KILN_INLINE bool beats(T a, T b) { return seeksLeast ? less(a, b) : less(b, a); }

    static KILN_INLINE State combine(State state, State next) {
        if constexpr (isSame<T,
                             c64>) {  // Squares nearly always settle it, and cost far less than magnitudes.
            const f64 ofState = state.re * state.re + state.im * state.im;
            const f64 ofNext = next.re * next.re + next.im * next.im;
            if (isClearlyBelow(ofNext, ofState)) return seeksLeast ? next : state;
            if (isClearlyBelow(ofState, ofNext)) return seeksLeast ? state : next;
        }
        if constexpr (isComplex<T>) {  // Equal magnitudes are ordered by parts, so that order cannot matter.
            if (rankOf(next) == rankOf(state)) {
                const bool before = next.re != state.re ? next.re < state.re : next.im < state.im;
                return before == seeksLeast ? next : state;
            }
        }
        return beats(next, state) ? next : state;
    }

private:
    /// By more than rounding, underflow or overflow could account for.
    static KILN_INLINE bool isClearlyBelow(f64 square, f64 other) {
        return square * (1 + 0x1p-40) + 0x1p-900 < other && square < 0x1p900;
    }
};

template <class T>
using Min = Extreme<T, true>;
template <class T>
using Max = Extreme<T, false>;

template <class T>
struct Located {
    T value;
    u32 position;
};

/// On a tie the least value's last position wins, and the greatest's first.
template <class T, bool seeksLeast>
struct ArgExtreme {
    using State = Located<T>;
    using Values = Extreme<T, seeksLeast>;
    static constexpr u32 nowhere = seeksLeast ? 0U : ~0U;  // loses every tie

    static KILN_INLINE State identity() { return {Values::identity(), nowhere}; }

    static KILN_INLINE State combine(State state, State next) {
        const bool winsTie = seeksLeast ? next.position >= state.position : next.position < state.position;
        const bool ties = rankOf(next.value) == rankOf(state.value);
        // No branch, which real data would mispredict and which would keep a loop from vectorising.
        const bool wins = int{Values::beats(next.value, state.value)} | (int{ties} & int{winsTie});
        return {wins ? next.value : state.value, wins ? next.position : state.position};
    }

    /// 0 when every value was NaN.
    static KILN_INLINE u32 positionOf(State state) { return state.position == nowhere ? 0U : state.position; }
};

template <class T>
using ArgMin = ArgExtreme<T, true>;
template <class T>
using ArgMax = ArgExtreme<T, false>;

/// Combines only what follows the latest start of a run. It does not commute.
template <class Inner>
struct InRuns {
    struct State {
        typename Inner::State open;
        u32 starts;
    };

    static KILN_INLINE State identity() { return {Inner::identity(), 0}; }
    static KILN_INLINE State combine(State state, State next) {
        return {Inner::combine(next.starts != 0 ? Inner::identity() : state.open, next.open),
                state.starts | next.starts};
    }
};

}  // namespace kiln::scalar
