#include <cmath>
#include <optional>
#include <random>

#include "ops/lines.hpp"
#include "ops/reductions.hpp"

namespace kiln::test {
namespace {

constexpr std::array sweptTypes{u8, f32, s64};

testing::AssertionResult scansLikeTheModel(const Host& values, int axis, View view = View::dense) {
    const auto [in, a] = makeOperand(values, view);
    return matches(af::accum(a, axis), model::accumulate(in, axis)) << "\n  along " << axis;
}

KILN_SUITE(Accum, everyTarget());
KILN_SUITE_OVER(AccumType, everyTarget(), allTypes);
KILN_SUITE_OVER(AccumSweep, everyTarget(), sweptTypes);
KILN_SUITE_OVER(AccumView, everyTarget(), allViews);

TEST_P(Accum, IsInclusiveAndDefaultsToTheFirstAxis) {
    const af::array a = Host(s16, {2, 3}, {1, 2, 3, 4, 5, 6}).upload();
    EXPECT_TRUE(matches(af::accum(a), Host(s32, {2, 3}, {1, 3, 3, 7, 5, 11})));
    EXPECT_TRUE(matches(af::accum(a, 1), Host(s32, {2, 3}, {1, 2, 4, 6, 9, 12})));
    EXPECT_TRUE(matches(af::accum(a, 3), Host(s32, {2, 3}, {1, 2, 3, 4, 5, 6})));
}

TEST_P(AccumType, VectorsAndMatrices) {
    EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(subject(), {20001}, 1), 0));
    EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(subject(), {301, 37}, 2), 0));
    EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(subject(), {301, 37}, 3), 1));
}

TEST_P(AccumSweep, EveryLength) {
    for (const dim_t length : edgeSizes()) {
        EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(subject(), {length}, length, 1, 7), 0));
    }
}

TEST_P(Accum, EveryShape) {
    for (const af::dim4& dims : edgeMatrices()) {
        const Host in = Host::randomWhole(f32, dims, 1, 1, 7);
        EXPECT_TRUE(scansLikeTheModel(in, 0));
        EXPECT_TRUE(scansLikeTheModel(in, 1));
    }
}

TEST_P(Accum, EachLineStartsAfresh) {
    for (const dim_t length : edgeSizes(1, 65537)) {
        EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(f32, {length, 3}, length, 1, 7), 0));
        EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(f32, {3, length}, length, 1, 7), 1));
    }
}

// On a GPU: teams of each size, along memory and across it, and lines that several blocks share.
TEST_P(AccumSweep, FewLongLinesAndManyShortOnes) {
    for (const af::dim4& dims :
         {af::dim4(3, 70001), {5, 900}, {17, 3000}, {64, 4100}, {300, 700}, {4096, 9}}) {
        const Host in = Host::randomWhole(subject(), dims, 1, 1, 7);
        EXPECT_TRUE(scansLikeTheModel(in, 0));
        EXPECT_TRUE(scansLikeTheModel(in, 1));
    }
}

TEST_P(AccumView, EveryAxis) {
    EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(f32, {20001}, 1), 0, subject()));
    for (int axis = 0; axis < 4; ++axis) {
        EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(f32, {70, 37, 3, 2}, 1), axis, subject()));
    }
}

TEST_P(Accum, LongRowsKeepTheirSmallTerms) {
    constexpr dim_t columns = 4000000;
    const af::array totals = af::accum(af::constant(0.1F, 2, columns), 1);
    EXPECT_NEAR(totals(1, af::end).scalar<float>(), 0.1 * columns, 1e-4 * 0.1 * columns);
}

TEST_P(Accum, ManyLongLinesSideBySide) {
    for (const dim_t lines : {8191, 33001})
        EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(f32, {lines, 5000000 / lines}, 1, 1, 7), 1));
}

TEST_P(Accum, AHugeVector) {
    EXPECT_TRUE(scansLikeTheModel(Host::randomWhole(s32, {hugeLength}, 1, 1, 7), 0));
}

TEST_P(Accum, NanAndInfinityReachOnlyLaterElements) {
    Host in = Host::randomWhole(f32, {30000}, 1);
    in.set(9001, INFINITY);
    in.set(20003, NAN);
    EXPECT_TRUE(scansLikeTheModel(in, 0));
}

TEST_P(Accum, AgreesWithTheOracleOnFusedWork) {
    const Host in = Host::random(f64, {5003, 3}, 1);
    for (const int axis : {0, 1}) {
        EXPECT_TRUE(agreesWithOracle([&] { return af::accum(af::exp(af::flip(in.upload(), 0) / 8), axis); },
                                     {.relative = 1e-13}));
    }
}

TEST_P(Accum, EmptyInEmptyOut) { EXPECT_TRUE(af::accum(af::array()).isempty()); }

TEST_P(Accum, RefusesABadAxis) {
    EXPECT_TRUE(throws(AF_ERR_ARG, {"accum", "dim", "4"}, [] { af::accum(af::constant(1, 3), 4); }));
}

struct Operator {
    af::binaryOp op;
    Reduction reduction;
};

using test::nameOf;
const char* nameOf(const Operator& each) { return model::nameOf(each.reduction); }
std::ostream& operator<<(std::ostream& out, const Operator& each) { return out << nameOf(each); }

constexpr Operator plus{AF_BINARY_ADD, Reduction::sum};
constexpr Operator least{AF_BINARY_MIN, Reduction::min};
constexpr Operator greatest{AF_BINARY_MAX, Reduction::max};
constexpr std::array allOperators{plus, Operator{AF_BINARY_MUL, Reduction::product}, least, greatest};

Number identityOf(af::binaryOp op, af::dtype type) {
    if (op == AF_BINARY_MIN) return isFloating(type) ? INFINITY : highestOf(type);
    if (op == AF_BINARY_MAX) return isFloating(type) ? -INFINITY : lowestOf(type);
    return op == AF_BINARY_MUL ? 1 : 0;
}

Number combine(af::binaryOp op, Number state, Number next) {
    if (op == AF_BINARY_MIN) return next.real() < state.real() ? next : state;
    if (op == AF_BINARY_MAX) return next.real() > state.real() ? next : state;
    return op == AF_BINARY_MUL ? state * next : state + next;
}

Host runningResults(const Host& keys, const Host& in, int axis, af::binaryOp op, bool isInclusive) {
    Host out(model::accumulate(Host(in.type(), {1}), 0).type(), in.dims());
    for (const Line& line : linesOf(in.dims(), axis)) {
        Number state;
        for (std::size_t i = 0; i < line.size(); ++i) {
            if (i == 0 || keys[line[i]] != keys[line[i - 1]]) state = identityOf(op, out.type());
            const Number next = combine(op, state, in[line[i]]);
            out.set(line[i], isInclusive ? next : state);
            state = next;
        }
    }
    return out;
}

/// Runs of about `length` along `axis`. There are two keys, which differ only in their highest bit but one.
Host keysAlong(af::dtype type, const af::dim4& dims, int axis, dim_t length) {
    std::mt19937_64 engine(length);
    const long double high = std::ldexp(1.0L, static_cast<int>(8 * sizeOf(type) - 2));
    Host keys(type, dims);
    bool isHigh = false;
    for (const Line& line : linesOf(dims, axis)) {
        for (const dim_t i : line) {
            isHigh = isHigh != (engine() % length == 0);
            keys.set(i, isHigh ? high + 1 : 1);
        }
    }
    return keys;
}

/// Inclusive and exclusive; by key if there are keys.
testing::AssertionResult scansLikeALoop(const Operator& each, const std::optional<Operand>& keys,
                                        const Operand& in, int axis) {
    for (const bool isInclusive : {true, false}) {
        const af::array actual = keys ? af::scanByKey(keys->array, in.array, axis, each.op, isInclusive)
                                      : af::scan(in.array, axis, each.op, isInclusive);
        const Host runs = keys ? keys->host : Host(s32, in.host.dims());
        testing::AssertionResult result =
            matches(actual, runningResults(runs, in.host, axis, each.op, isInclusive));
        if (!result) {
            return result << "\n  in the " << (isInclusive ? "inclusive " : "exclusive ") << each << " along "
                          << axis << " of " << describe(in.host.type(), in.host.dims());
        }
    }
    return testing::AssertionSuccess();
}

Operand dense(const Host& values) { return makeOperand(values, View::dense); }

constexpr std::array widenedTypes{b8, s8, u16, u64, f16, c64};

KILN_SUITE(Scan, everyBackend());
KILN_SUITE_OVER(ScanOperator, everyTarget(), allOperators);
KILN_SUITE_OVER(ScanType, everyBackend(), widenedTypes);
KILN_SUITE_OVER(ScanView, everyBackend(), allViews);

TEST_P(Scan, DefaultsToInclusiveSumsAlongTheFirstAxis) {
    const af::array a = Host(f32, {3, 2}, {1, 2, 3, 4, 5, 6}).upload();
    EXPECT_TRUE(matches(af::scan(a), Host(f32, {3, 2}, {1, 3, 6, 4, 9, 15})));
    const af::array keys = Host(s32, {3, 2}, {7, 7, 8, 8, 7, 7}).upload();
    EXPECT_TRUE(matches(af::scanByKey(keys, a), Host(f32, {3, 2}, {1, 3, 3, 4, 5, 11})));
    EXPECT_TRUE(
        matches(af::scanByKey(keys, a, 0, AF_BINARY_ADD, false), Host(f32, {3, 2}, {0, 1, 0, 0, 0, 5})));
}

TEST_P(ScanOperator, EveryAxisWithAndWithoutKeys) {
    const af::dim4 dims(9, 7, 5, 3);
    const Operand in = dense(exactData(subject().reduction, f32, dims, 4));
    for (int axis = 0; axis < 4; ++axis) {
        EXPECT_TRUE(scansLikeALoop(subject(), {}, in, axis));
        EXPECT_TRUE(scansLikeALoop(subject(), dense(keysAlong(s32, dims, axis, 3)), in, axis));
    }
}

TEST_P(ScanOperator, RunsCrossManyTiles) {
    const af::dim4 dims(70001);
    const Operand in = dense(exactData(subject().reduction, f32, dims, 20000));
    EXPECT_TRUE(scansLikeALoop(subject(), dense(keysAlong(s32, dims, 0, 20000)), in, 0));
}

TEST_P(Scan, ShortAndLongRunsInLargeMatrices) {
    for (const auto& [dims, axis] : {std::pair{af::dim4(9001, 5), 0}, {{5, 9001}, 1}, {{301, 157}, 1}}) {
        const Operand in = dense(Host::randomWhole(f32, dims, 1));
        EXPECT_TRUE(scansLikeALoop(plus, {}, in, axis));
        for (const dim_t length : {2, 3000})
            EXPECT_TRUE(scansLikeALoop(plus, dense(keysAlong(s32, dims, axis, length)), in, axis));
    }
}

TEST_P(ScanType, HasTheTypeOfASum) {
    const Operand in = dense(Host::randomWhole(subject(), {333}, 1, 0, 100));
    EXPECT_TRUE(scansLikeALoop(plus, dense(keysAlong(s32, {333}, 0, 20)), in, 0));
    if (!isComplex(subject())) {
        EXPECT_TRUE(scansLikeALoop(least, {}, in, 0));
    }
}

TEST_P(ScanView, OfKeysAndValues) {
    const af::dim4 dims(37, 21, 2);
    const Operand in = makeOperand(Host::randomWhole(f32, dims, 1), subject());
    for (const int axis : {0, 1})
        EXPECT_TRUE(scansLikeALoop(plus, makeOperand(keysAlong(s32, dims, axis, 4), subject()), in, axis));
}

// The product of every second element would overflow.
TEST_P(Scan, ARunningProductThatStaysInRangeIsExact) {
    constexpr dim_t length = 1 << 24;
    const af::array isOdd = af::range(af::dim4(2, length), 1, s32) & 1;
    const af::array products = af::scan(2 - 1.5F * isOdd.as(f32), 1, AF_BINARY_MUL);
    EXPECT_EQ(af::count<unsigned>(products != 2 - isOdd), 0);
}

TEST_P(Scan, ComparesEveryBitOfTheKeys) {
    const Operand in = dense(Host::randomWhole(f32, {333}, 1));
    for (const af::dtype type : {u32, s64, u64})
        EXPECT_TRUE(scansLikeALoop(plus, dense(keysAlong(type, {333}, 0, 5)), in, 0)) << nameOf(type);
}

TEST_P(Scan, AnAxisOfOneLeavesEachElementAlone) {
    const Operand in = dense(Host::randomWhole(s16, {5, 3}, 1));
    EXPECT_TRUE(scansLikeALoop(greatest, {}, in, 2));
    EXPECT_TRUE(scansLikeALoop(greatest, dense(Host(s32, {5, 3})), in, 2));
}

TEST_P(Scan, NanStaysInItsRunAndExtremesSkipIt) {
    const Operand keys = dense(Host::column(s32, {0, 0, 0, 1, 1, 1, 2}));
    const Operand in = dense(Host::column(f32, {1, NAN, 2, NAN, INFINITY, 4, 5}));
    for (const Operator& each : {plus, least, greatest}) EXPECT_TRUE(scansLikeALoop(each, keys, in, 0));
}

TEST_P(Scan, ComplexExtremesGoByMagnitude) {
    const af::array a = Host::column(c32, {{0, 2}, 1, {-3, 0}}).upload();
    EXPECT_TRUE(matches(af::scan(a, 0, AF_BINARY_MAX), Host::column(c32, {{0, 2}, {0, 2}, -3})));
}

TEST_P(Scan, TakesPendingKeysAndValues) {
    const af::array position = af::range(af::dim4(7), 0, s32);
    EXPECT_TRUE(matches(af::scanByKey(position / 3, position * 2, 0, AF_BINARY_ADD, false),
                        Host::column(s32, {0, 0, 2, 0, 6, 14, 0})));
}

TEST_P(Scan, AnExclusiveScanByKeyIsOneKernel) {
    const af::array keys = keysAlong(s32, {70001}, 0, 9).upload();
    const af::array a = Host::randomWhole(f32, {70001}, 1).upload();
    const auto before = counters().launches;
    af::scanByKey(keys, a * a, 0, AF_BINARY_ADD, false);
    EXPECT_EQ(counters().launches - before, 1U);
}

TEST_P(Scan, EmptyInEmptyOut) {
    const af::array none(af::dim4(0, 3), u8);
    EXPECT_TRUE(matches(af::scan(none, 1, AF_BINARY_MIN, false), Host(u32, {0, 3})));
    EXPECT_TRUE(matches(af::scanByKey(none.as(s32), none), Host(u32, {0, 3})));
}

TEST_P(Scan, RefusesBadArguments) {
    const af::array a = af::constant(1, 6, 2);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"scan", "dim", "-1"}, [&] { af::scan(a, -1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"scanByKey", "dim", "4"}, [&] { af::scanByKey(a.as(s32), a, 4); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"key", "6x1", "6x2"}, [&] { af::scanByKey(af::constant(0, 6, s32), a); }));
    for (const af::dtype type : {b8, u16, f32, f64})
        EXPECT_TRUE(throws(AF_ERR_TYPE, {"key", nameOf(type)}, [&] { af::scanByKey(a.as(type), a); }));
}

}  // namespace
}  // namespace kiln::test
