#include <kiln/linalg.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "library/ratios.hpp"
#include "library/specimens.hpp"

namespace kiln::test {
namespace {

std::vector<Number> valuesOf(const Host& batch, dim_t matrix) {
    std::vector<Number> values(batch.dims()[0]);
    for (dim_t i = 0; i < std::ssize(values); ++i) values[i] = batch[matrix * std::ssize(values) + i];
    return values;
}

void expectOrdered(const Host& values, af::dtype type, const af::dim4& dims) {
    ASSERT_TRUE(hasForm(values, type, withShape(dims, dims[0], 1)));
    const auto parts = [](Number value) { return std::pair(value.real(), value.imag()); };
    for (dim_t i = 0; i < matrixCount(values); ++i)
        EXPECT_TRUE(std::ranges::is_sorted(valuesOf(values, i), {}, parts)) << "matrix " << i;
}

/// `in` is what `given` stands for.
void expectEigh(const af::array& given, bool isUpper, const Host& in) {
    af::array w;
    af::array v;
    eigh(w, v, given, isUpper);
    const Host values(w);
    const Host vectors(v);
    ASSERT_NO_FATAL_FAILURE(expectOrdered(values, partTypeOf(in.type()), in.dims()));
    ASSERT_TRUE(hasForm(vectors, in.type(), in.dims()));
    EXPECT_TRUE(hasOrthonormalColumns(vectors));
    EXPECT_TRUE(reproduces(product(timesDiagonal(vectors, values), adjoint(vectors)), in));

    const Host alone(eigh(given, isUpper));
    expectOrdered(alone, values.type(), in.dims());
    EXPECT_TRUE(withinRounding(alone, values, oneNorms(values), in));
}

KILN_SUITE_OVER(EighOfType, everyBackendAndOracle(), lapackTypes);

TEST_P(EighOfType, GivesAscendingValuesAndOrthonormalVectors) {
    forEachSpecimen(subject(), Family::hermitian,
                    [](const Operand& in) { expectEigh(in.array, true, in.host); });
}

TEST_P(EighOfType, ReadsOnlyOneTriangle) {
    for (const af::dim4& dims : squaresOfEachPath) {
        const Host whole = positiveDefinite(subject(), dims, 1);
        for (const bool isUpper : {false, true}) {
            SCOPED_TRACE(describe(subject(), dims) + (isUpper ? " upper" : " lower"));
            expectEigh(masked(whole, triangle(isUpper), NAN).upload(), isUpper, whole);
        }
    }
}

/// Eigenvalues can be too ill-conditioned to compare, but the sums of their powers are traces.
void expectSpectrum(const Host& values, const Host& in) {
    ASSERT_NO_FATAL_FAILURE(expectOrdered(values, complexTypeOf(in.type()), in.dims()));
    const dim_t order = in.dims()[0];
    const Norms norms = oneNorms(in);
    for (dim_t matrix = 0; matrix < matrixCount(in); ++matrix) {
        SCOPED_TRACE("matrix " + std::to_string(matrix));
        const Host a = matrixAt(in, matrix);
        const std::vector<Number> spectrum = valuesOf(values, matrix);
        Number sum = 0;
        Number sumOfSquares = 0;
        for (dim_t i = 0; i < order; ++i) {
            sum += spectrum[i] - a(i, i);
            sumOfSquares += spectrum[i] * spectrum[i] - a(i, i) * a(i, i);
            for (dim_t j = 0; j < i; ++j) sumOfSquares -= 2.0L * a(i, j) * a(j, i);
            if (isComplex(in.type())) continue;
            EXPECT_EQ(std::ranges::count(spectrum, std::conj(spectrum[i])),
                      std::ranges::count(spectrum, spectrum[i]));
        }
        const long double bound = 15 * order * epsilonOf(in.type()) * norms[matrix] * order;
        EXPECT_LE(std::abs(sum), bound);
        EXPECT_LE(std::abs(sumOfSquares), 2 * bound * norms[matrix]);
    }
}

/// Each of the distinct `expected` values is found. Equal real parts may round either way, and so be
/// reordered.
void expectValues(const Host& in, const std::vector<Number>& expected, double epsilons) {
    for (const Host& batch : {in, batchOf({in, in})}) {
        const std::vector<Number> actual = valuesOf(Host(eig(batch.upload())), matrixCount(batch) - 1);
        for (const Number wanted : expected) {
            const auto isNear = [&](Number value) {
                return std::abs(value - wanted) <= epsilons * epsilonOf(in.type());
            };
            EXPECT_EQ(std::ranges::count_if(actual, isNear), 1)
                << wanted << " in " << testing::PrintToString(actual);
        }
    }
}

void expectEig(const Operand& in) {
    const Host& a = in.host;
    af::array w;
    af::array v;
    eig(w, v, in.array);
    const Host values(w);
    const Host vectors(v);
    ASSERT_NO_FATAL_FAILURE(expectSpectrum(values, a));
    ASSERT_TRUE(hasForm(vectors, values.type(), a.dims()));
    EXPECT_TRUE(withinRounding(product(a, vectors), timesDiagonal(vectors, values),
                               oneNorms(a) * oneNorms(vectors), a));

    const Host squares = model::map(f64, vectors, [](Number value) { return std::norm(value); });
    const Host lengths = model::reduce(model::Reduction::sum, squares, 0);
    const Host ones = Host::generate(f64, lengths.dims(), [](dim_t) { return 1; });
    EXPECT_TRUE(withinRounding(lengths, ones, oneNorms(ones), a));
}

KILN_SUITE_OVER(EigOfType, everyBackendAndOracle(), lapackTypes);

TEST_P(EigOfType, GivesOrderedValuesAndVectorsOfLengthOne) {
    forEachSpecimen(subject(), Family::square, expectEig);
}

// In complex arithmetic, the vector of one of its repeated real eigenvalues comes out almost imaginary.
TEST_P(EigOfType, GivesVectorsForRepeatedRealValues) {
    // clang-format off
    const Host a(subject(), {8, 8}, {0,  0,  0,  0,  0,  1,  0,  0,
                                     0,  0,  0,  0,  0, -1,  0,  0,
                                     0,  0,  0,  0, -1,  1,  0,  0,
                                     0,  0,  0,  0,  1,  0,  0,  0,
                                     1,  0,  0,  1,  0,  0, -1,  0,
                                     0,  0, -1,  1,  0,  0,  0,  0,
                                     0,  0,  0,  0,  1,  0,  0, -1,
                                    -1,  0,  0,  1,  0,  0,  1,  0});
    // clang-format on
    expectEig(makeOperand(batchOf({a, a}), View::dense));
}

TEST_P(EigOfType, GivesTheValuesAlone) {
    forEachSpecimen(subject(), Family::square,
                    [](const Operand& in) { expectSpectrum(Host(eig(in.array)), in.host); });
}

TEST_P(EigOfType, FindsTheRootsOfUnityOfACycle) {
    for (const dim_t order : {2, 3, 4, 7, 16, 35}) {
        std::vector<Number> roots(order);
        for (dim_t k = 0; k < order; ++k)
            roots[k] = std::polar(1.0L, 2 * std::numbers::pi_v<long double> * k / order);
        expectValues(cyclicPermutation(subject(), order), roots, 15.0 * order);
    }
}

TEST_P(EigOfType, FindsTheAngleOfARotation) {
    for (const long double angle : {1e-3L, 1.0L, std::numbers::pi_v<long double> / 2}) {
        const Number turn = std::polar(1.0L, angle);
        const Host rotation(subject(), {2, 2}, {turn.real(), turn.imag(), -turn.imag(), turn.real()});
        expectValues(rotation, {turn, std::conj(turn)}, 30);
    }
}

// (x - 1) (x + 2) (x^2 - 2x + 5) = x^4 - x^3 + x^2 + 9x - 10
TEST_P(EigOfType, FindsTheRootsOfAPolynomial) {
    const Host companion(subject(), {4, 4}, {0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 10, -9, -1, 1});
    expectValues(companion, {1, -2, {1, 2}, {1, -2}}, 1024);
}

// Two swaps that are weakly joined, on which the usual shifts make no progress: (x^2 - 1)^2 = weak^2.
TEST_P(EigOfType, SeparatesCloseValues) {
    const long double weak = 0x1p-10;
    const Host swaps(subject(), {4, 4}, {0, 1, 0, 0, 1, 0, weak, 0, 0, 0, 0, 1, weak, 0, 1, 0});
    const long double outer = std::sqrt(1 + weak);
    const long double inner = std::sqrt(1 - weak);
    expectValues(swaps, {-outer, -inner, inner, outer}, 60);
}

}  // namespace
}  // namespace kiln::test
