// Least squares and least norm, by kiln::lstsq and by af::solve.
#include <kiln/linalg.h>

#include <cmath>

#include "library/ratios.hpp"
#include "library/specimens.hpp"

namespace kiln::test {
namespace {

/// For a backward-stable method on the well-conditioned matrices of these tests.
constexpr double epsilons = 128;

struct Fit {
    Host x;
    Host residuals;
    Host rank;
};

/// Also expects the same of af::solve, where that promises it.
Fit fitted(const af::array& a, const Host& b, double tol = -1) {
    const Operand sides = makeOperand(model::convert(a.type(), b), View::offset);
    af::array x;
    af::array residuals;
    af::array rank;
    lstsq(x, residuals, rank, a, sides.array, tol);
    if (a.dims(0) != a.dims(1) && tol < 0) {
        EXPECT_TRUE(matches(af::solve(a, sides.array), x));
    }
    EXPECT_TRUE(matches(sides.array, sides.host));

    Fit fit{Host(x), Host(residuals), Host(rank)};
    const af::dim4& dims = b.dims();
    EXPECT_TRUE(hasForm(fit.x, a.type(), withShape(dims, a.dims(1), dims[1])));
    EXPECT_TRUE(hasForm(fit.residuals, partTypeOf(a.type()), withShape(dims, 1, dims[1])));
    EXPECT_TRUE(hasForm(fit.rank, s32, withShape(dims, 1, 1)));
    return fit;
}

Fit fitted(const Host& a, const Host& b, double tol = -1) { return fitted(a.upload(), b, tol); }

Host columnLengths(const Host& in) {
    const Host squares = model::map(f64, in, [](Number value) { return std::norm(value); });
    return model::map(f64, model::reduce(model::Reduction::sum, squares, 0),
                      [](Number sum) { return std::sqrt(sum); });
}

void expectLeastSquares(const Operand& in, dim_t sides) {
    const Host& a = in.host;
    const Host b = Host::random(a.type(), withShape(a.dims(), a.dims()[0], sides), 1);
    const Fit fit = fitted(in.array, b);
    const Host residual = model::map(c64, b, product(a, fit.x), std::minus());
    const Norms sizes = oneNorms(a) * oneNorms(fit.x) + oneNorms(b);
    const Host transposed = adjoint(a);
    EXPECT_TRUE(withinRounding(product(transposed, residual), Host(c64, fit.x.dims()),
                               oneNorms(transposed) * sizes, a));
    EXPECT_TRUE(withinRounding(fit.residuals, columnLengths(residual), sizes, a));
}

struct System {
    af::dim4 a;
    dim_t sides;
};

KILN_SUITE_OVER(LstsqOfType, everyBackendAndOracle(), lapackTypes);

TEST_P(LstsqOfType, LeavesAResidualOrthogonalToTheColumns) {
    forEachSpecimen(subject(), Family::any, [](const Operand& in) { expectLeastSquares(in, 2); });
}

TEST_P(LstsqOfType, FindsTheShortestSolutionAtEachRank) {
    for (const af::dim4& dims : {af::dim4(12, 7), {7, 7}, {7, 12}, {45, 33}, {33, 45}, {70, 9}, {9, 70}}) {
        const dim_t rows = dims[0];
        const dim_t full = std::min(rows, dims[1]);
        const Host u = orthonormal(subject(), rows, rows, 2);
        const Host v = orthonormal(subject(), dims[1], full, 3);
        const Host weights = Host::random(subject(), {rows, 2}, 4);
        const Host b = product(u, weights);

        // With a = u diag(s) v^H, the first `rank` weights are fitted and the rest are left over.
        std::vector<Host> matrices;
        std::vector<Host> solutions;
        std::vector<Host> residuals;
        const std::vector<dim_t> ranks{full - 1, full, 0, 1, full / 2};
        for (const dim_t rank : ranks) {
            const std::vector<Number> values = graded(rank, 0.5);
            const Host s = Host::generate(f64, full, [&](dim_t i) { return i < rank ? values[i] : 0; });
            const Host inverses = model::map(f64, s, [](Number x) { return x == 0.0L ? 0 : 1.0L / x; });
            matrices.push_back(
                model::convert(subject(), product(timesDiagonal(corner(u, rows, full), s), adjoint(v))));
            solutions.push_back(product(timesDiagonal(v, inverses), corner(weights, full, 2)));
            residuals.push_back(columnLengths(masked(weights, [&](dim_t i, dim_t) { return i >= rank; })));
        }

        SCOPED_TRACE(describe(subject(), dims));
        const Fit fit = fitted(batchOf(matrices), batchOf(std::vector(ranks.size(), b)));
        EXPECT_TRUE(matches(fit.rank, Host(s32, fit.rank.dims(), {ranks.begin(), ranks.end()})));
        EXPECT_TRUE(near(fit.x, batchOf(solutions), epsilons));
        EXPECT_TRUE(near(fit.residuals, batchOf(residuals), epsilons));

        const Fit alone = fitted(matrices.back(), b);
        EXPECT_EQ(alone.rank[0], Number(ranks.back()));
        EXPECT_TRUE(near(alone.x, solutions.back(), epsilons));
    }
}

// Sums of equal terms round the same way at every step.
TEST_P(LstsqOfType, FindsTheRankOfManyEqualColumns) {
    for (const af::dim4& dims : {af::dim4(2000, 40), {40, 2000}, {300, 100}}) {
        SCOPED_TRACE(describe(subject(), dims));
        const Fit fit = fitted(af::constant(1, dims, subject()),
                               Host::generate(f64, dims[0], [](dim_t i) { return i % 2; }));
        EXPECT_EQ(fit.rank[0], Number(1));
        EXPECT_TRUE(
            near(fit.x, Host::generate(subject(), dims[1], [&](dim_t) { return 0.5L / dims[1]; }), 2000));
    }
}

constexpr long double large = 0x1p30;
constexpr long double small = 0x1p-30;

/// Makes four columns of very different sizes out of three. The dependent ones are the smallest, or else
/// rounding would leave the shortest solution undetermined.
Host spreading() { return {f64, {3, 4}, {large, 0, 0, 0, 0, small, 0, 1, 0, 0, 0, 2 * small}}; }

TEST_P(LstsqOfType, FindsTheShortestSolutionInTheUnitsOfTheColumns) {
    for (const af::dim4& dims : {af::dim4(4, 3), {20, 3}, {20, 3, 2}}) {
        const Host basis = wellConditioned(subject(), dims, 5);
        const Fit fit = fitted(model::convert(subject(), product(basis, spreading())),
                               product(basis, Host::column(f64, {3, 4, 5})));
        const Host expected = model::tile(Host::column(f64, {3, 1, 4, 2}), withShape(dims, 1, 1));
        const Host units = Host::column(f64, {large, small, 1, small});
        EXPECT_TRUE(near(model::map(subject(), fit.x, units, std::multiplies()), expected, epsilons)) << dims;
        EXPECT_EQ(fit.rank[0], Number(3)) << dims;
    }
}

TEST_P(LstsqOfType, TakesTheRowsOfAWideMatrixInAnyUnits) {
    for (const af::dim4& dims : {af::dim4(20, 3), {20, 3, 2}}) {
        const Host basis = wellConditioned(subject(), dims, 6);
        const Host a = model::convert(subject(), adjoint(product(basis, spreading())));
        const Host x = product(basis, Host::column(f64, {3, 4, 5}));
        const Fit fit = fitted(a, product(a, x));
        EXPECT_TRUE(near(fit.x, x, epsilons)) << dims;
        EXPECT_EQ(fit.rank[0], Number(3)) << dims;
    }
}

TEST_P(LstsqOfType, TakesSidesAsLargeOrSmallAsTheMatrix) {
    for (const af::dim4& dims : {af::dim4(9, 4), {4, 9}, {9, 4, 2}, {4, 9, 2}}) {
        const Host a = wellConditioned(subject(), dims, 7);
        const Host b = Host::random(subject(), withShape(dims, dims[0], 1), 8);
        const Fit plain = fitted(a, b);
        for (const long double scale : {hugeIn(subject()), 1 / hugeIn(subject())}) {
            SCOPED_TRACE(testing::Message() << dims << " times " << scale);
            const Fit fit = fitted(times(a, scale), times(b, scale));
            EXPECT_TRUE(matches(fit.rank, plain.rank));
            EXPECT_TRUE(near(fit.x, plain.x, epsilons));
            EXPECT_TRUE(withinRounding(times(fit.residuals, 1 / scale), plain.residuals, oneNorms(b), a));
        }
    }
}

TEST_P(LstsqOfType, CutsTheRankAtTheTolerance) {
    // The columns are of one length, and the singular values are as 1 to 0.01.
    const Host a(subject(), {3, 2}, {1, 0.01, 0, 1, -0.01, 0});
    const Host b = Host::column(subject(), {2, 0.04, 0});
    const Fit both = fitted(a, b, 0.009);
    EXPECT_EQ(both.rank[0], Number(2));
    EXPECT_TRUE(near(both.x, Host::column(f64, {3, -1}), 100 * epsilons));
    const Fit one = fitted(a, b, 0.011);
    EXPECT_EQ(one.rank[0], Number(1));
    EXPECT_TRUE(near(one.x, Host::column(f64, {1, 1}), epsilons));
    EXPECT_TRUE(near(one.residuals, Host::column(f64, {0.04}), 100 * epsilons));
    EXPECT_EQ(fitted(Host(subject(), {3, 2}), b, 0).rank[0], Number(0));
}

KILN_SUITE_OVER(LstsqOfFullRank, everyBackend(), lapackTypes);

// With no more sides than unknowns, and with more; then with more matrices than unknowns, and with fewer.
TEST_P(LstsqOfFullRank, FitsTallSystemsOfAnySize) {
    const System systems[] = {{{2, 1}, 1},       {{3000, 7}, 2},    {{170, 140}, 1},  {{6, 5}, 5},
                              {{64, 16, 50}, 1}, {{6, 5, 3, 2}, 4}, {{90, 4, 3}, 2},  {{40, 3}, 9},
                              {{90, 70}, 71},    {{9, 3, 4, 5}, 4}, {{20, 6, 3}, 70}, {{90, 70, 2}, 5}};
    for (const auto& [dims, sides] : systems) {
        SCOPED_TRACE(describe(subject(), dims));
        expectLeastSquares(makeOperand(wellConditioned(subject(), dims, 9), View::dense), sides);
    }
}

// The solution of least norm is the one that is a combination of the rows.
TEST_P(LstsqOfFullRank, SolvesWideSystemsOfAnySize) {
    const System systems[] = {{{1, 2}, 1},       {{7, 300}, 2},    {{140, 170}, 3},  {{5, 6}, 9},
                              {{3, 9, 4, 5}, 2}, {{6, 20, 3}, 70}, {{70, 90, 2}, 5}, {{8, 32, 50}, 1}};
    for (const auto& [dims, sides] : systems) {
        SCOPED_TRACE(describe(subject(), dims));
        const Host a = wellConditioned(subject(), dims, 10);
        const Host x = product(adjoint(a), Host::random(subject(), withShape(dims, dims[0], sides), 11));
        EXPECT_TRUE(near(fitted(a, product(a, x)).x, x, epsilons));
    }
}

KILN_SUITE_OVER(LstsqInSlices, everyTarget(), lapackTypes);

// One block and a little more, several rounds of stacked triangles, and each side of the limits on columns.
TEST_P(LstsqInSlices, RecoversTheCoefficients) {
    const System systems[] = {{{65, 3}, 1},    {{129, 17, 9}, 2}, {{1025, 2, 3}, 1}, {{40001, 5}, 3},
                              {{9000, 33}, 1}, {{700, 64}, 1},    {{700, 65}, 1},    {{700, 128}, 2},
                              {{700, 129}, 1}, {{1100, 255}, 1},  {{1100, 256}, 1},  {{300, 2}, 254}};
    for (const auto& [dims, sides] : systems) {
        SCOPED_TRACE(describe(subject(), dims));
        const Host a = Host::randomWhole(subject(), dims, 17, -8, 8);
        const Host x = Host::randomWhole(subject(), withShape(dims, dims[1], sides), 18, -8, 8);
        const af::array b = af::matmul(a.upload(), x.upload());  // Exact, in whole numbers.
        EXPECT_TRUE(near(Host(af::solve(makeOperand(a, View::offset).array, b)), x, epsilons));
    }
}

// The mean of 0 to n - 1, which any lost or repeated row would move.
TEST_P(LstsqInSlices, CountsEveryRowOnce) {
    // Without vectors a slice is a chain of up to 256 reflections, each of which rounds.
    const double allowed = std::string_view(target().name) == "cpu_baseline" ? 64 : 16;
    for (const dim_t rows : {63, 1024, 2049, 300007}) {
        const af::array x = af::solve(af::constant(1, rows, subject()), af::range(rows).as(subject()));
        EXPECT_TRUE(near(Host(x), Host::column(f64, {(rows - 1) / 2.0L}), allowed)) << rows;
    }
}

TEST_P(LstsqInSlices, TakesRowsThatGrowOrShrinkBeyondTheRangeOfTheirSquares) {
    constexpr dim_t rows = 3000;
    const Host x = Host::column(subject(), {1, -2, 3});
    for (const long double end : {hugeIn(subject()), 1 / hugeIn(subject())}) {
        const Host weights = Host::generate(f64, rows, [&](dim_t i) {
            return std::exp2(std::round(std::log2(end) * (2.0L * i / rows - 1)));
        });
        const Host a = model::map(subject(), Host::randomWhole(subject(), {rows, 3}, 19, -8, 8), weights,
                                  std::multiplies());
        EXPECT_TRUE(near(fitted(a, product(a, x)).x, x, epsilons)) << end;
    }
}

TEST_P(LstsqInSlices, KeepsANanInTheLastRowToItsOwnSideOrMatrix) {
    constexpr dim_t rows = 2500;
    Host a = Host::generate(subject(), {rows, 1, 2}, [](dim_t) { return 2; });
    Host b = Host::generate(subject(), {rows, 2, 2}, [](dim_t) { return 6; });
    b.set(rows - 1, INFINITY);
    a.set(2 * rows - 1, NAN);
    const Fit fit = fitted(a, b);
    EXPECT_TRUE(matches(fit.rank, Host(s32, {1, 1, 2}, {1, -1})));
    EXPECT_NEAR(static_cast<double>(fit.x[1].real()), 3, 1e-5);
    for (const dim_t failed : {0, 2, 3}) EXPECT_TRUE(std::isnan(fit.x[failed].real())) << failed;
}

KILN_SUITE(Lstsq, everyBackendAndOracle());

// The normal equations would leave no digit, and a test of rank on the raw columns would drop several.
TEST_P(Lstsq, FitsAnIllConditionedPolynomial) {
    constexpr dim_t points = 33;
    constexpr dim_t terms = 12;
    const Host powers = Host::generate(f64, {points, terms}, [](dim_t i) {
        return std::pow(static_cast<long double>(i % points), i / points);
    });
    const Host coefficients = Host::generate(f64, terms, [](dim_t i) { return std::pow(32.0L, -i); });
    // Repeating the rows changes neither the solution nor the condition, but makes many slices.
    for (const dim_t repeats : {1, 100}) {
        const Host a = model::tile(powers, repeats);
        const Fit fit = fitted(a, product(a, coefficients));
        EXPECT_EQ(fit.rank[0], Number(terms));
        EXPECT_TRUE(matches(fit.x, coefficients, {.relative = 1e-6})) << repeats;
    }
}

TEST_P(Lstsq, TakesColumnsOfVeryDifferentSizes) {
    const Host a = wellConditioned(f32, {30, 3}, 12);
    const Host b = Host::random(f32, 30, 13);
    const Host scales = Host::column(f32, {0x1p40L, 1, 0x1p-40L});
    const Host x = fitted(model::convert(f32, timesDiagonal(a, scales)), b).x;
    EXPECT_TRUE(near(model::map(f32, x, scales, std::multiplies()), fitted(a, b).x, epsilons));
}

TEST_P(Lstsq, TakesRowsOfVeryDifferentWeights) {
    const Host a(f32, {4, 2}, {1e6, 1, 0, 0, 1e6, 0, 1, 1});
    EXPECT_TRUE(matches(fitted(a, Host::column(f32, {2e6, 1, 1, 1})).x, Host::column(f32, {1, 1}),
                        {.absolute = 1e-5}));
}

TEST_P(Lstsq, GivesAZeroColumnNoWeight) {
    const Fit fit = fitted(Host(f64, {3, 2}, {0, 0, 0, 1, 2, 2}), Host::column(f64, {2, 5, 3}));
    EXPECT_TRUE(near(fit.x, Host::column(f64, {0, 2}), epsilons));
    EXPECT_TRUE(near(fit.residuals, Host::column(f64, {std::sqrt(2.0L)}), epsilons));
    EXPECT_EQ(fit.rank[0], Number(1));
}

TEST_P(Lstsq, FindsARepeatedColumnAmongManyRows) {
    const Host basis = Host::random(f32, {20000, 2}, 14, 0, 1);
    const Host a = model::join(1, basis, corner(basis, 20000, 1));
    const Fit fit = fitted(a, product(basis, Host::column(f64, {2, 3})));
    EXPECT_EQ(fit.rank[0], Number(2));
    EXPECT_TRUE(near(fit.x, Host::column(f64, {1, 3, 1}), 1024));
}

TEST_P(Lstsq, GivesARankOfMinusOneWhereThereIsNoAnswer) {
    for (const af::dim4& dims : {af::dim4(6, 4, 3), {4, 4, 3}, {4, 6, 3}}) {
        Host a = wellConditioned(f64, dims, 15);
        a.set(a.indexOf({1, 3, 0, 0}), NAN);
        a.set(a.indexOf({2, 0, 2, 0}), INFINITY);
        const Fit fit = fitted(a, Host::random(f64, withShape(dims, dims[0], 1), 16));
        EXPECT_TRUE(matches(fit.rank, Host(s32, {1, 1, 3}, {-1, 4, -1}))) << dims;
    }
}

TEST_P(Lstsq, RefusesBadInput) {
    const af::array a = af::randu(4, 3);
    const auto fit = [&](const af::array& b, double tol = -1) {
        return [=] {
            af::array x;
            af::array residuals;
            af::array rank;
            lstsq(x, residuals, rank, a, b, tol);
        };
    };
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"lstsq", "4x3", "5x1"}, fit(af::randu(5))));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"lstsq", "4x1x2"}, fit(af::randu(4, 1, 2))));
    EXPECT_TRUE(throws(AF_ERR_DIFF_TYPE, {"lstsq", "f32", "f64"}, fit(af::randu(4, f64))));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"lstsq", "tol"}, fit(af::randu(4), NAN)));
}

}  // namespace
}  // namespace kiln::test
