// Reductions inside the kernels that read them: folds and row kernels.
#include <cmath>

#include "core/meter.hpp"
#include "ops/reductions.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::seq;
using af::span;

const auto plus = [](Number a, Number b) { return a + b; };
const auto minus = [](Number a, Number b) { return a - b; };
const auto times = [](Number a, Number b) { return a * b; };

std::size_t launchesOf(const array& result) {
    const Meter meter;
    result.eval();
    af::sync();
    return meter.launches();
}

array softmax(const array& x, int axis) {
    const array e = af::exp(x - af::max(x, axis));
    return e / af::sum(e, axis);
}

Host softmax(const Host& x, int axis) {
    const Host e = model::map(f64, x, [](Number value) { return std::exp(value.real()); });
    return model::map(x.type(), e, model::reduce(Reduction::sum, e, axis), std::divides<>());
}

Host distances(const Host& points, const Host& centres) {
    const Host squares =
        model::map(f32, points, centres, [](Number a, Number b) { return (a - b) * (a - b); });
    return model::reduce(Reduction::sum, squares, 0);
}

KILN_SUITE(Rows, everyTarget());
KILN_SUITE(Folds, everyTarget());

TEST_P(Rows, AColumnSoftmaxIsOneLaunchThatStoresOnlyItsResult) {
    for (const af::dim4& dims :
         {af::dim4(2, 20001), af::dim4(10, 4001), af::dim4(33, 35, 37), af::dim4(128, 300),
          af::dim4(1001, 70), af::dim4(4096, 19), af::dim4(8191, 3), af::dim4(7, 5), af::dim4(300)}) {
        SCOPED_TRACE(describe(f32, dims));
        const Host x = Host::random(f32, dims, 1);
        const array result = softmax(x.upload(), 0);
        const Meter meter;
        EXPECT_EQ(launchesOf(result), 1);
        EXPECT_EQ(meter.bytesStored(), result.bytes());
        EXPECT_TRUE(matches(result, softmax(x, 0), {.relative = 1e-5}));
    }
}

TEST_P(Rows, MayBeLongerThanABlockCanHold) {
    const Host column = Host::random(f32, {9001}, 1);
    const array result = softmax(af::tile(column.upload(), 1, 64).copy(), 0);
    EXPECT_EQ(launchesOf(result), 1);
    EXPECT_TRUE(matches(result, model::tile(softmax(column, 0), {1, 64}), {.relative = 1e-5}));
}

TEST_P(Rows, MayRunAlongAnyAxis) {
    for (const auto& [dims, axis] : {std::pair(af::dim4(5003, 10), 1), std::pair(af::dim4(300, 256), 1),
                                     std::pair(af::dim4(3, 37, 101), 1), std::pair(af::dim4(9, 11, 5, 21), 3),
                                     std::pair(af::dim4(1, 1000, 9), 1)}) {
        SCOPED_TRACE(describe(f64, dims));
        const Host x = Host::random(f64, dims, 1);
        const array result = softmax(x.upload(), axis);
        EXPECT_EQ(launchesOf(result), 1);
        EXPECT_TRUE(matches(result, softmax(x, axis), {.relative = 1e-13}));
    }
}

TEST_P(Rows, ReadEveryKindOfView) {
    for (const View view : allViews) {
        for (const int axis : {0, 1}) {
            SCOPED_TRACE(testing::Message() << nameOf(view) << " along " << axis);
            const auto [host, x] = makeOperand(Host::randomWhole(f32, {300, 70}, 1), view);
            EXPECT_TRUE(matches(x - af::sum(x, axis),
                                model::map(f32, host, model::reduce(Reduction::sum, host, axis), minus)));
        }
    }
}

TEST_P(Rows, TakeEveryReduction) {
    for (const af::dtype type : {u8, f16, c64}) {
        for (const Reduction reduction : allReductions) {
            SCOPED_TRACE(testing::Message() << nameOf(reduction) << " of " << nameOf(type));
            const Host x = exactData(reduction, type, {40, 130}, 40);
            const array stretched = af::tile(reduce(reduction, x.upload(), 0), 40);
            EXPECT_EQ(launchesOf(stretched), 1);
            EXPECT_TRUE(matches(stretched, model::tile(model::reduce(reduction, x, 0), {40})));
        }
    }
}

TEST_P(Rows, SkipNanAndBreakTiesAsAReductionDoes) {
    Host x = Host::randomWhole(f32, {600, 40}, 1);
    for (dim_t i = 0; i < x.elements(); i += i < 600 ? 1 : 7) x.set(i, NAN);
    array least;
    array position;
    af::min(least, position, x.upload(), 0);
    array values = af::tile(least, 600);
    array positions = af::tile(position, 600);
    const Meter meter;
    af::eval(values, positions);
    EXPECT_EQ(meter.launches(), 1);
    EXPECT_TRUE(matches(values, model::tile(model::reduce(Reduction::min, x, 0), {600})));
    EXPECT_TRUE(
        matches(positions(span, seq(1, 39)),
                model::tile(model::slice(model::positions(Reduction::min, x, 0), {{{}, {1, 39}}}), {600})));
}

TEST_P(Rows, StoreTheReductionsThatAreStillHeld) {
    const Host x = Host::randomWhole(f32, {100, 500}, 1);
    const array in = x.upload();
    const array total = af::sum(in, 0);
    const Meter meter;
    EXPECT_EQ(launchesOf(in * total), 1);
    EXPECT_TRUE(matches(total, model::reduce(Reduction::sum, x, 0)));
    EXPECT_EQ(meter.launches(), 1);
}

TEST_P(Rows, LeaveAReductionPendingIfTheyReadOnlyItsFirstResults) {
    const Host x = Host::randomWhole(f32, {100, 500}, 1);
    const array in = x.upload();
    const array total = af::sum(in, 0);
    (in.cols(0, 9) * total.cols(0, 9)).eval();
    EXPECT_TRUE(matches(total, model::reduce(Reduction::sum, x, 0)));
}

TEST_P(Rows, MayEndInAReduction) {
    const Host x = Host::randomWhole(f32, {64, 700}, 1);
    const array in = x.upload();
    const array centred = in - af::mean(in, 0);
    const array squares = af::sum(centred * centred, 0);
    EXPECT_EQ(launchesOf(squares), 1);
    const Host expected =
        model::map(f32, x, model::mean(x, 0), [](Number a, Number b) { return (a - b) * (a - b); });
    EXPECT_TRUE(matches(squares, model::reduce(Reduction::sum, expected, 0), {.relative = 1e-5}));
}

TEST_P(Rows, ComputeOnTheirResultsOnceARow) {
    const Host x = Host::random(f32, {50, 900}, 1);
    const Host gain = Host::random(f32, {50}, 2);
    const array in = x.upload();
    const array centred = in - af::mean(in, 0);
    const array normalised = centred / af::sqrt(af::mean(centred * centred, 0)) * gain.upload();
    EXPECT_EQ(launchesOf(normalised), 1);

    const Host offsets = model::map(f64, x, model::mean(x, 0), minus);
    const Host variances = model::mean(model::map(f64, offsets, offsets, times), 0);
    const Host scores =
        model::map(f64, offsets, variances, [](Number a, Number b) { return a / std::sqrt(b); });
    EXPECT_TRUE(matches(normalised, model::map(f32, scores, gain, times), {.absolute = 1e-5}));
}

TEST_P(Rows, AreLeftToSeveralKernelsWhenFewAndLongOrCrossed) {
    const Host line = Host::randomWhole(f32, {100000}, 1);
    const array vector = line.upload();
    const array shifted = vector - af::max(vector);
    EXPECT_EQ(launchesOf(shifted), 2);
    EXPECT_TRUE(matches(shifted, model::map(f32, line, model::reduce(Reduction::max, line, 0), minus)));

    const Host square = Host::randomWhole(f32, {200, 200}, 2);
    const array matrix = square.upload();
    const array margins = af::sum(matrix, 0) + af::sum(matrix, 1);
    EXPECT_EQ(launchesOf(margins), 2);
    EXPECT_TRUE(matches(margins, model::map(f32, model::reduce(Reduction::sum, square, 0),
                                            model::reduce(Reduction::sum, square, 1), plus)));
}

TEST_P(Folds, ANearestCentreSearchIsOneLaunchThatStoresNoDistance) {
    for (const auto& [dimensions, count, points] :
         {std::array{3, 5, 3001}, std::array{16, 64, 257}, std::array{100, 30, 230}, std::array{128, 64, 130},
          std::array{7, 700, 9}}) {
        SCOPED_TRACE(testing::Message() << dimensions << " dimensions");
        const Host from = Host::randomWhole(f32, {dimensions, 1, points}, 1);
        const Host to = Host::randomWhole(f32, {dimensions, count}, 2);
        const array differences = from.upload() - to.upload();
        const array all = af::sum(differences * differences, 0);
        array least;
        array nearest;
        af::min(least, nearest, all, 1);
        const Meter meter;
        EXPECT_EQ(launchesOf(nearest), 1);
        EXPECT_EQ(meter.bytesStored(), least.bytes() + nearest.bytes());

        const Host expected = distances(from, to);
        EXPECT_TRUE(matches(nearest, model::positions(Reduction::min, expected, 1)));
        EXPECT_TRUE(matches(least, model::reduce(Reduction::min, expected, 1)));
        EXPECT_TRUE(matches(all, expected));
    }
}

TEST_P(Folds, Nest) {
    const Host from = Host::randomWhole(f32, {4, 1, 4100}, 1);
    const Host to = Host::randomWhole(f32, {4, 6}, 2);
    const array differences = from.upload() - to.upload();
    array least;
    array nearest;
    af::min(least, nearest, af::sum(differences * differences, 0), 1);
    const array both = least * 8 + nearest;
    EXPECT_EQ(launchesOf(both), 1);
    const Host all = distances(from, to);
    EXPECT_TRUE(matches(
        both, model::map(f32, model::reduce(Reduction::min, all, 1), model::positions(Reduction::min, all, 1),
                         [](Number a, Number b) { return a * 8.0L + b; })));
}

TEST_P(Folds, TakeEveryReduction) {
    for (const af::dtype type : {u8, f16, c64}) {
        for (const Reduction reduction : allReductions) {
            SCOPED_TRACE(testing::Message() << nameOf(reduction) << " of " << nameOf(type));
            const Host x = exactData(reduction, type, {6, 4099}, 6);
            const array flipped = af::flip(reduce(reduction, x.upload(), 0), 1);
            EXPECT_EQ(launchesOf(flipped), 1);
            EXPECT_TRUE(matches(flipped, model::flip(model::reduce(reduction, x, 0), 1)));
        }
    }
}

TEST_P(Folds, ReadEveryKindOfViewAlongEveryAxis) {
    for (const View view : allViews) {
        for (const auto& [dims, axis] :
             {std::pair(af::dim4(4, 70, 61), 0), std::pair(af::dim4(68, 3, 63), 1)}) {
            SCOPED_TRACE(testing::Message() << nameOf(view) << " along " << axis);
            const auto [host, x] = makeOperand(Host::randomWhole(f32, dims, 1), view);
            const array both = af::sum(x * x, axis) - af::max(x, axis);
            EXPECT_EQ(launchesOf(both), 1);
            EXPECT_TRUE(matches(
                both, model::map(f32, model::reduce(Reduction::sum, model::map(f32, host, host, times), axis),
                                 model::reduce(Reduction::max, host, axis), minus)));
        }
    }
}

TEST_P(Folds, ReadWhatIsComputedOutsideThem) {
    const Host x = Host::randomWhole(f32, {5, 5000}, 1);
    const array in = x.upload();
    const array spread = af::sum(af::abs(in - af::min(in, 0) * 2), 0) + 1;
    EXPECT_EQ(launchesOf(spread), 1);
    const Host gaps = model::map(f32, x, model::reduce(Reduction::min, x, 0),
                                 [](Number a, Number b) { return std::abs(a - b * 2.0L); });
    EXPECT_TRUE(matches(
        spread, model::map(f32, model::reduce(Reduction::sum, gaps, 0), [](Number a) { return a + 1.0L; })));
}

TEST_P(Folds, AreStoredOnceWhenRowsWouldRepeatThem) {
    const Host from = Host::random(f32, {4, 1, 900}, 1, -1, 1);
    const Host to = Host::random(f32, {4, 12}, 2, -1, 1);
    const array differences = from.upload() - to.upload();
    const array shares = softmax(af::sum(differences * differences, 0), 1);
    EXPECT_EQ(launchesOf(shares), 2);
    EXPECT_TRUE(matches(shares, softmax(distances(from, to), 1), {.relative = 1e-5}));
}

TEST_P(Folds, AreNotRunAThirdTime) {
    const array in = Host::randomWhole(f32, {8, 5000}, 1).upload();
    const array sums = af::sum(in, 0);
    for (int use = 0; use < 2; ++use) af::max(sums, 1).eval();
    const Meter meter;
    sums.eval();
    EXPECT_EQ(meter.launches(), 0);
}

}  // namespace
}  // namespace kiln::test
