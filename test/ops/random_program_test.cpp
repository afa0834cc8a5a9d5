// Random programs must give the same results on every backend, however they are fused. The reference is the
// oracle, with every result copied to memory of its own, so that nothing composes.
//
// KILN_TEST_PROGRAMS sets how many programs each case runs, and --gtest_random_seed the first one's seed.
#include <kiln/kiln.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>
#include <set>
#include <sstream>

#include "ops/reductions.hpp"
#include "oracle/observer.hpp"

namespace kiln::test {
namespace {

using model::Region;

enum class Evaluation { fused, evalEachStep, copyEachStep };

struct Span {
    dim_t least;
    dim_t most;
};

/// The first array of a program has one axis of `length`, and others that hold `lines` elements together.
struct Family {
    int number;
    const char* name;
    Span length;
    Span lines;
    /// How many programs are run by default. Nearly each brings new kernels, which a GPU has to compile.
    int programs;
    int programsOnGpu;
};

constexpr std::array families{
    Family{0, "Small", {1, 9}, {1, 60}, 300, 4},
    Family{1, "SeveralTiles", {50, 200}, {50, 200}, 8, 3},
    Family{2, "ManyShortLines", {2, 8}, {4096, 5000}, 10, 8},
    Family{3, "FewLongLines", {257, 9000}, {1, 6}, 8, 3},
};

const char* nameOf(const Family& family) { return family.name; }

/// Makes and runs a program of whole numbers of one type, so that every result is exact. The seed and the
/// family alone decide the steps.
class RandomProgram {
public:
    RandomProgram(std::uint64_t seed, const Family& family, Evaluation evaluation)
        : engine_(seed * families.size() + family.number), family_(family), evaluation_(evaluation) {}

    /// The values that are left at the end. They are evaluated together, or one by one in any order.
    std::vector<Host> run() {
        live_.push_back(source(firstDims()));
        for (dim_t steps = staysPending_ ? within({2, 6}) : within({6, 14}); steps > 0; --steps) step();
        std::rotate(live_.begin(), live_.begin() + below(std::ssize(live_)), live_.end());
        std::vector<af::array> arrays;
        const bool together = oneIn(2);
        listing_ << (together ? "read together" : "read in turn");
        for (Value& value : live_) {
            listing_ << ' ' << value.name;
            arrays.push_back(std::move(value.array));
        }
        if (together) evaluateTogether(arrays);
        for (const af::array& each : arrays) evaluateAsExplained(each);
        return {arrays.begin(), arrays.end()};
    }

    std::string listing() const { return listing_.str(); }

private:
    struct Value {
        std::string name;
        af::array array;
        /// No element's magnitude exceeds it.
        double bound;

        af::dim4 dims() const { return array.dims(); }
    };

    static void evaluateAsExplained(const af::array& array) {
        const std::string plan = explain(array);
        const unsigned long long before = counters().launches;
        array.eval();
        // Each kernel has two lines, and one more sums them up.
        EXPECT_EQ(std::ranges::count(plan, '\n'), 2 * (counters().launches - before) + 1) << plan;
    }

    static constexpr std::size_t mostLive = 4;
    /// Sources are small, so that minima and maxima often tie.
    static constexpr int sourceBound = 20;
    /// Whole numbers up to this are exact in f32.
    static constexpr double exactBound = 1 << 24;

    // Choices.

    dim_t below(dim_t limit) { return static_cast<dim_t>(engine_() % limit); }
    dim_t within(Span span) { return span.least + below(span.most - span.least + 1); }
    bool oneIn(dim_t count) { return below(count) == 0; }
    template <class Choice>
    Choice oneOf(std::initializer_list<Choice> choices) {
        return choices.begin()[below(std::ssize(choices))];
    }

    int anyAxis() { return static_cast<int>(below(5) % 4); }

    /// Mostly one that is longer than 1, and often one of the family's length.
    int axisOf(const Value& in) {
        const af::dim4 dims = in.dims();
        const bool wantsLength = !oneIn(4);
        int axis = anyAxis();
        for (int tries = 0; tries < 8; ++tries, axis = anyAxis()) {
            if (dims[axis] > 1 && (!wantsLength || dims[axis] <= family_.length.most)) break;
        }
        return axis;
    }

    dim_t roomToGrow(const Value& in) const {
        return std::max<dim_t>(2 * family_.length.most * family_.lines.most / in.dims().elements(), 1);
    }

    af::dim4 firstDims() {
        const dim_t lines = within(family_.lines);
        const dim_t factor = oneIn(2) ? 1 : 1 + below(std::min<dim_t>(lines, 70));
        af::dim4 dims(within(family_.length), (lines + factor - 1) / factor, factor, 1);
        std::swap(dims[0], dims[static_cast<int>(below(3))]);
        if (oneIn(5)) std::swap(dims[2], dims[3]);
        return dims;
    }

    Region regionOf(const af::dim4& dims) {
        Region region;
        for (int axis = 0; axis < 4; ++axis) {
            const dim_t step = oneIn(5) ? 1 + below(3) : 1;
            const dim_t first = oneIn(2) ? below(std::min<dim_t>(dims[axis], 4)) : 0;
            const dim_t fitting = (dims[axis] - 1 - first) / step + 1;
            const dim_t count = oneIn(6) ? 1 + below(fitting) : fitting;
            region[axis] = oneIn(5) ? model::Pick{first + (count - 1) * step, count, -step}
                                    : model::Pick{first, count, step};
        }
        return region;
    }

    // The listing.

    static std::string print(const Region& region) {
        std::ostringstream text;
        for (const model::Pick& pick : region)
            text << '[' << pick.count << " from " << pick.first << " by " << pick.step << ']';
        return text.str();
    }

    template <class... Parts>
    void note(const Parts&... parts) {
        ((listing_ << parts << ' '), ...) << '\n';
    }

    void settle(af::array& array) const {
        if (evaluation_ == Evaluation::evalEachStep) array.eval();
        if (evaluation_ == Evaluation::copyEachStep) array = array.copy();
    }

    /// Every result passes through here, and gets the program's type.
    template <class... Parts>
    Value define(af::array array, double bound, const Parts&... parts) {
        const std::string name = "v" + std::to_string(names_++);
        note(name, "=", parts..., " //", describe(type_, array.dims()));
        settle(array);
        if (array.type() != type_) settle(array = array.as(type_));
        return {name, std::move(array), bound};
    }

    /// Integers may wrap, but floating-point numbers must not round.
    Value keptBelow(const Value& in, double bound) {
        if (!isFloating(type_) || in.bound <= bound) return in;
        return define(in.array % 13, 13, in.name, "% 13");
    }

    // Operands.

    Value source(const af::dim4& dims) {
        const int axis = anyAxis();
        const std::uint64_t seed = engine_();
        switch (below(10)) {
            case 0: return define(af::range(dims, axis, type_), dims[axis], "range", axis);
            case 1: return define(af::iota(dims, {1}, type_), dims.elements(), "iota");
            case 2: return define(af::constant(3, dims, type_), 3, "constant 3");
            case 3: {
                af::randomEngine draws(oneOf({AF_RANDOM_ENGINE_PHILOX, AF_RANDOM_ENGINE_THREEFRY}), seed);
                return define(af::randu(dims, s8, draws), 128, "randu of s8 by", draws.getType());
            }
            default: {
                const View view = allViews[below(allViews.size())];
                const int least = lowestOf(type_) < 0 ? -sourceBound : 0;
                const Host values = Host::randomWhole(type_, dims, seed, least, sourceBound);
                return define(makeOperand(values, view).array, sourceBound, test::nameOf(view));
            }
        }
    }

    /// A live value of that shape if there is one, so that the graph gets diamonds.
    Value partner(af::dim4 dims, bool mayStretch = false) {
        const auto fits = [&](const Value& other) {
            for (int axis = 0; axis < 4; ++axis) {
                if (other.dims()[axis] != dims[axis] && !(mayStretch && other.dims()[axis] == 1))
                    return false;
            }
            return true;
        };
        const auto found = std::ranges::find_if(live_, fits);
        if (found != live_.end() && !oneIn(4)) return *found;
        if (mayStretch && oneIn(2)) dims[anyAxis()] = 1;
        return source(dims);
    }

    /// A column of whole numbers, many of them out of range on either side.
    Value indices(dim_t count) {
        const Value values = keptBelow(partner(count), sourceBound);
        const int factor = static_cast<int>(1 + below(9));
        return define(values.array * factor, values.bound * factor, values.name, "*", factor);
    }

    static af::array::array_proxy part(af::array& array, const Region& r) {
        return array(r[0].seq(), r[1].seq(), r[2].seq(), r[3].seq());
    }

    static af::array::array_proxy slices(af::array& array, int axis, const af::array& positions) {
        std::array<af::index, 4> at;
        at[axis] = positions;
        return array(at[0], at[1], at[2], at[3]);
    }

    // Steps that make a value.

    Value sliced(Value in, const Region& region) {
        return define(part(in.array, region), in.bound, in.name, print(region));
    }

    Value reshaped(const Value& in) {
        af::dim4 dims = in.dims();
        for (dim_t moves = 1 + below(3); moves > 0; --moves) {
            dim_t& from = dims[anyAxis()];
            dim_t factor = 1 + below(from);
            while (from % factor != 0) ++factor;
            from /= factor;
            dims[anyAxis()] *= factor;
        }
        return define(af::moddims(in.array, dims), in.bound, "moddims", in.name);
    }

    Value moved(const Value& in) {
        const auto& [name, array, bound] = in;
        const int axis = anyAxis();
        switch (below(9)) {
            case 0: return define(array.T(), bound, "transpose", name);
            case 1: return define(af::flip(array, axis), bound, "flip", name, axis);
            case 2: {
                std::array<unsigned, 4> to{0, 1, 2, 3};
                for (dim_t turns = below(24); turns > 0; --turns) std::ranges::next_permutation(to);
                return define(af::reorder(array, to[0], to[1], to[2], to[3]), bound, "reorder", name,
                              testing::PrintToString(to));
            }
            case 3: {
                std::array<int, 4> by{};
                for (int i = 0; i < 2; ++i) by[anyAxis()] = static_cast<int>(within({-10, 10}));
                return define(af::shift(array, by[0], by[1], by[2], by[3]), bound, "shift", name,
                              testing::PrintToString(by));
            }
            case 4: {
                af::dim4 repeats(1, 1, 1, 1);
                repeats[axis] = std::min(within({2, 3}), roomToGrow(in));
                return define(af::tile(array, repeats), bound, "tile", name);
            }
            case 5: {
                af::dim4 border(0, 0, 0, 0);
                border[axisOf(in)] = roomToGrow(in) < 2 ? 0 : within({1, 2});
                const af::borderType type = oneOf({AF_PAD_ZERO, AF_PAD_SYM, AF_PAD_CLAMP_TO_EDGE});
                return define(af::pad(array, border, border, type), bound, "pad", name, border, type);
            }
            case 6: return reshaped(in);
            default: return sliced(in, regionOf(in.dims()));
        }
    }

    /// One for each rule at the edges. The median of a column is a library call, which the oracle lacks.
    Value filtered(const Value& in) {
        const auto& [name, array, bound] = in;
        if (in.dims().ndims() > 1 && oneIn(2)) {
            const af::borderType border = oneOf({AF_PAD_ZERO, AF_PAD_SYM});
            return define(af::medfilt(array, 3, 3, border), bound, "medfilt", name, border);
        }
        const dim_t rows = within({1, 3});
        const dim_t columns = within({1, 3});
        return define(af::maxfilt(array, rows, columns), bound, "maxfilt", name, rows, columns);
    }

    Value masked(const Value& in) {
        const Value other = partner(in.dims());
        const af::array kept = in.array(other.array != 1);
        return kept.isempty() ? in : define(kept, in.bound, in.name, "where", other.name, "!= 1");
    }

    Value gathered(Value in) {
        const int axis = axisOf(in);
        const Value at = indices(std::max<dim_t>(in.dims()[axis] + within({-2, 2}), 1));
        return define(slices(in.array, axis, at.array), in.bound, in.name, "at", at.name, "along", axis);
    }

    /// Stretches either operand.
    Value combined(const Value& first, const Value& second) {
        const dim_t choice = below(6);
        const double limit = choice == 0 ? std::sqrt(exactBound) : exactBound / 2;
        const auto [x, a, aBound] = keptBelow(first, limit);
        const auto [y, b, bBound] = keptBelow(second, limit);
        switch (choice) {
            case 0: return define(a * b, aBound * bBound, x, "*", y);
            case 1: return define(af::max(a, b), std::max(aBound, bBound), "max", x, y);
            case 2: return define(af::select(a - b > 2, a, b), std::max(aBound, bBound), "select", x, y);
            case 3: return define(a + b, aBound + bBound, x, "+", y);
            default: return define(a - b, aBound + bBound, x, "-", y);
        }
    }

    Value computed(const Value& in) {
        if (oneIn(6)) return define(in.array.as(s8), 128, in.name, "as s8");
        return combined(in, partner(in.dims(), true));
    }

    Value reduced(const Value& in, int axis) {
        const auto length = static_cast<double>(in.dims()[axis]);
        if (oneIn(4)) {
            af::array extreme;
            af::array position;
            const bool isMin = oneIn(2);
            isMin ? af::min(extreme, position, in.array, axis) : af::max(extreme, position, in.array, axis);
            const char* which = isMin ? "min" : "max";
            Value where = define(std::move(position), length, "position of", which, in.name, axis);
            if (oneIn(2)) return where;
            return combined(where, define(std::move(extreme), in.bound, "its", which));
        }
        using enum Reduction;
        const Reduction reduction = oneOf({sum, sum, sum, min, max, max, count, anyTrue});
        const Value terms = reduction == sum ? keptBelow(in, exactBound / length) : in;
        return define(reduce(reduction, terms.array, axis), std::max(terms.bound, 1.0) * length,
                      model::nameOf(reduction), terms.name, axis);
    }

    /// A reduction that an expression reads, with no handle left on it.
    Value folded(const Value& in) { return computed(reduced(in, axisOf(in))); }

    /// Every pair of two sets, reduced once or twice, as in a search for the nearest centre.
    Value searched(const Value& in) {
        af::dim4 dims = in.dims();
        int across = anyAxis();
        for (int tries = 0; tries < 4 && dims[across] > 1; ++tries) across = (across + 1) % 4;
        if (dims[across] > 1) return folded(in);
        const int along = axisOf(in);
        af::dim4 centres(1, 1, 1, 1);
        if (!oneIn(3)) centres[along] = dims[along];
        centres[across] = std::min(within({2, 40}), 2 * roomToGrow(in));
        Value pairs = combined(in, source(centres));
        if (centres[along] > 1) pairs = reduced(pairs, along);
        pairs = reduced(pairs, across);
        return oneIn(2) ? pairs : computed(pairs);
    }

    /// Reductions stretched back along their own axis, one after another as in a softmax.
    Value normalised(Value in) {
        const int axis = axisOf(in);
        for (dim_t passes = within({1, 3}); passes > 0; --passes) in = combined(in, reduced(in, axis));
        return oneIn(4) ? reduced(in, axis) : in;
    }

    Value scanned(const Value& in) {
        const int axis = axisOf(in);
        const auto length = static_cast<double>(in.dims()[axis]);
        const auto [name, terms, bound] = keptBelow(in, exactBound / length);
        // An exclusive minimum or maximum starts at an infinity, which later steps would turn into NaN.
        const af::binaryOp op = oneOf({AF_BINARY_ADD, AF_BINARY_ADD, AF_BINARY_MIN, AF_BINARY_MAX});
        const bool inclusive = op != AF_BINARY_ADD || oneIn(2);
        if (oneIn(2))
            return define(af::scan(terms, axis, op, inclusive), bound * length, "scan", name, axis, op,
                          inclusive);
        const Value keys = partner(in.dims());
        return define(af::scanByKey((keys.array > 15).as(s32), terms, axis, op, inclusive), bound * length,
                      "scanByKey", keys.name, "> 15", name, axis, op, inclusive);
    }

    Value scattered(const Value& in) {
        const int axis = axisOf(in);
        const auto length = static_cast<double>(in.dims()[axis]);
        const Value at = indices(in.dims()[axis]);
        const Value target = keptBelow(in, exactBound / 2);
        const Value terms = keptBelow(partner(in.dims()), exactBound / 2 / length);
        const af::binaryOp op = oneOf({AF_BINARY_ADD, AF_BINARY_MIN, AF_BINARY_MAX});
        return define(kiln::scatter(target.array, at.array, terms.array, op, axis),
                      target.bound + length * terms.bound, "scatter", target.name, at.name, terms.name, op,
                      axis);
    }

    Value joined(const Value& in) {
        if (roomToGrow(in) < 2) return in;
        const int axis = anyAxis();
        const Value other = partner(in.dims());
        return define(af::join(axis, in.array, other.array), std::max(in.bound, other.bound), "join", axis,
                      in.name, other.name);
    }

    // Assignments. The right side often reads the target.

    void assignBySequences(Value& target) {
        const Region region = regionOf(target.dims());
        Region corner;
        for (int axis = 0; axis < 4; ++axis) corner[axis].count = region[axis].count;
        Value value = oneIn(2) ? sliced(target, corner) : partner(model::dimsOf(region));
        if (oneIn(2)) value = combined(value, partner(value.dims(), true));
        if (oneIn(4)) value = combined(value, reduced(value, axisOf(value)));
        note(target.name, print(region), "=", value.name);
        part(target.array, region) = value.array;
        target.bound = std::max(target.bound, value.bound);
    }

    /// No position comes twice, since either value could then win on a GPU.
    void assignByIndices(Value& target) {
        const int axis = axisOf(target);
        af::dim4 dims = target.dims();
        const int length = static_cast<int>(dims[axis]);
        const int first = static_cast<int>(below(length));
        if (oneIn(2)) dims[axis] = 1 + below(length);
        const Value value = partner(dims);
        note(target.name, "from", first, "round the end of axis", axis, "=", value.name);
        slices(target.array, axis, (af::range(af::dim4(dims[axis]), 0, s32) + first) % length) = value.array;
        target.bound = std::max(target.bound, value.bound);
    }

    void assignByMask(Value& target) {
        const Value other = partner(target.dims());
        const af::array mask = other.array > 2;
        if (oneIn(2)) {
            note(target.name, "where", other.name, "> 2 = 7");
            target.array(mask) = 7;
        } else {
            note(target.name, "where", other.name, "> 2 =", other.name, "there");
            target.array(mask) = other.array(mask);
        }
        target.bound = std::max({target.bound, other.bound, 7.0});
    }

    /// Reductions and slices would otherwise soon leave only tiny arrays.
    Value regrown(const Value& in) {
        const Value small = define(af::flat(in.array), in.bound, "flat", in.name);
        const dim_t wanted = firstDims().elements();
        return combined(small, source({1, wanted / in.dims().elements()}));
    }

    Value derived(const Value& in) {
        const dim_t choice = below(staysPending_ ? 24 : 32);
        if (choice < 4) return moved(in);
        if (choice < 5) return filtered(in);
        if (choice < 8) return computed(in);
        if (choice < 9) return reduced(in, axisOf(in));
        if (choice < 13) return folded(in);
        if (choice < 17) return searched(in);
        if (choice < 22) return normalised(in);
        if (choice < 24) return gathered(in);
        if (choice < 26) return masked(in);
        if (choice < 30) return scanned(in);
        return choice < 31 ? scattered(in) : joined(in);
    }

    void assignTo(Value& target) {
        switch (below(4)) {
            case 0: assignByIndices(target); break;
            case 1: assignByMask(target); break;
            default: assignBySequences(target);
        }
        settle(target.array);
    }

    void step() {
        // Mostly the newest value, so that chains grow long.
        Value& in = oneIn(3) ? live_[below(std::ssize(live_))] : live_.back();
        if (oneIn(30)) {
            note("eval", in.name);
            in.array.eval();
        } else if (!staysPending_ && oneIn(5)) {
            assignTo(in);
        } else {
            const bool hasShrunk = in.dims().elements() < family_.length.least * family_.lines.least / 8;
            live_.push_back(hasShrunk && oneIn(2) ? regrown(in) : derived(in));
        }
        if (live_.size() > mostLive || (live_.size() > 1 && !oneIn(3))) {
            const auto dropped = live_.begin() + below(std::ssize(live_) - 1);
            note("drop", dropped->name);
            live_.erase(dropped);
        }
    }

    std::mt19937_64 engine_;
    const Family& family_;
    Evaluation evaluation_;
    af::dtype type_ = oneOf({s32, s32, f32, f32, u8, s16, s64, f64});
    /// Half of the programs are short, and have no step that runs at the call, so that they fuse deeply.
    bool staysPending_ = oneIn(2);
    std::vector<Value> live_;
    std::ostringstream listing_;
    int names_ = 0;
};

/// Runs the program of this seed on the active backend, fused and step by step.
testing::AssertionResult agreesWithReference(std::uint64_t seed, const Family& family) {
    std::vector<Host> expected;
    for (const auto& [evaluation, how] : {std::pair(Evaluation::copyEachStep, "as the reference"),
                                          std::pair(Evaluation::evalEachStep, "with eval after each step"),
                                          std::pair(Evaluation::fused, "fused")}) {
        const bool isReference = evaluation == Evaluation::copyEachStep;
        const BackendScope scope(isReference ? oracle : af::getActiveBackend());
        RandomProgram program(seed, family, evaluation);
        const auto failure = [&, how = how](const std::string& what) {
            return testing::AssertionFailure()
                   << "--gtest_random_seed=" << seed << ", run " << how << ": " << what << "\n"
                   << program.listing();
        };
        try {
            const std::vector<Host> results = program.run();
            if (isReference) expected = results;
            for (std::size_t i = 0; i < expected.size(); ++i) {
                const testing::AssertionResult result = matches(results.at(i), expected[i]);
                if (!result) return failure("result " + std::to_string(i) + ": " + result.message());
            }
        } catch (const std::exception& error) {
            return failure(error.what());
        }
    }
    return testing::AssertionSuccess();
}

/// The oracle shares no code with the backends' kernels, so a failure on it is a fault in fusion.
std::vector<Target> everyTargetAndTheOracle() {
    std::vector<Target> targets = everyTarget();
    targets.push_back({"oracle", oracle});
    return targets;
}

KILN_SUITE_OVER(RandomPrograms, everyTargetAndTheOracle(), families);

TEST_P(RandomPrograms, GiveTheSameResultsHoweverTheyRun) {
    const char* setting = std::getenv("KILN_TEST_PROGRAMS");
    const int byDefault = onGpu() ? subject().programsOnGpu : subject().programs;
    const int count = setting != nullptr ? std::stoi(setting) : byDefault;
    const std::uint64_t first = GTEST_FLAG_GET(random_seed);
    for (std::uint64_t seed = first; seed < first + count; ++seed)
        ASSERT_TRUE(agreesWithReference(seed, subject()));
}

TEST(RandomProgramsOnAGpu, HoldFoldsAndRowKernels) {
    std::set<std::string> seen;
    const auto runAll = [] {
        for (const Family& family : families) {
            for (int seed = 0; seed < family.programsOnGpu; ++seed)
                RandomProgram(seed, family, Evaluation::fused).run();
        }
    };
    observeKernels(runAll, [&](const core::Kernel& kernel) {
        const bool hasRows = std::holds_alternative<core::StoreRows>(kernel.sink);
        if (hasRows) seen.insert(kernel.combinesInnerAxes() ? "rows" : "strided rows");
        if (kernel.loops.size() > 0) seen.insert("fold");
        if (kernel.loops.size() > 1) seen.insert("several folds");
        if (std::ranges::count(kernel.program, core::Action::foldPosition, &core::Instruction::action) > 0)
            seen.insert(hasRows ? "position in a row" : "position in a fold");
    });
    EXPECT_EQ(seen, (std::set<std::string>{"rows", "strided rows", "fold", "several folds",
                                           "position in a row", "position in a fold"}));
}

}  // namespace
}  // namespace kiln::test
