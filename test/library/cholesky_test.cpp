#include <cmath>

#include "library/ratios.hpp"
#include "library/specimens.hpp"

namespace kiln::test {
namespace {

void expectFactor(const Host& factor, bool isUpper, const Host& in) {
    ASSERT_TRUE(hasForm(factor, in.type(), in.dims()));
    EXPECT_TRUE(isTriangular(factor, triangle(isUpper)));
    EXPECT_TRUE(
        reproduces(isUpper ? product(adjoint(factor), factor) : product(factor, adjoint(factor)), in));
}

KILN_SUITE_OVER(CholeskyOfType, everyBackendAndOracle(), lapackTypes);

TEST_P(CholeskyOfType, GivesEitherTriangle) {
    forEachSpecimen(subject(), Family::positiveDefinite, [](const Operand& in) {
        for (const bool isUpper : {false, true}) {
            af::array factor;
            EXPECT_EQ(af::cholesky(factor, in.array, isUpper), 0);
            expectFactor(Host(factor), isUpper, in.host);
        }
    });
}

TEST_P(CholeskyOfType, NeitherReadsNorWritesTheOtherTriangle) {
    for (const af::dim4& dims : squaresOfEachPath) {
        const Host whole = positiveDefinite(subject(), dims, 1);
        for (const bool isUpper : {false, true}) {
            SCOPED_TRACE(describe(subject(), dims) + (isUpper ? " upper" : " lower"));
            af::array factor;
            EXPECT_EQ(af::cholesky(factor, masked(whole, triangle(isUpper), NAN).upload(), isUpper), 0);
            expectFactor(Host(factor), isUpper, whole);

            af::array inPlace = masked(whole, triangle(isUpper), 7).upload();
            EXPECT_EQ(af::choleskyInPlace(inPlace, isUpper), 0);
            EXPECT_TRUE(matches(inPlace, masked(Host(factor), triangle(isUpper), 7), {.ulps = 4}));
        }
    }
}

TEST_P(CholeskyOfType, NamesTheFirstMinorThatIsNotPositive) {
    for (const af::dim4& dims : squaresOfEachPath) {
        const dim_t last = dims[2] - 1;
        const dim_t row = dims[0] - 3;
        for (const float bad : {-1.0F, 0.0F, NAN, INFINITY}) {
            SCOPED_TRACE(describe(subject(), dims) + " with " + std::to_string(bad));
            Host in = positiveDefinite(subject(), dims, 2);
            in.set(in.indexOf({row, row, last, 0}), bad);
            af::array factor;
            EXPECT_EQ(af::cholesky(factor, in.upload()), row + 1);
            EXPECT_TRUE(isAllNan(matrixAt(Host(factor), last)));
            if (last > 0) expectFactor(matrixAt(Host(factor), 0), true, matrixAt(in, 0));

            af::array inPlace = in.upload();
            EXPECT_EQ(af::choleskyInPlace(inPlace, false), row + 1);
            EXPECT_TRUE(isAllNan(matrixAt(Host(inPlace), last)));
        }
    }
}

TEST_P(CholeskyOfType, ReportsTheFirstMatrixThatHasNoFactor) {
    const Host definite(subject(), {2, 2}, {4, 2, 2, 2});
    const Host indefinite(subject(), {2, 2}, {1, 2, 2, 1});
    const Host semidefinite(subject(), {2, 2}, {1, 1, 1, 1});
    const Host offDiagonalNan(subject(), {2, 2}, {1, NAN, NAN, 1});
    const Host zero(subject(), {2, 2});
    af::array factor;
    for (const Host& failsSecond : {indefinite, semidefinite, offDiagonalNan}) {
        EXPECT_EQ(af::cholesky(factor, failsSecond.upload()), 2);
        EXPECT_EQ(af::cholesky(factor, batchOf({definite, zero, failsSecond}).upload()), 1);
        EXPECT_EQ(af::cholesky(factor, batchOf({failsSecond, definite, zero}).upload()), 2);
        EXPECT_TRUE(isAllNan(matrixAt(Host(factor), 0)));
        EXPECT_TRUE(matches(matrixAt(Host(factor), 1), Host(subject(), {2, 2}, {2, 0, 1, 1}), {.ulps = 4}));
        EXPECT_TRUE(isAllNan(matrixAt(Host(factor), 2)));
    }
}

}  // namespace
}  // namespace kiln::test
