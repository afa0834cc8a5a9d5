#include <atomic>
#include <cmath>
#include <thread>

#include "library/matrices.hpp"

namespace kiln::test {
namespace {

constexpr std::array matmulTypes{s8, f16, f32, f64, c32, c64};
constexpr std::array dotTypes{f16, f32, f64, c32, c64};
constexpr std::array options{AF_MAT_NONE, AF_MAT_TRANS, AF_MAT_CTRANS};

/// Small whole numbers, so that every product is exact.
Host wholeNumbers(af::dtype type, const af::dim4& dims, std::uint64_t seed) {
    return Host::randomWhole(type, dims, seed, -3, 3);
}

Host expectedProduct(const Host& lhs, const Host& rhs) {
    return model::convert(lhs.type() == s8 ? f32 : lhs.type(), product(lhs, rhs));
}

/// The shapes are those of the operands once the options have been applied.
void expectProducts(af::dtype type, const af::dim4& left, const af::dim4& right) {
    SCOPED_TRACE(describe(type, left) + " times " + describe(type, right));
    const Host lhs = wholeNumbers(type, left, 1);
    const Host rhs = wholeNumbers(type, right, 2);
    const Host expected = expectedProduct(lhs, rhs);
    for (const af::matProp lhsOption : options) {
        const af::array a = asOperand(lhs, lhsOption).upload();
        for (const af::matProp rhsOption : options) {
            const af::array b = asOperand(rhs, rhsOption).upload();
            EXPECT_TRUE(matches(af::matmul(a, b, lhsOption, rhsOption), expected))
                << "options " << lhsOption << " and " << rhsOption;
        }
    }
}

KILN_SUITE_OVER(MatmulOfType, everyBackend(), matmulTypes);

TEST_P(MatmulOfType, MultipliesAnyShapeInAnyForm) {
    const std::array<dim_t, 3> shapes[] = {{1, 1, 1},   {1, 37, 1}, {19, 1, 23},  {33, 17, 1},
                                           {1, 17, 33}, {3, 5, 7},  {65, 130, 31}};
    for (const auto& [rows, inner, columns] : shapes)
        expectProducts(subject(), {rows, inner}, {inner, columns});
}

TEST_P(MatmulOfType, StretchesBatches) {
    const std::array<dim_t, 4> batches[] = {{3, 2, 3, 2}, {1, 1, 3, 2}, {3, 2, 1, 1},
                                            {1, 4, 1, 4}, {3, 1, 1, 2}, {1, 3, 2, 1},
                                            {2, 3, 2, 1}, {1, 2, 3, 2}, {2, 1, 2, 3}};
    for (const auto& [z, w, otherZ, otherW] : batches) {
        for (const dim_t columns : {1, 3})
            expectProducts(subject(), {5, 4, z, w}, {4, columns, otherZ, otherW});
    }
}

TEST_P(MatmulOfType, ReadsViews) {
    const std::pair<af::dim4, af::dim4> shapes[] = {{{9, 7}, {7, 5}},
                                                    {{1, 7}, {7, 1}},
                                                    {{8, 8, 3}, {8, 8, 3}},
                                                    {{9, 7}, {7, 1, 3}},
                                                    {{9, 7}, {7, 2, 3, 2}}};
    for (const View view : allViews) {
        for (const auto& [left, right] : shapes) {
            SCOPED_TRACE(describe(subject(), right) + " " + nameOf(view));
            const Operand lhs = makeOperand(wholeNumbers(subject(), left, 3), view);
            const Operand rhs = makeOperand(wholeNumbers(subject(), right, 4), view);
            EXPECT_TRUE(matches(af::matmul(lhs.array, rhs.array), expectedProduct(lhs.host, rhs.host)));
        }
    }
}

KILN_SUITE(Matmul, everyBackend());

TEST_P(Matmul, AgreesWithTheOracleOnLargeMatrices) {
    const Host lhs = Host::random(c32, {257, 130, 2}, 12, -1, 1);
    const Host rhs = Host::random(c32, {129, 257}, 13, -1, 1);
    EXPECT_TRUE(
        agreesWithOracle([&] { return af::matmul(lhs.upload(), rhs.upload(), AF_MAT_CTRANS, AF_MAT_TRANS); },
                         {.absolute = 2e-4}));
}

TEST_P(Matmul, ReadsSlicesOfABatch) {
    const Host in = wholeNumbers(f32, {4, 4, 5, 4}, 5);
    const model::Pick all{0, 4};
    const model::Region regions[] = {
        {all, all, {1, 3}, {1, 2}}, {all, all, {0, 3, 2}, {0, 2, 3}}, {all, all, {4, 3, -1}, {3, 2, -2}}};
    for (const model::Region& region : regions) {
        const af::array part = in.upload()(af::span, af::span, region[2].seq(), region[3].seq());
        const Host values = model::slice(in, region);
        EXPECT_TRUE(matches(af::matmul(part, part), expectedProduct(values, values)));
    }
}

TEST_P(Matmul, MultipliesManySmallMatrices) {
    const Host lhs = wholeNumbers(f32, {2, 2, 66000}, 6);
    const Host rhs = wholeNumbers(f32, {2, 1, 66000}, 7);
    EXPECT_TRUE(matches(af::matmul(lhs.upload(), rhs.upload()), expectedProduct(lhs, rhs)));
}

// TF32 keeps 10 bits of a factor, and would lose the last bit of these.
TEST_P(Matmul, KeepsEveryBitOfF32) {
    const Host in = Host::generate(f32, {256, 256}, [](dim_t i) { return 1 + std::ldexp(2 * i + 1, -23); });
    EXPECT_TRUE(matches(af::matmul(in.upload(), identity(f32, in.dims()).upload()), in));
}

// A sum in f16 would stop growing at 2048, and one in s8 would wrap.
TEST_P(Matmul, SumsNarrowTypesInF32) {
    const af::array halves = af::constant(1, 20000, 2, f16);
    EXPECT_TRUE(matches(af::matmulTN(halves, halves), Host(f16, {2, 2}, {20000, 20000, 20000, 20000})));
    const af::array bytes = af::constant(-128, 100, s8);
    EXPECT_TRUE(matches(af::matmulTN(bytes, bytes), Host::column(f32, {1638400})));
}

TEST_P(Matmul, IgnoresWhatItsMemoryHeldBefore) {
    for (const dim_t columns : {1, 16}) {
        af::constant(af::NaN, 16, columns).eval();
        const Host rhs = wholeNumbers(f32, {300, columns}, 8);
        const Host lhs = wholeNumbers(f32, {16, 300}, 9);
        EXPECT_TRUE(matches(af::matmul(lhs.upload(), rhs.upload()), expectedProduct(lhs, rhs)));
    }
}

TEST_P(Matmul, ServesSeveralThreadsAtOnce) {
    std::atomic<int> wrong = 0;
    const auto multiply = [&](dim_t count) {
        af::setBackend(backend());
        const Host in = wholeNumbers(f64, {24, 24, count}, count);
        const Host expected = expectedProduct(in, in);
        const af::array a = in.upload();
        for (int round = 0; round < 20; ++round)
            wrong += Host(af::matmul(a, a)).bytes() != expected.bytes() ? 1 : 0;
    };
    {
        const std::jthread single(multiply, 1);
        const std::jthread batch(multiply, 40);
        multiply(30);
    }
    EXPECT_EQ(wrong, 0);
}

TEST_P(Matmul, TakesEmptyOperands) {
    EXPECT_TRUE(matches(af::matmul(af::array(0, 3, f64), af::randu(3, 2, f64)), Host(f64, {0, 2})));
    EXPECT_TRUE(matches(af::matmul(af::array(3, 0, f64), af::array(0, 2, f64)), Host(f64, {3, 2})));
}

TEST_P(Matmul, RefusesBadInput) {
    const af::array a = af::constant(1, 3, 4);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"matmul", "inner sizes", "3x4", "5x2"},
                       [&] { af::matmul(a, af::randu(5, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"4x3 once transposed"}, [&] { af::matmulTN(a, af::randu(4, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_BATCH, {"axis 2", "3x3x2"},
                       [] { af::matmul(af::randu(3, 3, 2), af::randu(3, 3, 3)); }));
    EXPECT_TRUE(throws(AF_ERR_DIFF_TYPE, {"f32", "f64"}, [&] { af::matmulNT(a, a.as(f64)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"s32"}, [&] { af::matmulNT(a.as(s32), a.as(s32)); }));
    const af::array tall = af::constant(1, dim_t{1} << 40);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"too large"}, [&] { af::matmulNT(tall, tall); }));
    EXPECT_EQ(af::sum<float>(af::matmulNT(a, a)), 36);
}

KILN_SUITE_OVER(DotOfType, everyBackend(), dotTypes);

TEST_P(DotOfType, ConjugatesEitherSide) {
    const Operand lhs = makeOperand(wholeNumbers(subject(), 1025, 10), View::stepped);
    const Operand rhs = makeOperand(wholeNumbers(subject(), 1025, 11), View::offset);
    for (const af::matProp lhsOption : {AF_MAT_NONE, AF_MAT_CONJ}) {
        for (const af::matProp rhsOption : {AF_MAT_NONE, AF_MAT_CONJ}) {
            const Host row = lhsOption == AF_MAT_CONJ ? adjoint(lhs.host) : model::transpose(lhs.host);
            const Host column = rhsOption == AF_MAT_CONJ ? model::transpose(adjoint(rhs.host)) : rhs.host;
            EXPECT_TRUE(
                matches(af::dot(lhs.array, rhs.array, lhsOption, rhsOption), expectedProduct(row, column)));
        }
    }
}

KILN_SUITE(Dot, everyBackend());

TEST_P(Dot, MultipliesF16InF32) {
    const af::array lhs = Host::column(f16, {1000, 1000, 1}).upload();
    const af::array rhs = Host::column(f16, {1000, -1000, 7}).upload();
    EXPECT_TRUE(matches(af::dot(lhs, rhs), Host::column(f16, {7})));
}

TEST_P(Dot, GivesNothingForNothing) { EXPECT_TRUE(af::dot(af::array(), af::array()).isempty()); }

TEST_P(Dot, RefusesBadInput) {
    const af::array x = af::randu(4);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"dot", "4x1", "5x1"}, [&] { af::dot(x, af::randu(5)); }));
    EXPECT_TRUE(throws(AF_ERR_BATCH, {"columns", "4x2"}, [&] { af::dot(x, af::randu(4, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_DIFF_TYPE, {"f32", "c32"}, [&] { af::dot(x, x.as(c32)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"s8"}, [&] { af::dot(x.as(s8), x.as(s8)); }));
}

}  // namespace
}  // namespace kiln::test
