// Operators and matrix products with sparse operands. On whole numbers all but quotients are exact.
#include "core/meter.hpp"
#include "library/sparse_host.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

constexpr std::array options{AF_MAT_NONE, AF_MAT_TRANS, AF_MAT_CTRANS};

Host combined(const Host& lhs, const Host& rhs, const std::function<Number(Number, Number)>& operation) {
    return model::map(lhs.type(), lhs, rhs, operation);
}

void expectSparseResults(const Host& x, const Host& y, const array& a, const array& b) {
    const af::storage storage = af::sparseGetStorage(a);
    SCOPED_TRACE(std::string(nameOf(storage)) + " with " + nameOf(af::sparseGetStorage(b)));
    EXPECT_TRUE(standsFor(a + b, storage, combined(x, y, std::plus())));
    EXPECT_TRUE(standsFor(a - b, storage, combined(x, y, std::minus())));
    EXPECT_TRUE(standsFor(a * b, storage, combined(x, y, std::multiplies())));
}

/// `other` is a dense array or a number, with the values `y`, none of which is zero.
template <class Other>
void expectMixedResults(const Host& x, const Host& y, af::storage storage, const Other& other) {
    SCOPED_TRACE(nameOf(storage));
    const Host products = combined(x, y, std::multiplies());
    const array a = disorderly(x, storage).upload();
    EXPECT_TRUE(matches(a + other, combined(x, y, std::plus())));
    EXPECT_TRUE(matches(other + a, combined(x, y, std::plus())));
    EXPECT_TRUE(matches(a - other, combined(x, y, std::minus())));
    EXPECT_TRUE(matches(other - a, combined(y, x, std::minus())));
    EXPECT_TRUE(standsFor(a * other, storage, products));

    const array tidy = orderly(x, storage).upload();
    EXPECT_TRUE(hasEntries(other * tidy, orderly(products, storage)));
    EXPECT_TRUE(hasEntries(tidy / other, orderly(combined(x, y, std::divides()), storage), {.ulps = 4}));
}

/// With `a`, whose values are `x`, on either side of `count` vectors, which may be a batch.
void expectProducts(const Host& x, const array& a, af::matProp sparseOption, af::matProp denseOption,
                    dim4 count, View view = View::dense) {
    SCOPED_TRACE(testing::Message() << nameOf(af::sparseGetStorage(a)) << ' ' << describe(x.type(), x.dims())
                                    << ", options " << sparseOption << " and " << denseOption << ", "
                                    << count);
    const Host taken = asOperand(x, sparseOption);
    const auto operand = [&](dim_t rows, dim_t columns) {
        if (denseOption != AF_MAT_NONE) std::swap(rows, columns);
        return makeOperand(Host::randomWhole(x.type(), {rows, columns, count[1], count[2]}, 9), view);
    };
    const Operand right = operand(taken.dims()[1], count[0]), left = operand(count[0], taken.dims()[0]);
    EXPECT_TRUE(matches(af::matmul(a, right.array, sparseOption, denseOption),
                        model::convert(x.type(), product(taken, asOperand(right.host, denseOption)))));
    EXPECT_TRUE(matches(af::matmul(left.array, a, denseOption, sparseOption),
                        model::convert(x.type(), product(asOperand(left.host, denseOption), taken))));
}

void expectProducts(const Host& x, const array& a) {
    for (const af::matProp option : {AF_MAT_NONE, AF_MAT_TRANS}) {
        for (const dim_t count : {1, 3}) expectProducts(x, a, option, AF_MAT_NONE, count);
    }
}

KILN_SUITE_OVER(SparseArithOfType, everyBackend(), lapackTypes);

TEST_P(SparseArithOfType, CombinesTwoSparseArraysInTheStorageOfTheLeft) {
    const Host x = mostlyZero(subject(), {13, 9}, 1), y = mostlyZero(subject(), {13, 9}, 2);
    for (const af::storage left : sparseStorages) {
        for (const af::storage right : sparseStorages) {
            expectSparseResults(x, y, orderly(x, left).upload(), orderly(y, right).upload());
            expectSparseResults(x, y, disorderly(x, left).upload(), disorderly(y, right).upload());
        }
    }
}

TEST_P(SparseArithOfType, CombinesWithDenseArraysAndNumbers) {
    const Host x = mostlyZero(subject(), {13, 9}, 3), y = Host::randomWhole(subject(), x.dims(), 4, 1, 8);
    for (const af::storage storage : sparseStorages) {
        expectMixedResults(x, y, storage, y.upload());
        expectMixedResults(x, Host::column(subject(), {2.5}), storage, 2.5);
    }
}

TEST_P(SparseArithOfType, MultipliesInEveryFormOnEitherSide) {
    const Host x = mostlyZero(subject(), {13, 9}, 5);
    for (const af::storage storage : sparseStorages) {
        const array a = disorderly(x, storage).upload();
        for (const af::matProp sparseOption : options) {
            for (const af::matProp denseOption : options) {
                for (const dim_t count : {1, 4}) expectProducts(x, a, sparseOption, denseOption, count);
            }
        }
    }
}

KILN_SUITE_OVER(SparseArithIn, everyBackend(), sparseStorages);

TEST_P(SparseArithIn, CombinesEqualDisjointAndEmptyPatterns) {
    const Host x = mostlyZero(f32, {40, 70}, 6), zeros(f32, x.dims());
    const Host rest = model::map(f32, x, [](Number value) { return value == Number(0) ? 2 : 0; });
    for (const auto& [left, right] : {std::pair{x, x}, {x, rest}, {x, zeros}, {zeros, x}, {zeros, zeros}}) {
        expectSparseResults(left, right, orderly(left, subject()).upload(),
                            orderly(right, subject()).upload());
    }
}

TEST_P(SparseArithIn, CombinesWithViews) {
    const Host x = mostlyZero(f32, {7, 5}, 7);
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        const Operand y = makeOperand(Host::randomWhole(f32, x.dims(), 8, 1, 8), view);
        expectMixedResults(x, y.host, subject(), y.array);
        EXPECT_TRUE(matches(y.array, y.host));
    }
}

TEST_P(SparseArithIn, KeepsItsEntriesWhateverADenseFactorHolds) {
    const Host x = mostlyZero(f32, {7, 5}, 9);
    const SparseHost given = orderly(x, subject());
    const Host nanElsewhere = model::map(f32, x, [](Number value) { return value == Number(0) ? NAN : 1; });
    EXPECT_TRUE(hasEntries(given.upload() * nanElsewhere.upload(), given));
    EXPECT_TRUE(hasEntries(given.upload() / nanElsewhere.upload(), given));

    SparseHost zeroed = given;
    zeroed.values = Host(f32, given.values.dims());
    EXPECT_TRUE(hasEntries(given.upload() * 0, zeroed));
}

TEST_P(SparseArithIn, PromotesTypes) {
    const Host x = mostlyZero(f64, {7, 5}, 10), y = mostlyZero(c32, x.dims(), 11);
    const array a = orderly(x, subject()).upload();
    const Host sums = model::map(c64, x, y, std::plus());
    EXPECT_TRUE(standsFor(a + orderly(y, subject()).upload(), subject(), sums));
    EXPECT_TRUE(matches(a + y.upload(), sums));
    EXPECT_TRUE(standsFor(a * y.upload(), subject(), model::map(c64, x, y, std::multiplies())));
}

TEST_P(SparseArithIn, AssignsCompoundResultsAndLeavesItsTwins) {
    const Host x = mostlyZero(f32, {7, 5}, 12), y = mostlyZero(f32, x.dims(), 13);
    const SparseHost given = disorderly(x, subject());
    const array twin = given.upload(), b = orderly(y, AF_STORAGE_CSR).upload();
    const auto formula = [](Number p, Number q) { return ((p + q) * 6.0L - q) / 2.0L * q; };
    array a = twin;
    a += b;
    a *= 6;
    a -= b;
    a /= 2;
    a *= y.upload();
    const Host expected = combined(x, y, formula);
    EXPECT_TRUE(standsFor(a, subject(), expected));
    a += y.upload();
    a -= twin;
    EXPECT_TRUE(matches(a, combined(combined(expected, y, std::plus()), x, std::minus())));
    EXPECT_TRUE(hasEntries(twin, given));
}

TEST_P(SparseArithIn, MultipliesAnyShape) {
    for (const dim4& dims : std::vector<dim4>{{1, 40}, {40, 1}, {65, 33}, {1030, 5}}) {
        const Host x = mostlyZero(f32, dims, 14);
        expectProducts(x, orderly(x, subject()).upload());
    }
}

TEST_P(SparseArithIn, MultipliesOneVeryLongRowAmongEmptyOnes) {
    const Host x =
        masked(Host::randomWhole(f32, {3, 5003}, 15, 1, 8), [](dim_t row, dim_t) { return row == 1; });
    expectProducts(x, orderly(x, subject()).upload());
}

// cuSPARSE may refuse a matrix with more entries than elements.
TEST_P(SparseArithIn, MultipliesMoreEntriesThanItHasElements) {
    const Host x = Host::randomWhole(f32, {3, 2}, 16, 1, 8);
    expectProducts(x, disorderly(x, subject()).upload());
}

TEST_P(SparseArithIn, MultipliesWithoutEntries) {
    for (const dim4& dims : std::vector<dim4>{{4, 3}, {0, 3}, {4, 0, 1}}) {
        const array a = orderly(Host(f32, dims), subject()).upload();
        const Host ones = Host::generate(f32, {dims[1], 2}, [](dim_t) { return 1; });
        EXPECT_TRUE(matches(af::matmul(a, ones.upload()), Host(f32, {dims[0], 2})));
    }
}

TEST_P(SparseArithIn, MultipliesViewsAndBatches) {
    const Host x = mostlyZero(f32, {13, 9}, 17);
    const array a = orderly(x, subject()).upload();
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        for (const dim4& count : std::vector<dim4>{1, 33, {1, 3}, {4, 3, 2}}) {
            expectProducts(x, a, AF_MAT_NONE, AF_MAT_NONE, count, view);
            expectProducts(x, a, AF_MAT_TRANS, AF_MAT_TRANS, count, view);
        }
    }
}

TEST_P(SparseArithIn, TakesPartInTheShorthandsAndChainsOfMatmul) {
    const Host x = mostlyZero(f64, {6, 6}, 18), y = Host::randomWhole(f64, x.dims(), 19);
    const Host xT = model::transpose(x), yT = model::transpose(y);
    const array a = orderly(x, subject()).upload(), b = y.upload();
    const auto realProduct = [](const Host& lhs, const Host& rhs) {
        return model::convert(f64, product(lhs, rhs));
    };
    EXPECT_TRUE(matches(af::matmulNT(a, b), realProduct(x, yT)));
    EXPECT_TRUE(matches(af::matmulTN(a, b), realProduct(xT, y)));
    EXPECT_TRUE(matches(af::matmulTT(b, a), realProduct(yT, xT)));
    EXPECT_TRUE(matches(af::matmul(a.T(), b), realProduct(xT, y)));
    EXPECT_TRUE(matches(af::matmul(b, a, b), realProduct(realProduct(y, x), y)));
}

// Its places, counted column after column, do not fit 32 bits.
TEST_P(SparseArithIn, NeedsLittleMemoryForAHugeMatrixOfFewEntries) {
    constexpr dim_t order = 100000, last = order - 1;
    const std::vector<Entry> entries{{last, 0, 2}, {7, last, 3}, {last, last, 4}, {7, last, 5}};
    const Host x = Host::randomWhole(f32, order, 20, 1, 8);
    Host expected(f32, order);
    for (const auto& [row, column, value] : entries) {
        expected.set(row, expected[row] + (value + value) * x[column]);
        if (row == column) expected.set(row, expected[row] + value * value * x[column]);
    }

    const Meter meter;
    const array a = fromEntries(f32, {order, order}, entries, subject()).upload();
    const array b = af::sparseConvertTo(a, subject() == AF_STORAGE_CSR ? AF_STORAGE_CSC : AF_STORAGE_CSR);
    EXPECT_EQ(a.elements(), order * order);
    EXPECT_EQ(af::sparseGetNNZ(b), 3);
    EXPECT_EQ(af::sparseGetNNZ(af::sparseConvertTo(a, subject())), 3);
    EXPECT_TRUE(matches(af::matmul(a * 3 - b + a * b.T(), x.upload()), expected));
    const array steps = af::range(order);
    EXPECT_EQ(
        af::sum<double>(af::sparseGetValues(a * (af::tile(steps, 1, order) - af::tile(steps.T(), order)))),
        2 * last + 8 * (7 - last));
    EXPECT_LT(meter.peakBytes(), 64U << 20U);
}

TEST_P(SparseArithIn, RefusesBadOperands) {
    const array dense = af::constant(1, 3, 4), other = af::constant(1, 5, 2);
    const array a = af::sparse(dense, subject());
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"operator+", "3x4", "5x2"}, [&] { a + af::sparse(other); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"operator*", "3x4", "5x2"}, [&] { a* other; }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"operator-", "3x4", "5x2"}, [&] { other - a; }));
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"operator/", "sparse"}, [&] { a / a; }));
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"operator/", "sparse"}, [&] { dense / a; }));
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"operator/", "sparse"}, [&] { 1 / a; }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"matmul", "3x4", "5x2"}, [&] { af::matmul(a, other); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"matmul", "3x4", "5x2"}, [&] { af::matmul(other, a); }));
    EXPECT_TRUE(throws(AF_ERR_DIFF_TYPE, {"matmulNT", "f64"}, [&] { af::matmulNT(a, dense.as(f64)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"matmulNT", "sparse"}, [&] { af::matmulNT(a, a); }));
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"matmul"}, [&] { af::matmul(a, dense.T(), AF_MAT_SYM); }));
}

}  // namespace
}  // namespace kiln::test
