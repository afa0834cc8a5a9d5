#include <algorithm>
#include <cmath>
#include <numeric>

#include "library/ratios.hpp"
#include "library/specimens.hpp"

namespace kiln::test {
namespace {

/// For each matrix, the rows that lower upper holds.
using Orders = std::vector<std::vector<dim_t>>;

void readOrders(Orders& orders, const Host& pivot, const af::dim4& dims, bool isSwaps) {
    const dim_t length = isSwaps ? std::min(dims[0], dims[1]) : dims[0];
    ASSERT_TRUE(hasForm(pivot, s32, withShape(dims, length, 1)));
    std::vector<dim_t> rows(dims[0]);
    std::iota(rows.begin(), rows.end(), 0);
    for (dim_t first = 0; first < pivot.elements(); first += length) {
        std::vector<dim_t>& order = orders.emplace_back(rows);
        for (dim_t i = 0; i < length; ++i) {
            const auto entry = static_cast<dim_t>(pivot[first + i].real());
            if (isSwaps) {
                std::swap(order[i], order.at(entry - 1));
            } else {
                order[i] = entry;
            }
        }
        ASSERT_TRUE(std::ranges::is_permutation(order, rows));
    }
}

void expectProduct(const Host& lower, const Host& upper, const Host& pivot, bool isSwaps, const Host& in) {
    Orders orders;
    ASSERT_NO_FATAL_FAILURE(readOrders(orders, pivot, in.dims(), isSwaps));
    const dim_t rows = in.dims()[0];
    const dim_t size = rows * in.dims()[1];
    Host permuted = in;
    for (dim_t i = 0, count = in.elements(); i < count; ++i)
        permuted.copy(i, in, i - i % rows + orders[i / size][i % rows]);
    EXPECT_TRUE(reproduces(product(lower, upper), permuted));
}

Host unitLower(const Host& in) { return masked(masked(in, std::greater()), std::not_equal_to(), 1); }

void expectLu(const Operand& in) {
    const af::dim4& dims = in.host.dims();
    const dim_t inner = std::min(dims[0], dims[1]);
    af::array l;
    af::array u;
    af::array pivot;
    af::lu(l, u, pivot, in.array);
    const Host lower(l);
    const Host upper(u);
    ASSERT_TRUE(hasForm(lower, in.host.type(), withShape(dims, dims[0], inner)));
    ASSERT_TRUE(hasForm(upper, in.host.type(), withShape(dims, inner, dims[1])));
    EXPECT_TRUE(matches(lower, unitLower(lower)));
    EXPECT_TRUE(isTriangular(upper, std::less_equal()));
    expectProduct(lower, upper, Host(pivot), false, in.host);
}

void expectPacked(const Host& packed, const Host& pivot, bool isSwaps, const Host& in) {
    const af::dim4& dims = in.dims();
    const dim_t inner = std::min(dims[0], dims[1]);
    ASSERT_TRUE(hasForm(packed, in.type(), dims));
    expectProduct(unitLower(corner(packed, dims[0], inner)),
                  masked(corner(packed, inner, dims[1]), std::less_equal()), pivot, isSwaps, in);
}

KILN_SUITE_OVER(LuOfType, everyBackendAndOracle(), lapackTypes);

TEST_P(LuOfType, GivesTwoTrianglesAndAnOrderOfRows) { forEachSpecimen(subject(), Family::any, expectLu); }

TEST_P(LuOfType, PacksAsLapackDoes) {
    forEachSpecimen(subject(), Family::any, [](const Operand& in) {
        af::array packed;
        af::array swaps;
        af::lu(packed, swaps, in.array);
        expectPacked(Host(packed), Host(swaps), true, in.host);
    });
}

TEST_P(LuOfType, PacksInPlaceWithEitherKindOfPivot) {
    for (const af::dim4& dims : {af::dim4(9, 6), {6, 9, 2, 2}, {67, 9, 2}}) {
        for (const bool isSwaps : {false, true}) {
            SCOPED_TRACE(describe(subject(), dims) + (isSwaps ? " swaps" : " rows"));
            Operand in = makeOperand(Host::random(subject(), dims, 1), View::offset);
            af::array packed;
            af::array pivot;
            af::lu(packed, pivot, in.array, isSwaps);
            expectPacked(Host(packed), Host(pivot), isSwaps, in.host);
            af::luInPlace(pivot, in.array, isSwaps);
            expectPacked(Host(in.array), Host(pivot), isSwaps, in.host);
        }
    }
}

KILN_SUITE(Lu, everyBackend());

TEST_P(Lu, FactorizesManyLargeMatricesOfWhichSomeAreSingular) {
    Host in = Host::random(c32, manyLargeMatrices, 2);
    for (dim_t row = 0; row < in.dims()[0]; ++row) in.set(in.indexOf({row, 40, 3, 0}), 0);
    expectLu(makeOperand(in, View::dense));
}

// Their rounding errors are equal too, and shrink at each step until a pivot is subnormal.
TEST_P(Lu, FactorizesEqualColumns) {
    for (const af::dtype type : {f32, f64}) {
        for (const std::uint64_t seed : {1, 2, 3, 4}) {
            const Host column = Host::random(type, 70, seed);
            expectLu(makeOperand(Host::generate(type, {70, 70}, [&](dim_t i) { return column[i % 70]; }),
                                 View::dense));
        }
    }
}

// Its corners, and so its last pivots, are subnormal.
TEST_P(Lu, FactorizesAGaussian) {
    for (const auto& [type, width] : {std::pair(f32, 8.0L), {f64, 1.0L}}) {
        const auto height = [width = width](dim_t i) {
            return std::exp(-static_cast<long double>((i - 25) * (i - 25)) / width);
        };
        const Host bell =
            Host::generate(type, {50, 50}, [&](dim_t i) { return height(i % 50) * height(i / 50); });
        expectLu(makeOperand(bell, View::dense));
    }
}

Number determinant(const af::array& in) {
    double re = 0;
    double im = 0;
    check(af_det(&re, &im, in.get()));
    return {re, im};
}

testing::AssertionResult hasDeterminant(const af::array& in, Number expected) {
    return matches(Host::column(c64, {determinant(in)}), Host::column(c64, {expected}),
                   {.relative = 16 * in.dims(0) * epsilonOf(in.type())});
}

af::array diagonal(af::dtype type, const std::vector<Number>& values) {
    const dim_t order = std::ssize(values);
    return model::convert(type, timesDiagonal(identity(f64, {order, order}), Host::column(c64, values)))
        .upload();
}

KILN_SUITE_OVER(DetOfType, everyBackendAndOracle(), lapackTypes);

TEST_P(DetOfType, IsTheProductOfTheEigenvalues) {
    const Number phase = isComplex(subject()) ? Number(0.6, 0.8) : -1;
    for (const int order : {1, 2, 7, 70}) {
        std::vector<Number> values = graded(order, 0.5);
        values[0] = -3;
        const Number expected =
            std::reduce(values.begin(), values.end(), std::pow(phase, order), std::multiplies());
        for (const View view : {View::dense, View::offset, View::transposed}) {
            const Operand in = makeOperand(times(withEigenvalues(subject(), values, 3), phase), view);
            EXPECT_TRUE(hasDeterminant(in.array, expected)) << order << " " << nameOf(view);
            EXPECT_TRUE(matches(in.array, in.host));
        }
    }
}

TEST_P(DetOfType, HasTheSignOfAPermutation) {
    for (const dim_t order : {2, 3, 4, 5, 66, 67})
        EXPECT_EQ(determinant(cyclicPermutation(subject(), order).upload()), Number(order % 2 == 0 ? -1 : 1))
            << order;
}

TEST_P(DetOfType, OverflowsOnlyBeyondADouble) {
    const long double large = 0x1p100;
    const auto ofPowers = [&](dim_t first, long double firstValue, dim_t then) {
        std::vector<Number> values(first, firstValue);
        values.resize(first + then, 1 / firstValue);
        return determinant(diagonal(subject(), values));
    };
    // Twelve would be beyond a double, and 170 beyond a long double.
    EXPECT_EQ(ofPowers(180, large, 170), Number(0x1p1000));
    EXPECT_EQ(ofPowers(180, 1 / large, 170), Number(0x1p-1000));
    EXPECT_EQ(ofPowers(11, -large, 0), Number(-INFINITY));
    EXPECT_EQ(ofPowers(11, 1 / large, 0), Number(0));

    const long double huge = hugeIn(subject());
    EXPECT_TRUE(hasDeterminant(diagonal(subject(), {huge, huge, 3, 1 / huge, -1 / huge}), -3));
    const long double subnormal = partTypeOf(subject()) == f32 ? 0x1p-140L : 0x1p-1060L;
    EXPECT_TRUE(hasDeterminant(diagonal(subject(), {subnormal, large, 1}), subnormal * large));
}

TEST_P(DetOfType, IsZeroIfSingularAndNanIfThereIsNoAnswer) {
    EXPECT_EQ(determinant(Host(subject(), {2, 2}, {1, 2, 2, 4}).upload()), Number(0));
    EXPECT_EQ(determinant(Host(subject(), {3, 3}).upload()), Number(0));
    for (const float bad : {NAN, INFINITY})
        EXPECT_TRUE(std::isnan(determinant(Host(subject(), {2, 2}, {1, 0, bad, 1}).upload()).real())) << bad;
}

KILN_SUITE(Det, everyBackend());

TEST_P(Det, ComesInEachScalarType) {
    EXPECT_EQ(af::det<float>(diagonal(f32, {2, -3})), -6);
    EXPECT_EQ(af::det<double>(diagonal(f64, {2, -3})), -6);
    EXPECT_EQ(af::det<af::cfloat>(diagonal(c32, {2, {1, -3}})), af::cfloat(2, -6));
    EXPECT_EQ(af::det<af::cdouble>(diagonal(c64, {2, {1, -3}})), af::cdouble(2, -6));
}

TEST_P(Det, IsOneForNothingAndRefusesBadInput) {
    EXPECT_EQ(af::det<double>(af::array()), 1);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"det", "square", "3x2"}, [] { af::det<float>(af::randu(3, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_BATCH, {"det", "3x3x2"}, [] { af::det<float>(af::randu(3, 3, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"det", "s32"}, [] { af::det<float>(af::randu(3, 3, s32)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"det", "f16"}, [] { af::det<float>(af::randu(3, 3, f16)); }));
}

}  // namespace
}  // namespace kiln::test
