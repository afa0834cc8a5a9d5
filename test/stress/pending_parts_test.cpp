// Seeded programs that read parts of pending arrays, and only afterwards the arrays themselves. A kernel may
// store what it computes on the way, and must not take a part for the whole.
#include <algorithm>
#include <random>

#include "stress/operands.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

/// Extents are tiny, so that they often coincide as a fusion needs them to.
class Program {
public:
    Program(unsigned seed, bool isEager) : engine_(seed), isEager_(isEager) {
        hold(Host::randomWhole(s64, {1 + below(4), 1 + below(4), 1 + below(3), 1 + below(2)}, seed).upload());
        for (int steps = 3 + below(8); steps > 0; --steps) {
            const array operand = below(2) == 0 ? held_.back() : anyHeld();
            hold(next(operand, below(4)));
        }
    }

    /// The newest first.
    Outcome download() const { return {held_.rbegin(), held_.rend()}; }

private:
    using Subscripts = std::array<af::index, 4>;

    static array part(const array& in, const Subscripts& at) { return in(at[0], at[1], at[2], at[3]); }

    /// Of the elements that both have, where extents of 1 stretch.
    static array sumOfCorners(const array& lhs, const array& rhs) {
        Subscripts common;
        for (int axis = 0; axis < 4; ++axis) {
            const dim_t extent = std::min(lhs.dims(axis), rhs.dims(axis));
            if (extent > 1) common[axis] = af::seq(static_cast<double>(extent));
        }
        return part(lhs, common) + part(rhs, common);
    }

    int below(dim_t bound) { return static_cast<int>(engine_() % bound); }
    array anyHeld() { return held_[below(std::ssize(held_))]; }

    void hold(const array& result) {
        if (isEager_) result.eval();
        held_.push_back(result);
    }

    array sliced(const array& in, int axis) {
        const int count = 1 + below(in.dims(axis));
        const int first = below(3) == 0 ? below(in.dims(axis) - count + 1) : 0;
        Subscripts at;
        at[axis] = af::seq(first, first + count - 1);
        return part(in, at);
    }

    array tiled(const array& in, int axis) {
        dim4 repeats(1, 1, 1, 1);
        repeats[axis] = 2 + below(3);
        return af::tile(in, repeats);
    }

    array located(const array& in, int axis) {
        array value;
        array position;
        af::max(value, position, in, axis);
        hold(value);
        return position.as(s64);
    }

    array stretchedBack(const array& in, int axis) {
        hold(af::sum(in, axis));
        return sumOfCorners(sliced(in, below(4)), held_.back());
    }

    array next(const array& in, int axis) {
        switch (below(9)) {
            case 0: return af::sum(in, axis);
            case 1: return located(in, axis);
            case 2: return sliced(in, axis);
            case 3: return tiled(in, axis);
            case 4: return below(2) == 0 ? af::reorder(in, 2, 0, 1) : af::flip(in, axis);
            case 5: return below(2) == 0 ? af::shift(in, 1, 1) : af::accum(in, axis);
            case 6: return stretchedBack(in, axis);
            default: return sumOfCorners(in, anyHeld());
        }
    }

    std::mt19937 engine_;
    bool isEager_;
    Results held_;
};

KILN_SUITE(PendingParts, everyBackend());

TEST_P(PendingParts, LeaveEveryArrayWhatItIsStepByStep) {
    const unsigned programs = onGpu() ? 20 : 2000;
    for (unsigned seed = 0; seed < programs; ++seed)
        ASSERT_TRUE(sameOutcome(Program(seed, false).download(), Program(seed, true).download())) << seed;
}

}  // namespace
}  // namespace kiln::test
