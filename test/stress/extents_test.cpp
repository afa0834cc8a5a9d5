// Extents past 65,535, which is as far as two of a CUDA grid's three axes go.
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using model::Reduction;

constexpr dim_t longExtent = 70'001;

struct Axis {
    const char* name;
    int number;
};
constexpr std::array<Axis, 4> everyAxis{{{"axis0", 0}, {"axis1", 1}, {"axis2", 2}, {"axis3", 3}}};
constexpr std::array batchAxes{everyAxis[2], everyAxis[3]};

const char* nameOf(const Axis& axis) { return axis.name; }
std::ostream& operator<<(std::ostream& out, const Axis& axis) { return out << axis.name; }

KILN_SUITE_OVER(LongAxis, everyBackend(), everyAxis);
KILN_SUITE_OVER(LongBatch, everyBackend(), batchAxes);

af::dim4 withExtent(af::dim4 dims, int axis, dim_t extent) {
    dims[axis] = extent;
    return dims;
}

/// The long axis, and a short one. Work along the first has long lines, and along the second many.
std::array<int, 2> axesOf(const Axis& axis) { return {axis.number, (axis.number + 3) % 4}; }

Host valuesAlong(const Axis& axis, af::dtype type = s32) {
    const auto [longAxis, shortAxis] = axesOf(axis);
    return Host::randomWhole(type, withExtent(withExtent(1, longAxis, longExtent), shortAxis, 2), 1, -99'999,
                             99'999);
}

/// Runs of 5.
array keysFor(dim_t length) { return af::range(af::dim4(length), 0, s32) / 5; }

/// `compute` takes each slice along `axis` by itself. So on a long array that repeats a few slices, it must
/// repeat what the CPU makes of those.
testing::AssertionResult treatsEachSliceAlike(const Host& few, int axis,
                                              const std::function<array(const array&)>& compute) {
    const Host results = [&] {
        const BackendScope scope(AF_BACKEND_CPU);
        return Host(compute(few.upload()));
    }();
    const array which = af::range(af::dim4(longExtent), 0, s32) % static_cast<int>(few.dims()[axis]);
    const array expected = af::lookup(results.upload(), which, axis);
    const array actual = compute(af::lookup(few.upload(), which, axis));
    if (actual.dims() != expected.dims())
        return testing::AssertionFailure() << "the shape is " << actual.dims();
    const auto wrong = af::count<unsigned>(!(af::abs(actual - expected) < 1e-3));
    return wrong == 0 ? testing::AssertionSuccess()
                      : testing::AssertionFailure() << wrong << " elements differ";
}

Host fewSlices(const af::dim4& dims, int axis) {
    return Host::randomWhole(f32, withExtent(dims, axis, 7), 2, -4, 4);
}

TEST_P(LongAxis, StoresAndGathers) {
    const int axis = subject().number;
    const Host in = valuesAlong(subject());
    const array a = in.upload();
    EXPECT_TRUE(matches(af::flip(a, axis), model::flip(in, axis)));
    EXPECT_TRUE(matches(af::shift(a, 3, 3, 3, 3), model::shift(in, {3, 3, 3, 3})));
    EXPECT_TRUE(matches(af::join(axis, a, a), model::join(axis, in, in)));
}

TEST_P(LongAxis, Transposes) {
    const int axis = subject().number;
    EXPECT_TRUE(treatsEachSliceAlike(fewSlices({8, 8}, axis), axis, [&](const array& in) {
        return axis < 2 ? in.T().copy().T().copy() : in.T().copy();
    }));
}

TEST_P(LongAxis, ReducesAndScans) {
    const Host in = valuesAlong(subject());
    const array a = in.upload();
    for (const int axis : axesOf(subject())) {
        SCOPED_TRACE(axis);
        array greatest, positions;
        af::max(greatest, positions, a, axis);
        EXPECT_TRUE(matches(positions, model::positions(Reduction::max, in, axis)));
        EXPECT_TRUE(matches(af::sum(a, axis), model::reduce(Reduction::sum, in, axis)));
        EXPECT_TRUE(matches(a - af::sum(a, axis),
                            model::map(s32, in, model::reduce(Reduction::sum, in, axis), std::minus())));
        const Host sums = model::accumulate(in, axis);
        EXPECT_TRUE(matches(af::accum(a, axis), sums));
        EXPECT_TRUE(matches(scan(
                                a, [](const array& x, const array& y) { return x + y; }, axis),
                            sums));
    }
}

TEST_P(LongAxis, ReducesByKey) {
    const Host in = valuesAlong(subject());
    for (const int axis : axesOf(subject())) {
        const array keys = keysFor(in.dims()[axis]);
        const Host expected = model::reduceByKey(Reduction::sum, Host(keys), in, axis).values;
        array runKeys, sums;
        af::sumByKey(runKeys, sums, keys, in.upload(), axis);
        EXPECT_TRUE(matches(sums, expected)) << axis;
        reduceByKey(
            runKeys, sums, keys, in.upload(), [](const array& x, const array& y) { return x + y; }, axis);
        EXPECT_TRUE(matches(sums, expected)) << axis;
    }
}

TEST_P(LongAxis, CompactsAndScatters) {
    const int axis = subject().number;
    const Host in = valuesAlong(subject());
    EXPECT_TRUE(agreesWithOracle([&] { return af::where(in.upload() > 0); }));
    const array backwards = af::flip(af::range(af::dim4(longExtent), 0, s32), 0);
    EXPECT_TRUE(matches(scatter(af::constant(0, in.dims(), s32), backwards, in.upload(), AF_BINARY_ADD, axis),
                        model::flip(in, axis)));
}

TEST_P(LongAxis, Sorts) {
    const Host in = valuesAlong(subject(), f32);
    for (const int axis : axesOf(subject())) {
        EXPECT_TRUE(allAgreeWithOracle([&] {
            array sorted, positions;
            af::sort(sorted, positions, in.upload(), axis);
            return std::vector{sorted, positions, af::sort(in.upload(), axis, false)};
        })) << axis;
    }
}

TEST_P(LongAxis, FindsTheGreatestFew) {
    const int axis = subject().number;
    const Host in = Host::random(f32, withExtent(3, axis, longExtent), 1);
    EXPECT_TRUE(allAgreeWithOracle([&] {
        array values, positions;
        af::topk(values, positions, in.upload(), 2, 0);
        return std::vector{values, positions};
    }));
}

TEST_P(LongAxis, DrawsInTheOrderOfTheElements) {
    const af::dim4 dims = valuesAlong(subject()).dims();
    for (const auto type : {AF_RANDOM_ENGINE_PHILOX, AF_RANDOM_ENGINE_THREEFRY}) {
        const auto draw = [&](const af::dim4& shape) {
            af::randomEngine engine(type, 5);
            return af::randu(shape, u32, engine);
        };
        const Host actual(draw(dims));
        const BackendScope scope(oracle);
        EXPECT_TRUE(matches(actual, model::reshape(Host(draw(dims.elements())), dims))) << type;
    }
}

TEST_P(LongAxis, Multiplies) {
    const int axis = subject().number;
    for (const af::dtype type : {f32, f16}) {
        const Host few = model::convert(type, fewSlices({3, 3}, axis));
        const auto product = [&](const auto& multiply) {
            return treatsEachSliceAlike(few, axis, [&](const array& in) {
                const array fixed = af::iota({3, 3}, {1}, type);
                return multiply(axis == 1 ? fixed : in, axis == 0 ? fixed : in).as(f32);
            });
        };
        EXPECT_TRUE(product([](const array& a, const array& b) { return af::matmul(a, b); })) << type;
        EXPECT_TRUE(product([](const array& a, const array& b) {
            return linear(a, b, array(), KILN_ACTIVATION_RELU);
        })) << type;
    }
    if (axis != 1) return;
    EXPECT_TRUE(treatsEachSliceAlike(fewSlices(3, axis), axis, [](const array& in) {
        return af::matmul(af::sparse(af::iota({3, 3})), in);
    }));
}

TEST_P(LongAxis, TransformsAndFilters) {
    const int axis = subject().number;
    // These work along axis 0, so there the slices take turns as columns.
    const auto isRight = [&](array (*filter)(const array&)) {
        return treatsEachSliceAlike(
            fewSlices(withExtent(1, axis == 0 ? 1 : 0, 4), axis), axis,
            [&](const array& in) { return axis == 0 ? filter(in.T()).T() : filter(in); });
    };
    EXPECT_TRUE(isRight([](const array& in) { return af::fft(in); }));
    EXPECT_TRUE(isRight([](const array& in) { return af::fftC2R<1>(af::fftR2C<1>(in)); }));
    EXPECT_TRUE(isRight([](const array& in) { return af::convolve1(in, af::range(3) + 1); }));
    EXPECT_TRUE(isRight([](const array& in) { return af::iir(af::range(2) + 1, 2 - af::range(2), in); }));
    EXPECT_TRUE(isRight([](const array& in) { return af::medfilt1(in, 3); }));
}

TEST_P(LongBatch, TransformsAndFiltersImages) {
    const int axis = subject().number;
    const Host few = fewSlices({3, 4}, axis);
    EXPECT_TRUE(treatsEachSliceAlike(few, axis, [](const array& in) { return af::fft2(in); }));
    EXPECT_TRUE(treatsEachSliceAlike(few, axis, [](const array& in) {
        return af::convolve2(in, af::iota({2, 2}));
    }));
    EXPECT_TRUE(treatsEachSliceAlike(few, axis, [](const array& in) { return af::medfilt2(in, 3, 3); }));
}

TEST_P(LongBatch, Factorizes) {
    const int axis = subject().number;
    // On matrices that are positive definite.
    const auto isRight = [&](array (*compute)(const array&)) {
        return treatsEachSliceAlike(fewSlices({2, 2}, axis), axis, [&](const array& in) {
            return compute(in + in.T() + 20 * af::identity(2, 2));
        });
    };
    EXPECT_TRUE(isRight([](const array& a) { return af::inverse(a); }));
    // More sides than a warp has threads, which a GPU leaves to cuBLAS.
    EXPECT_TRUE(
        isRight([](const array& a) { return af::solve(a, af::tile(a.row(0).T(), 1, 33), AF_MAT_UPPER); }));
    EXPECT_TRUE(isRight([](const array& a) { return af::solve(af::tile(a, 2), af::tile(a.row(0).T(), 2)); }));
    EXPECT_TRUE(isRight([](const array& a) {
        array factor;
        af::cholesky(factor, a);
        return factor;
    }));
    EXPECT_TRUE(isRight([](const array& a) {
        array q, r;
        thinQr(q, r, a);
        return af::matmul(q, r);
    }));
    EXPECT_TRUE(isRight([](const array& a) { return singularValues(a); }));
    EXPECT_TRUE(isRight([](const array& a) { return eigh(a); }));
    EXPECT_TRUE(isRight([](const array& a) { return af::sort(af::real(eig(a)), 0); }));
}

KILN_SUITE(TooLong, everyBackend());

// A pending constant takes no memory, and each of these is refused before it would.
TEST_P(TooLong, WhatNeedsPositionsPast32BitsIsRefused) {
    constexpr dim_t length = dim_t{1} << 32;
    const array line = af::constant(1, length, u8);
    const array square = af::constant(1, 1 << 16, 1 << 16, b8);
    const array one = af::constant(1, 1, u8);
    array a, b;
    float value = 0;
    unsigned position = 0;
    const auto refuses = [](const char* name, const std::function<void()>& call) {
        EXPECT_TRUE(throws(AF_ERR_SIZE, {name, "4294967296 positions", "u32"}, call)) << name;
    };
    refuses("where", [&] { af::where(square); });
    refuses("min", [&] { af::min(a, b, line); });
    refuses("max", [&] { af::max(a, b, line.T(), 1); });
    refuses("max", [&] { af::max(&value, &position, square); });
    refuses("max", [&] { af::max(a, b, line, one.as(u32), 0); });
    refuses("sort", [&] { af::sort(a, b, line); });
    refuses("sort", [&] { af::sort(a, b, line, line); });
    refuses("topk", [&] { af::topk(a, b, line, 1); });
    refuses("setIntersect", [&] { af::setIntersect(one, line); });
    refuses("searchSorted", [&] { searchSorted(line, one); });
    refuses("groupBy", [&] { groupBy(a, b, line, line); });
    refuses("operator()", [&] { a = af::tile(line, 1, 2)(line > 0, af::span); });
}

TEST_P(TooLong, RangesOf32BitsDoNotWrap) {
    for (const auto& [type, count] : {std::pair(s32, dim_t{1} << 31), std::pair(u32, dim_t{1} << 32)}) {
        const af::dim4 longest(count), tooLong(1, count + 1), tooMany(count / 2 + 1, 2);
        const af::dtype wanted = type;
        const char* name = test::nameOf(type);
        EXPECT_TRUE(matches(af::range(longest, 0, type)(af::end), Host::column(type, {Number(count - 1)})));
        EXPECT_TRUE(matches(af::iota(longest, {1}, type)(af::end), Host::column(type, {Number(count - 1)})));
        EXPECT_TRUE(matches(af::range(tooLong, 0, type)(af::end), Host::column(type, {0})));
        EXPECT_TRUE(throws(AF_ERR_SIZE, {"range", "dims", name}, [&] { af::range(tooLong, 1, wanted); }));
        EXPECT_TRUE(throws(AF_ERR_SIZE, {"iota", "dims", name}, [&] { af::iota(tooMany, {1}, wanted); }));
    }
}

}  // namespace
}  // namespace kiln::test
