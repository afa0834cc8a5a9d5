// When work runs, how it is cut into kernels, and what they store.
#include <cmath>

#include "core/meter.hpp"

namespace kiln::test {
namespace {

using af::seq;
using model::Reduction;

constexpr dim_t length = 1 << 18;
constexpr std::size_t arrayBytes = length * sizeof(float);
/// The six arrays that pending work may retain, the one that passes that limit, the newest, and the result.
constexpr std::size_t loopBytes = (6 + 3) * arrayBytes;

Host wholeNumbers(std::uint64_t seed, const af::dim4& dims = {length}) {
    return Host::randomWhole(f32, dims, seed, -3, 3);
}

KILN_SUITE(Laziness, everyBackend());
KILN_SUITE(Loops, everyBackend());

TEST_P(Laziness, NothingRunsUntilAValueIsNeeded) {
    const af::array x = wholeNumbers(1, {512, 512}).upload();
    const Meter meter;
    const af::array moved = af::flip(af::shift(x, 5).T(), 1)(seq(0, 99, 3), af::span);
    const af::array total = af::sum(af::sin(moved) * af::tile(x.row(0), 34) + af::range({1, 512}, 1), 1);
    EXPECT_EQ(total.dims(), af::dim4(34));
    EXPECT_EQ(meter.launches(), 0);
    EXPECT_EQ(meter.peakBytes(), 0);
    total.eval();
    EXPECT_EQ(meter.launches(), 1);
    EXPECT_EQ(meter.bytesStored(), total.bytes());
}

TEST_P(Laziness, AShiftFusesWithWhatItReads) {
    const Host square = wholeNumbers(1, {300, 300});
    const Host row = wholeNumbers(2, {1, 300});
    const af::array x = square.upload();
    const af::array y = row.upload();
    const Meter meter;
    const af::array shifted = af::shift(af::flip(x, 1).T() + y, 7, -2);
    shifted.eval();
    EXPECT_EQ(meter.launches(), 1);
    EXPECT_EQ(meter.bytesStored(), shifted.bytes());

    const Host sum = Host::generate(f32, {300, 300}, [&](dim_t at) {
        const dim_t i = at % 300;
        const dim_t j = at / 300;
        return Number(square[j + (299 - i) * 300].real() + row[j].real());
    });
    EXPECT_TRUE(matches(shifted, model::shift(sum, {7, -2, 0, 0})));
}

TEST_P(Laziness, ASliceOfAHugeBroadcastComputesOnlyItself) {
    constexpr int side = 1 << 20;
    const af::array column = af::range(af::dim4(side), 0, s64).copy();
    const af::array products = column * column.T();
    const af::array corner = products(seq(2, 3), side - 1);
    const Meter meter;
    EXPECT_TRUE(matches(corner, Host::column(s64, {2.0L * (side - 1), 3.0L * (side - 1)})));
    EXPECT_EQ(meter.bytesStored(), corner.bytes());
}

TEST_P(Laziness, ADistanceIsOneKernelThatStoresOnlyItsResult) {
    const Host first = wholeNumbers(1);
    const Host second = wholeNumbers(2);
    const af::array x = first.upload();
    const af::array y = second.upload();
    const Meter meter;
    const af::array distance = af::sum((x - y) * (x - y));
    distance.eval();
    EXPECT_EQ(meter.launches(), 1);
    EXPECT_EQ(meter.bytesStored(), sizeof(float));
    EXPECT_LT(meter.peakBytes(), arrayBytes / 16);
    EXPECT_EQ(meter.usedBuffers(), 1);

    const Host squares = model::map(f32, first, second, [](Number a, Number b) { return (a - b) * (a - b); });
    EXPECT_TRUE(matches(distance, model::reduceAll(Reduction::sum, squares)));
    EXPECT_EQ(meter.launches(), 1);
}

TEST_P(Laziness, AFivePointStencilOnSlicesIsOneKernel) {
    const Host grid = wholeNumbers(1, {515, 515});
    const af::array u = grid.upload();
    const seq low(0, 512), mid(1, 513), high(2, 514);
    const Meter meter;
    const af::array laplacian = u(low, mid) + u(high, mid) + u(mid, low) + u(mid, high) - 4 * u(mid, mid);
    laplacian.eval();
    EXPECT_EQ(meter.launches(), 1);
    EXPECT_EQ(meter.bytesStored(), laplacian.bytes());
    EXPECT_TRUE(matches(laplacian, Host::generate(f32, {513, 513}, [&](dim_t at) {
                            const dim_t i = at % 513 + 1;
                            const dim_t j = at / 513 + 1;
                            return grid(i - 1, j) + grid(i + 1, j) + grid(i, j - 1) + grid(i, j + 1) -
                                   4.0L * grid(i, j);
                        })));
}

TEST_P(Laziness, AMonteCarloCountNeverWritesItsRandomNumbers) {
    af::setSeed(1);
    const Meter meter;
    const af::array x = af::randu(length);
    const af::array y = af::randu(length);
    const auto inside = af::count<double>(x * x + y * y < 1);
    EXPECT_EQ(meter.launches(), 1);
    EXPECT_EQ(meter.bytesStored(), sizeof(unsigned));
    EXPECT_NEAR(inside / length, std::atan(1.0), 4 * 0.41 / std::sqrt(length));
}

TEST_P(Laziness, EverySinkFusesItsInputs) {
    const af::array x = wholeNumbers(1).upload();
    af::array target = wholeNumbers(2).upload();
    const auto bytesStoredBy = [](const std::function<void()>& work) {
        const Meter meter;
        work();
        EXPECT_EQ(meter.launches(), 1);
        return meter.bytesStored();
    };
    EXPECT_EQ(bytesStoredBy([&] { (af::exp(x) * x + 1).eval(); }), arrayBytes);
    EXPECT_EQ(bytesStoredBy([&] { af::accum(x * x + 1); }), arrayBytes);
    EXPECT_EQ(bytesStoredBy([&] { af::max<float>(x * x + 1); }), sizeof(float));
    EXPECT_EQ(bytesStoredBy([&] { af::sum<float>(af::randu(length) * x); }), sizeof(float));
    EXPECT_EQ(bytesStoredBy([&] { target(af::span) = x * x + 1; }), arrayBytes);
}

TEST_P(Laziness, ResultsEvaluatedTogetherShareAKernel) {
    const af::array x = wholeNumbers(1).upload();
    af::array sine = af::sin(x * 2);
    af::array isPositive = x * 2 > 0;
    const Meter meter;
    af::eval(sine, isPositive);
    EXPECT_EQ(meter.launches(), 1);
    EXPECT_EQ(meter.bytesStored(), sine.bytes() + isPositive.bytes());
}

TEST_P(Laziness, ChangingAScalarOrALengthCompilesNothing) {
    const Host in = wholeNumbers(1);
    const af::array x = in.upload();
    const auto run = [&](double scale, double offset, double count) {
        EXPECT_EQ((scale * x(seq(count)) + offset).scalar<float>(), scale * in[0].real() + offset);
    };
    run(2, 3, length);
    const Meter meter;
    for (const double scale : {0.0, 1.0, -1.0, 2.0, 0.5, 1024.0}) {
        run(scale, 7, length);
        run(scale, scale, length - 4096);
    }
    EXPECT_EQ(meter.launches(), 12);
    EXPECT_EQ(meter.compilations(), 0);
}

TEST_P(Laziness, AResultIsKeptAndDropsItsOperands) {
    const Meter meter;
    const af::array result = wholeNumbers(1).upload() * wholeNumbers(2).upload();
    af::array same = result;
    EXPECT_EQ(meter.usedBuffers(), 2);
    result.eval();
    EXPECT_EQ(meter.usedBuffers(), 1);
    af::eval(same);
    EXPECT_EQ(meter.launches(), 1);
}

TEST_P(Laziness, AHeldResultBecomesAnExtraOutputOfItsSecondKernel) {
    const af::array held = af::exp(wholeNumbers(1).upload());
    const Meter meter;
    (held + 1).eval();
    EXPECT_EQ(meter.bytesStored(), arrayBytes);
    (held + 2).eval();
    EXPECT_EQ(meter.bytesStored(), 3 * arrayBytes);
    EXPECT_TRUE(
        matches(held, model::map(f32, wholeNumbers(1), [](Number x) { return std::exp(x); }), {.ulps = 4}));
    EXPECT_EQ(meter.launches(), 2);
}

TEST_P(Laziness, AHeldResultIsStoredBeforeItsSecondReduction) {
    const af::array held = af::exp(wholeNumbers(1).upload());
    const Meter meter;
    const auto first = af::max<float>(held);
    EXPECT_EQ(meter.bytesStored(), sizeof(float));
    EXPECT_EQ(af::max<float>(held), first);
    EXPECT_EQ(meter.bytesStored(), arrayBytes + 2 * sizeof(float));
    held.eval();
    EXPECT_EQ(meter.launches(), 3);
}

TEST_P(Laziness, AHeldResultLargerThanItsInputsIsNeverStored) {
    const af::array outer = wholeNumbers(1, {512}).upload() * wholeNumbers(2, {1, 512}).upload();
    const Meter meter;
    for (int round = 0; round < 4; ++round) af::sum(outer, 1).eval();
    EXPECT_EQ(meter.bytesStored(), sizeof(float) * 512 * 4);
}

TEST_P(Laziness, UpdatingASliceCostsTheSlice) {
    const Host start = wholeNumbers(1);
    af::array a = start.upload();
    const seq part(1000, 1099);
    const Meter meter;
    a(part) = a(part) + 1;
    EXPECT_GE(meter.launches(), 1);
    a(part) += 1;
    a(5) = 7;
    // An update may store its right side, the old values for the temporary that holds them, and the slice.
    EXPECT_LE(meter.bytesStored(), (2 * 3 * 100 + 1) * sizeof(float));
    EXPECT_LT(meter.peakBytes(), arrayBytes / 16);
    EXPECT_TRUE(matches(a, Host::generate(f32, {length}, [&](dim_t i) {
                            return i == 5 ? 7 : start[i].real() + (i >= 1000 && i < 1100 ? 2 : 0);
                        })));
}

TEST_P(Laziness, ASharedTargetIsCopiedOnce) {
    const af::array original = wholeNumbers(1).upload();
    af::array a = original;
    const Meter meter;
    for (int i = 0; i < 10; ++i) a(i) = i;
    EXPECT_EQ(meter.peakBytes(), arrayBytes);
    EXPECT_LE(meter.bytesStored(), arrayBytes + 10 * sizeof(float));
}

TEST_P(Laziness, SyncFinishesPendingReductionsAndDraws) {
    const af::array x = wholeNumbers(1).upload();
    const af::array total = af::sum(x);
    const af::array scaledMaximum = af::max(x) * 2;
    const af::array noise = af::randu(length);
    const af::array plain = x + 1;
    af::min(x);
    const Meter meter;
    af::sync();
    EXPECT_EQ(meter.bytesStored(), arrayBytes + 2 * sizeof(float));
    total.eval();
    noise.eval();
    EXPECT_EQ(meter.launches(), 3);
}

int timedCalls = 0;

TEST_P(Laziness, TimeitRunsReductionsAndDrawsThatNothingKeeps) {
    timedCalls = 0;
    const Meter meter;
    af::timeit([] {
        af::sum(af::range(1000));
        af::randu(1000);
        ++timedCalls;
    });
    EXPECT_GT(timedCalls, 0);
    EXPECT_EQ(meter.launches(), 2 * timedCalls);

    af::sum(af::range(1000));
    EXPECT_EQ(meter.launches(), 2 * timedCalls);
}

TEST_P(Loops, ALongChainIsCutIntoFewKernelsThatRepeat) {
    af::array a = Host(s32, {1000}).upload();
    const auto advance = [&](int steps) {
        for (int step = 0; step < steps; ++step) a = a * 3 + 1;
    };
    advance(1000);
    const Meter meter;
    advance(20000);
    EXPECT_EQ(meter.compilations(), 0);
    EXPECT_GT(meter.launches(), 20000 / 128);
    EXPECT_LT(meter.launches(), 20000 / 16);

    std::uint32_t expected = 0;
    for (int step = 0; step < 21000; ++step) expected = expected * 3 + 1;
    EXPECT_TRUE(matches(a, Host::generate(s32, {1000}, [&](dim_t) { return expected; })));
}

TEST_P(Loops, AMillionStepsCostTheSameEach) {
    af::array a = Host(f32, {100}).upload();
    const auto costOf = [&](int steps) {
        const Meter meter;
        for (int step = 0; step < steps; ++step) a += 1;
        EXPECT_LE(meter.peakBytes(), 4 * 1024);
        return static_cast<double>(meter.launches()) / steps;
    };
    const double atFirst = costOf(100000);
    EXPECT_NEAR(costOf(900000), atFirst, atFirst / 100);
    EXPECT_TRUE(matches(a, Host::generate(f32, {100}, [](dim_t) { return 1e6; })));
}

TEST_P(Loops, AccumulatingFreshArraysRetainsFewOfThem) {
    const Host term = wholeNumbers(1);
    const Meter meter;
    af::array total = af::constant(0, length);
    for (int step = 0; step < 100; ++step) total += term.upload();
    EXPECT_LE(meter.peakBytes(), loopBytes);
    EXPECT_TRUE(matches(total, model::map(f32, term, [](Number x) { return x * 100.0L; })));
}

TEST_P(Loops, AccumulatingReductionsRetainsFewOperands) {
    const Host term = wholeNumbers(1);
    const Meter meter;
    af::array total = af::constant(0, 1);
    for (int step = 0; step < 100; ++step) total += af::max(term.upload());
    EXPECT_LE(meter.peakBytes(), loopBytes);
    EXPECT_EQ(total.scalar<float>(), 300);
}

TEST_P(Loops, AccumulatingDrawsRetainsFewOfThem) {
    const Meter meter;
    af::array total = af::constant(0, length);
    for (int step = 0; step < 100; ++step) total += af::randu(length);
    EXPECT_LE(meter.peakBytes(), loopBytes);
    EXPECT_NEAR(af::mean<double>(total), 50, 0.05);
}

TEST_P(Loops, AStencilDoesNotGrowExponentially) {
    Host expected = Host::randomWhole(s32, {20, 17}, 1);
    af::array a = expected.upload();
    const auto advance = [&](int steps) {
        for (int step = 0; step < steps; ++step) {
            a = af::shift(a, 1) + af::shift(a, -1) + af::shift(a, 0, 1) + af::shift(a, 0, -1) + a;
            Host next = expected;
            for (const std::array<int, 4>& by : {std::array{1, 0, 0, 0}, {-1}, {0, 1}, {0, -1}}) {
                next = model::map(s32, next, model::shift(expected, by), std::plus());
            }
            expected = next;
        }
    };
    advance(30);
    const Meter meter;
    advance(200);
    EXPECT_EQ(meter.compilations(), 0);
    EXPECT_LE(meter.launches(), 2 * 200);
    EXPECT_TRUE(matches(a, expected));
}

TEST_P(Loops, AConvergenceTestDoesNotRecomputeTheHistory) {
    af::array x = wholeNumbers(1).upload();
    const auto advance = [&](int rounds) {
        for (int round = 0; round < rounds; ++round) {
            x = af::cos(x);
            af::sum(x).eval();
        }
    };
    advance(4);
    const Meter meter;
    advance(60);
    EXPECT_EQ(meter.bytesStored(), 60 * (arrayBytes + sizeof(float)));
    EXPECT_EQ(meter.compilations(), 0);
    EXPECT_NEAR(af::mean<double>(x), 0.7390851332151607, 1e-6);  // where cos(x) = x
}

TEST_P(Loops, AHistoryOfReductionsDoesNotKeepItsInputs) {
    const af::array x = af::constant(1, length).copy();
    std::vector<af::array> history(40);
    const Meter meter;
    for (int round = 0; round < 40; ++round) history[round] = af::max(af::accum(x * round));
    EXPECT_LT(meter.peakBytes(), loopBytes);
    EXPECT_EQ(history[2].scalar<float>(), 2 * length);
}

TEST_P(Loops, TheLimitOnNodesNeverStoresABroadcast) {
    constexpr dim_t side = 2000;
    const af::array row = af::constant(1, 1, side).copy();
    for (int steps = 58; steps < 66; ++steps) {
        const Meter meter;
        af::array differences = af::constant(0, side).copy();
        for (int step = 0; step < steps; ++step) differences = differences + 1;
        differences = differences - row;
        EXPECT_EQ(af::max<float>(af::abs(differences) * 2 + 1), 2 * steps - 1);
        EXPECT_LT(meter.bytesStored(), 8 * side * sizeof(float)) << steps;
    }
}

TEST_P(Loops, ManyScalarsFitTheLimitOnArguments) {
    Batch batch;
    for (int i = 0; i < 6; ++i) {
        af::array total = Host::column(s32, {0}).upload();
        for (int term = 0; term < 42; ++term) total += Host::column(s32, {i * 1.0L}).upload();
        batch.add(std::to_string(i), total, Host::column(s32, {42.0L * i}));
    }
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(Laziness, AReductionThatCannotRunFailsOnlyOnce) {
    constexpr dim_t side = 1 << 22;
    const af::array impossible = af::sum(af::range(af::dim4(side, side, 2)), 2);
    EXPECT_TRUE(throws(AF_ERR_NO_MEM, {"out of memory"}, [] { af::sync(); }));
    EXPECT_NO_THROW(af::sync());
}

TEST_P(Laziness, WritingToASliceLeavesItsLockedParentInPlace) {
    const af::array parent = Host::column(s32, {1, 2, 3, 4}).upload();
    af::array head = parent(seq(2));
    parent.lock();
    head(0) = 9;
    EXPECT_TRUE(parent.isLocked());
    EXPECT_FALSE(head.isLocked());
    parent.unlock();
    EXPECT_TRUE(matches(parent, Host::column(s32, {1, 2, 3, 4})));
    EXPECT_TRUE(matches(head, Host::column(s32, {9, 2})));
}

TEST_P(Laziness, OnlyAWholeBlockCanBeWrapped) {
    const af::array whole = af::constant(0, 256);
    const float* first = whole.device<float>();
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"1028 bytes"}, [&] { const af::array more(257, first, afDevice); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"8 bytes into"}, [&] { const af::array part(2, first + 2, afDevice); }));
    whole.unlock();
}

TEST_P(Loops, AValueUsedTwiceEachRoundIsComputedOnce) {
    af::array a = Host::column(u64, {1, 3}).upload();
    const Meter meter;
    for (int step = 0; step < 60; ++step) a = a + a;
    EXPECT_TRUE(matches(a, Host::column(u64, {0x1p60, 0x3p60})));
    EXPECT_LE(meter.launches(), 60 / 4);
}

TEST_P(Loops, IndexMapsAloneNeverPileUp) {
    const Host start = Host::randomWhole(s32, {6, 5}, 1);
    af::array a = start.upload() + 0;
    for (int step = 0; step < (onGpu() ? 600 : 60000); ++step) a = af::shift(af::flip(a, 0), 0, 1).T().T();
    EXPECT_TRUE(matches(a, start));
}

TEST_P(Loops, AChainOfReductionsNeverRecursesDeeply) {
    af::array a = Host::column(s32, {1, 2}).upload();
    const af::array step = Host::column(s32, {0, 1}).upload();
    const int rounds = onGpu() ? 2000 : 100000;
    for (int round = 0; round < rounds; ++round) a = af::max(a) + step;
    EXPECT_TRUE(matches(a, Host::column(s32, {rounds + 1.0L, rounds + 2.0L})));
}

TEST_P(Loops, ManyHeldOperandsFitTheLimitOnArguments) {
    std::vector<af::array> terms;
    af::array total = af::constant(0, 3, 2, 2, 2, s32);
    for (int i = 0; i < 600; ++i) {
        terms.push_back(
            Host::generate(s32, {2, 3, 2, 2}, [&](dim_t at) { return at == 0 ? i : 0; }).upload());
        total += af::shift(terms.back().T(), 1, 1, 1, 1);
    }
    EXPECT_EQ(total(1, 1, 1, 1).scalar<int>(), 599 * 600 / 2);
}

TEST_P(Loops, ManyResultsCanBeEvaluatedTogether) {
    const af::array a = Host::column(s32, {1, 2}).upload();
    Batch batch;
    for (int i = 0; i < 600; ++i)
        batch.add(std::to_string(i), a * i, Host::column(s32, {i * 1.0L, i * 2.0L}));
    EXPECT_TRUE(batch.allMatch());
}

}  // namespace
}  // namespace kiln::test
