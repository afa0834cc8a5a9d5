#include <cmath>

#include "ops/reductions.hpp"

namespace kiln::test {
namespace {

/// One for each way of combining; the others are these, after an element-wise step.
constexpr std::array combiners{Reduction::sum, Reduction::product, Reduction::min, Reduction::max};
constexpr std::array extrema{Reduction::min, Reduction::max};
constexpr std::array sweptTypes{u8, f32, f64};

testing::AssertionResult reducesLikeTheModel(Reduction reduction, const Operand& in, int axis) {
    return matches(reduce(reduction, in.array, axis), model::reduce(reduction, in.host, axis))
           << "\n  in " << nameOf(reduction) << " along " << axis << " of "
           << describe(in.host.type(), in.host.dims());
}

Operand exactOperand(Reduction reduction, af::dtype type, const af::dim4& dims, int axis,
                     View view = View::dense) {
    return makeOperand(exactData(reduction, type, dims, dims[axis]), view);
}

struct Extremum {
    af::array value;
    af::array position;
};

Extremum find(Reduction reduction, const af::array& in, int axis) {
    Extremum found;
    if (reduction == Reduction::min) {
        af::min(found.value, found.position, in, axis);
    } else {
        af::max(found.value, found.position, in, axis);
    }
    return found;
}

testing::AssertionResult findsLikeTheModel(Reduction reduction, const Operand& in, int axis) {
    const Extremum found = find(reduction, in.array, axis);
    Batch batch;
    batch.add("value", found.value, model::reduce(reduction, in.host, axis));
    batch.add("position", found.position, model::positions(reduction, in.host, axis));
    return batch.allMatch() << "\n  in " << nameOf(reduction) << " along " << axis << " of "
                            << describe(in.host.type(), in.host.dims());
}

/// The value and its position among all elements.
std::pair<Number, dim_t> findInAll(Reduction reduction, const af::array& in) {
    double real = 0;
    double imaginary = 0;
    unsigned position = 0;
    check((reduction == Reduction::min ? af_imin_all : af_imax_all)(&real, &imaginary, &position, in.get()));
    return {{real, imaginary}, position};
}

KILN_SUITE(Reduce, everyTarget());
KILN_SUITE_OVER(ReduceEach, everyTarget(), allReductions);
KILN_SUITE_OVER(ReduceCombiner, everyTarget(), combiners);
KILN_SUITE_OVER(ReduceType, everyTarget(), allTypes);
KILN_SUITE_OVER(ReduceSweep, everyTarget(), sweptTypes);
KILN_SUITE_OVER(ReduceView, everyTarget(), allViews);
KILN_SUITE_OVER(FindExtremum, everyTarget(), extrema);

TEST_P(Reduce, SmallExamples) {
    const af::array a = Host(s32, {2, 3}, {1, 2, 0, 4, -5, 6}).upload();
    EXPECT_TRUE(matches(af::sum(a), Host(s32, {1, 3}, {3, 4, 1})));
    EXPECT_TRUE(matches(af::product(a, 1), Host::column(s32, {0, 48})));
    EXPECT_TRUE(matches(af::min(a, 1), Host::column(s32, {-5, 2})));
    EXPECT_TRUE(matches(af::max(a), Host(s32, {1, 3}, {2, 4, 6})));
    EXPECT_TRUE(matches(af::count(a, 1), Host::column(u32, {2, 3})));
    EXPECT_TRUE(matches(af::allTrue(a, 1), Host::column(b8, {0, 1})));
    EXPECT_TRUE(matches(af::anyTrue(a < 0), Host(b8, {1, 3}, {0, 0, 1})));
    EXPECT_EQ(af::sum<int>(a), 8);
}

TEST_P(ReduceType, AlongTheFastestAxis) {
    for (const Reduction reduction : allReductions) {
        EXPECT_TRUE(reducesLikeTheModel(reduction, exactOperand(reduction, subject(), {301, 37}, 0), 0));
    }
}

TEST_P(ReduceType, AlongManyShortLines) {
    for (const Reduction reduction : {Reduction::sum, Reduction::min}) {
        EXPECT_TRUE(reducesLikeTheModel(reduction, exactOperand(reduction, subject(), {3, 4099}, 0), 0));
    }
}

TEST_P(ReduceView, FindsPositionsInManyShortLines) {
    for (const dim_t length : {2, 7, 8, 16, 17}) {
        const Operand in = makeOperand(Host::randomWhole(f32, {length, 67, 63}, 1), subject());
        EXPECT_TRUE(reducesLikeTheModel(Reduction::sum, in, 0));
        for (const Reduction reduction : extrema) EXPECT_TRUE(findsLikeTheModel(reduction, in, 0));
    }
}

TEST_P(ReduceType, AlongASlowerAxis) {
    for (const Reduction reduction : allReductions) {
        EXPECT_TRUE(reducesLikeTheModel(reduction, exactOperand(reduction, subject(), {301, 37}, 1), 1));
    }
}

TEST_P(ReduceType, OverEverything) {
    for (const Reduction reduction : allReductions) {
        const Host in = exactData(reduction, subject(), {301, 37}, dim_t{301} * 37);
        const Host expected = model::reduceAll(reduction, in);
        EXPECT_TRUE(matches(reduceAll(reduction, in.upload()), expected)) << nameOf(reduction);
        EXPECT_EQ(reduceToScalar(reduction, in.upload()), model::convert(c64, expected)[0])
            << nameOf(reduction);
    }
}

TEST_P(ReduceType, FindsPositions) {
    for (const Reduction reduction : extrema) {
        const Operand in = exactOperand(reduction, subject(), {301, 37}, 0);
        EXPECT_TRUE(findsLikeTheModel(reduction, in, 0));
        EXPECT_TRUE(findsLikeTheModel(reduction, in, 1));
    }
}

TEST_P(ReduceType, AnExtremumMayBeTheLimitOfItsType) {
    const af::dtype type = subject();
    if (isComplex(type) || type == b8) {
        EXPECT_TRUE(findsLikeTheModel(Reduction::max, makeOperand(Host(type, {301, 37}), View::dense), 0));
        return;
    }
    const auto filled = [&](long double value) {
        return makeOperand(Host::generate(type, {301, 37}, [&](dim_t) { return value; }), View::dense);
    };
    const Operand highest = filled(isFloating(type) ? INFINITY : highestOf(type));
    const Operand lowest = filled(isFloating(type) ? -INFINITY : lowestOf(type));
    EXPECT_TRUE(findsLikeTheModel(Reduction::min, highest, 0));
    EXPECT_TRUE(findsLikeTheModel(Reduction::max, lowest, 0));
    EXPECT_TRUE(reducesLikeTheModel(Reduction::min, highest, 0));
    EXPECT_TRUE(reducesLikeTheModel(Reduction::max, lowest, 0));
}

TEST_P(ReduceType, Mean) {
    const Host in = Host::randomWhole(subject(), {301, 37}, 1, 0, 100);
    const Tolerance tolerance{.ulps = 2};
    EXPECT_TRUE(matches(af::mean(in.upload(), 0), model::mean(in, 0), tolerance));
    EXPECT_TRUE(matches(af::mean(in.upload(), 1), model::mean(in, 1), tolerance));

    const Host expected = model::mean(model::reshape(in, {in.elements()}), 0);
    double real = 0;
    double imaginary = 0;
    check(af_mean_all(&real, &imaginary, in.upload().get()));
    EXPECT_TRUE(matches(Host::column(expected.type(), {{real, imaginary}}), expected, tolerance));
}

TEST_P(ReduceEach, EveryAxisOfFour) {
    for (int axis = 0; axis < 4; ++axis) {
        EXPECT_TRUE(reducesLikeTheModel(subject(), exactOperand(subject(), f32, {9, 34, 5, 7}, axis), axis));
    }
}

TEST_P(ReduceEach, AnAxisOfOneStillChangesTheType) {
    const Operand in = exactOperand(subject(), s16, {20, 3}, 0);
    EXPECT_TRUE(reducesLikeTheModel(subject(), in, 2));
    EXPECT_TRUE(reducesLikeTheModel(subject(), in, 3));
}

TEST_P(ReduceEach, TheDefaultAxisIsTheFirstLongOne) {
    const Host in = exactData(subject(), f32, {1, 1, 9, 2}, 9);
    EXPECT_TRUE(matches(reduce(subject(), in.upload(), -1), model::reduce(subject(), in, 2)));
}

TEST_P(ReduceEach, TreatsNanAsTheInterfaceSays) {
    Host in = exactData(subject(), f32, {301, 37}, 37);
    for (dim_t i = 0; i < in.elements(); ++i) {
        const auto [row, column, slice, volume] = in.coordinatesOf(i);
        if (row == 7 || column == 3 || i % 401 == 0 || i == in.elements() - 1) in.set(i, NAN);
    }
    Host sparse = exactData(subject(), f32, {301, 37}, 37);
    for (const dim_t i : {0, 900, 5000, 301 * 37 - 1}) sparse.set(i, NAN);
    for (const Host& values : {in, sparse}) {
        EXPECT_TRUE(reducesLikeTheModel(subject(), makeOperand(values, View::dense), 0));
        EXPECT_TRUE(reducesLikeTheModel(subject(), makeOperand(values, View::dense), 1));
        EXPECT_TRUE(matches(reduceAll(subject(), values.upload()), model::reduceAll(subject(), values)));
    }
}

TEST_P(ReduceEach, EmptyInEmptyOut) {
    EXPECT_TRUE(reduce(subject(), af::array(), 0).isempty());
    EXPECT_TRUE(reduce(subject(), af::array(0, 5, s16), 1).isempty());
    if (subject() == Reduction::min || subject() == Reduction::max) {
        af_array out = nullptr;
        const auto all = subject() == Reduction::min ? af_min_all_array : af_max_all_array;
        EXPECT_TRUE(failed(AF_ERR_ARG, {nameOf(subject()), "empty"}, all(&out, af::array().get())));
    } else {
        EXPECT_EQ(reduceToScalar(subject(), af::array()), model::reduceAll(subject(), Host(f32, {0}))[0]);
    }
}

TEST_P(ReduceEach, RefusesABadAxis) {
    const af::array a = af::constant(1, 3);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"dim", "4"}, [&] { reduce(subject(), a, 4); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"dim", "-2"}, [&] { reduce(subject(), a, -2); }));
}

TEST_P(ReduceView, EveryAxis) {
    for (int axis = 0; axis < 4; ++axis) {
        const Operand in = exactOperand(Reduction::sum, f32, {70, 37, 3, 2}, axis, subject());
        EXPECT_TRUE(reducesLikeTheModel(Reduction::sum, in, axis));
        EXPECT_TRUE(findsLikeTheModel(axis % 2 == 0 ? Reduction::min : Reduction::max, in, axis));
    }
}

TEST_P(ReduceView, OverEverything) {
    for (const af::dim4& dims : {af::dim4(40001), af::dim4(70, 37, 3, 2)}) {
        const auto [in, a] = makeOperand(Host::randomWhole(f32, dims, 1, -200, 200), subject());
        EXPECT_TRUE(matches(reduceAll(Reduction::sum, a), model::reduceAll(Reduction::sum, in)));
        // Positions count the view's elements in their own order, whatever order the memory has.
        for (const Reduction reduction : extrema) {
            const Number position = model::positions(reduction, model::reshape(in, {in.elements()}), 0)[0];
            EXPECT_EQ(findInAll(reduction, a),
                      std::pair(model::reduceAll(reduction, in)[0], static_cast<dim_t>(position.real())));
        }
    }
}

TEST_P(ReduceView, AgreesWithTheOracleOnFusedWork) {
    const Host x = Host::random(f64, {130, 67}, 1);
    const Host y = Host::random(f64, {130, 1}, 2);
    EXPECT_TRUE(allAgreeWithOracle(
        [&] {
            const af::array distance = af::abs(makeOperand(x, subject()).array - y.upload());
            return std::vector{af::sum(af::sqrt(distance), 0), af::max(distance * distance, 1)};
        },
        {.relative = 1e-13}));
}

TEST_P(ReduceSweep, SumsEveryLength) {
    for (const dim_t length : edgeSizes()) {
        const Operand in = makeOperand(Host::randomWhole(subject(), {length}, length, 1, 7), View::dense);
        EXPECT_TRUE(reducesLikeTheModel(Reduction::sum, in, 0));
    }
}

TEST_P(ReduceSweep, SumsEveryShape) {
    for (const af::dim4& dims : edgeMatrices()) {
        const Operand in = makeOperand(Host::randomWhole(subject(), dims, 1, 1, 7), View::dense);
        EXPECT_TRUE(reducesLikeTheModel(Reduction::sum, in, 0));
        EXPECT_TRUE(reducesLikeTheModel(Reduction::sum, in, 1));
    }
}

TEST_P(ReduceCombiner, EveryLengthOfSeveralLines) {
    for (const dim_t length : edgeSizes(1, 8193)) {
        EXPECT_TRUE(reducesLikeTheModel(subject(), exactOperand(subject(), s32, {length, 3}, 0), 0));
        EXPECT_TRUE(reducesLikeTheModel(subject(), exactOperand(subject(), s32, {3, length}, 1), 1));
    }
}

TEST_P(Reduce, EveryNumberOfLines) {
    for (const dim_t lines : edgeSizes(1, 65537)) {
        EXPECT_TRUE(reducesLikeTheModel(Reduction::sum, exactOperand(Reduction::sum, f32, {3, lines}, 0), 0));
        EXPECT_TRUE(reducesLikeTheModel(Reduction::sum, exactOperand(Reduction::sum, f32, {lines, 3}, 1), 1));
    }
}

TEST_P(Reduce, ThePaddingOfTheLastTileIsNeverComputed) {
    for (const dim_t length : edgeSizes(1, 8193)) {
        const af::array a = Host::generate(f32, {length}, [](dim_t) { return 4; }).upload();
        EXPECT_EQ(af::sum<double>(4 / a + 1), 2.0 * static_cast<double>(length));
    }
}

TEST_P(FindExtremum, SeesBothEndsOfEveryLength) {
    const long double planted = subject() == Reduction::min ? -9 : 9;
    for (const dim_t length : edgeSizes()) {
        const Host background = Host::random(f32, {length}, length);
        for (const dim_t position : {dim_t{0}, length / 2, length - 1}) {
            Host in = background;
            in.set(position, planted);
            const af::array a = in.upload();
            EXPECT_EQ(findInAll(subject(), a), std::pair(Number(planted), position)) << length;
            EXPECT_EQ(reduceToScalar(subject(), a), Number(planted)) << length;
        }
    }
}

TEST_P(FindExtremum, MinTakesTheLastTieAndMaxTheFirst) {
    for (const dim_t length : edgeSizes()) {
        const dim_t expected = subject() == Reduction::min ? length - 1 : 0;
        EXPECT_EQ(findInAll(subject(), Host(f32, {length}).upload()), std::pair(Number(0), expected));
    }
    for (const af::dim4& dims : edgeMatrices()) {
        const Operand in = makeOperand(Host::randomWhole(f32, dims, 1, -20, 20), View::dense);
        EXPECT_TRUE(findsLikeTheModel(subject(), in, 0));
        EXPECT_TRUE(findsLikeTheModel(subject(), in, 1));
    }
}

TEST_P(FindExtremum, SkipsNan) {
    for (const af::dtype type : {f16, f32, c64}) {
        Host in = Host::random(type, {301, 37}, 1);
        for (dim_t i = 0; i < in.elements(); i += 3) {
            in.set(i, isComplex(type) && i % 2 == 0 ? Number(100, NAN) : Number(NAN, 0));
        }
        const Operand operand = makeOperand(in, View::dense);
        for (const int axis : {0, 1}) {
            EXPECT_TRUE(findsLikeTheModel(subject(), operand, axis));
            EXPECT_TRUE(reducesLikeTheModel(subject(), operand, axis));
        }
    }
}

TEST_P(FindExtremum, APositionStaysInsideALineOfNan) {
    const af::array a = Host::generate(f32, {301, 37}, [](dim_t) { return NAN; }).upload();
    const Extremum found = find(subject(), a, 0);
    const Host values(found.value);
    const Host positions(found.position);
    for (dim_t line = 0; line < 37; ++line) {
        EXPECT_EQ(values[line].real(), subject() == Reduction::min ? INFINITY : -INFINITY);
        EXPECT_LT(positions[line].real(), 301);
    }
}

TEST_P(FindExtremum, RefusesAnEmptyArray) {
    double real = 0;
    double imaginary = 0;
    unsigned position = 0;
    const auto function = subject() == Reduction::min ? af_imin_all : af_imax_all;
    EXPECT_TRUE(failed(AF_ERR_ARG, {nameOf(subject()), "empty"},
                       function(&real, &imaginary, &position, af::array().get())));
}

TEST_P(Reduce, OrdersComplexValuesWhoseSquaresAreOutOfRangeOrAlmostEqual) {
    for (const long double scale : {0x1p-1040L, 0x1p-530L, 0x1p-450L, 1.0L, 0x1p450L, 0x1p510L, 0x1p1020L}) {
        const Number middle = Number(3, 4) * scale;
        const Number above = Number(0, scale < 0x1p-1000L ? 6 : 5 + 0x1p-44L) * scale;
        const Number below = Number(-4, 2) * scale;
        const af::array in = Host(c64, {4}, {middle, above, below, middle}).upload();
        EXPECT_TRUE(matches(af::max(in), Host(c64, {1}, {above}))) << scale;
        EXPECT_TRUE(matches(af::min(in), Host(c64, {1}, {below}))) << scale;
    }
}

TEST_P(Reduce, SubstitutesForNan) {
    for (const af::dtype type : {f16, f32, c64}) {
        const af::array a = Host(type, {3, 2}, {1, NAN, 3, NAN, NAN, 4}).upload();
        const af::dtype wide = type == f16 ? f32 : type;
        EXPECT_TRUE(matches(af::sum(a, 0, 10), Host(wide, {1, 2}, {14, 24})));
        EXPECT_TRUE(matches(af::product(a, 1, 2), Host::column(wide, {2, 4, 12})));
        EXPECT_TRUE(matches(resultOf(af_sum_nan_all_array, a.get(), -1.0), Host::column(wide, {5})));
    }
    const af::array a = Host::column(f32, {2, NAN, 4}).upload();
    EXPECT_EQ(af::sum<float>(a, 0.5), 6.5F);
    EXPECT_EQ(af::product<float>(a, 0.5), 4.0F);
    EXPECT_TRUE(matches(af::sum(a.T(), -1, 0), Host::column(f32, {6})));
    EXPECT_TRUE(matches(af::sum(Host::column(s32, {1, 2}).upload(), 0, 9), Host::column(s32, {3})));
}

TEST_P(Reduce, InfinitiesPassThrough) {
    const af::array a = Host(f32, {2, 3}, {INFINITY, 1, INFINITY, -INFINITY, 0, -INFINITY}).upload();
    EXPECT_TRUE(matches(af::sum(a), Host(f32, {1, 3}, {INFINITY, NAN, -INFINITY})));
    EXPECT_TRUE(matches(af::product(a), Host(f32, {1, 3}, {INFINITY, -INFINITY, NAN})));
}

TEST_P(Reduce, ABooleanCountsOnceWhateverItsByte) {
    const af::array a = Host::column(b8, {2, 0, 1, 64}).upload();
    EXPECT_TRUE(matches(af::sum(a), Host::column(u32, {3})));
    EXPECT_TRUE(matches(af::product(a(af::seq(2, 3))), Host::column(b8, {1})));
    EXPECT_TRUE(matches(af::accum(a), Host::column(u32, {1, 1, 2, 3})));
}

TEST_P(Reduce, NarrowTypesWidenBeforeTheyAdd) {
    for (const af::dtype type : {s8, u8, s16, u16, f16}) {
        const long double value = type == f16 ? 60000 : highestOf(type);
        const af::array a = Host::generate(type, {256}, [&](dim_t) { return value; }).upload();
        EXPECT_EQ(af::sum<double>(a), 256 * value) << nameOf(type);
        EXPECT_EQ(Host(af::mean(a))[0], Number(value)) << nameOf(type);
    }
}

TEST_P(Reduce, SixtyFourBitIntegersStayExact) {
    const long double big = 0x1p62L + 1;
    const af::array a = Host::column(s64, {big, 2, big - 1}).upload();
    EXPECT_TRUE(matches(af::sum(a(af::seq(2))), Host::column(s64, {big + 2})));
    EXPECT_TRUE(matches(af::max(a), Host::column(s64, {big})));
    EXPECT_EQ(af::max<long long>(a), (1LL << 62) + 1);
}

TEST_P(Reduce, AMeanOfIntegersDoesNotWrap) {
    EXPECT_EQ(af::mean<double>(Host::column(s32, {0x1p30, 0x1p30, 0x1p30, 0x1p30}).upload()), 0x1p30);
    EXPECT_EQ(af::mean<double>(Host::column(u64, {0x1p63, 0x1p63}).upload()), 0x1p63);
}

TEST_P(Reduce, ALongSumDoesNotDrift) {
    // One running f32 total of these would be wrong by several per cent.
    const dim_t length = dim_t{1} << 22;
    const af::array tenths = Host::generate(f32, {length}, [](dim_t) { return 0.1F; }).upload();
    const long double total = static_cast<long double>(0.1F) * length;
    const Tolerance tolerance{.relative = 2e-5};
    EXPECT_TRUE(matches(af::sum(tenths), Host::column(f32, {total}), tolerance));
    EXPECT_TRUE(matches(af::sum(af::moddims(tenths, 2, length / 2), 1),
                        Host::column(f32, {total / 2, total / 2}), tolerance));
}

TEST_P(Reduce, AMeanDoesNotOverflowWithItsSum) {
    EXPECT_EQ(af::mean<float>(af::constant(1e36F, 1000)), 1e36F);
}

TEST_P(Reduce, AHugeVector) {
    Host in = Host::randomWhole(s32, {hugeLength}, 1, 1, 100);
    in.set(hugeLength - 2, 1000);
    const af::array a = in.upload();
    EXPECT_TRUE(matches(af::sum(a), model::reduce(Reduction::sum, in, 0)));
    EXPECT_EQ(findInAll(Reduction::max, a), std::pair(Number(1000), hugeLength - 2));
}

}  // namespace
}  // namespace kiln::test
