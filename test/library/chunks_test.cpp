// kiln::LeastSquares, against problems whose answers are known by construction.
#include <cmath>

#include "core/meter.hpp"
#include "library/hard_polynomial.hpp"
#include "library/specimens.hpp"
#include "stress/rationing_manager.hpp"

namespace kiln::test {
namespace {

constexpr double epsilons = 128;

/// With a = u diag(s) v^H and b = u weights, the first `rank` weights are fitted and the rest are left over.
struct Problem {
    Problem(af::dtype type, dim_t rows, dim_t unknowns, dim_t sides, dim_t rank) {
        const dim_t full = std::min(rows, unknowns);
        const dim_t spanned = std::min(rows, unknowns + 3);
        const Host u = orthonormal(type, rows, spanned, 2);
        const Host v = orthonormal(type, unknowns, full, 3);
        const Host weights = Host::random(type, {spanned, sides}, 4);
        const std::vector<Number> values = graded(rank, 0.5);
        const Host s = Host::generate(f64, full, [&](dim_t i) { return i < rank ? values[i] : 0; });
        const Host inverses =
            model::map(f64, s, [](Number value) { return value == 0.0L ? 0 : 1.0L / value; });
        const Host squares = model::map(f64, masked(weights, [&](dim_t i, dim_t) { return i >= rank; }),
                                        [](Number value) { return std::norm(value); });

        a = model::convert(type, product(timesDiagonal(corner(u, rows, full), s), adjoint(v))).upload();
        b = model::convert(type, product(u, weights)).upload();
        x = product(timesDiagonal(v, inverses), corner(weights, full, sides));
        residuals = model::map(f64, model::reduce(model::Reduction::sum, squares, 0),
                               [](Number sum) { return std::sqrt(sum); });
    }

    af::array a;
    af::array b;
    Host x{f64, 1};
    Host residuals{f64, 1};
};

LeastSquares inChunks(const af::array& a, const af::array& b, dim_t chunkRows) {
    LeastSquares problem;
    for (dim_t first = 0; first < a.dims(0); first += chunkRows) {
        const af::seq rows(first, std::min(first + chunkRows, a.dims(0)) - 1);
        problem.add(a(rows, af::span, af::span), b(rows, af::span, af::span));
    }
    return problem;
}

void expectSolves(const LeastSquares& chunks, const Problem& problem, dim_t rank) {
    af::array x;
    af::array residuals;
    af::array found;
    chunks.solve(x, residuals, found);
    EXPECT_EQ(chunks.rows(), problem.a.dims(0));
    EXPECT_EQ(x.type(), problem.a.type());
    EXPECT_EQ(residuals.type(), partTypeOf(problem.a.type()));
    EXPECT_EQ(found.scalar<int>(), rank);
    EXPECT_TRUE(near(Host(x), problem.x, epsilons));
    EXPECT_TRUE(matches(residuals, model::convert(residuals.type(), problem.residuals),
                        {.absolute = 8 * epsilons * epsilonOf(x.type())}));
}

KILN_SUITE_OVER(ChunksOfType, everyBackendAndOracle(), lapackTypes);

TEST_P(ChunksOfType, GiveTheAnswerOfTheWholeAtEachRank) {
    for (const auto& [rows, unknowns, sides] :
         {std::array<dim_t, 3>{61, 7, 2}, {40, 1, 1}, {50, 3, 9}, {6, 11, 2}}) {
        for (const dim_t rank : {std::min(rows, unknowns), std::min(rows, unknowns) / 2}) {
            const Problem problem(subject(), rows, unknowns, sides, rank);
            for (const dim_t chunkRows : {1, 5, 23, 100}) {
                SCOPED_TRACE(testing::Message()
                             << rows << "x" << unknowns << " of rank " << rank << " by " << chunkRows);
                expectSolves(inChunks(problem.a, problem.b, chunkRows), problem, rank);
            }
        }
    }
}

TEST_P(ChunksOfType, TakeSeveralSlicesAtOnce) {
    const Problem problem(subject(), 5000, 6, 2, 6);
    expectSolves(inChunks(problem.a, problem.b, 2300), problem, 6);
}

TEST_P(ChunksOfType, TakeMoreColumnsThanTheBackendsOwnKernel) {
    const Problem problem(subject(), 40, 3, 300, 3);
    expectSolves(inChunks(problem.a, problem.b, 17), problem, 3);
}

TEST_P(ChunksOfType, MergeAndRestore) {
    const Problem problem(subject(), 90, 5, 2, 5);
    LeastSquares first = inChunks(problem.a.rows(0, 59), problem.b.rows(0, 59), 25);
    const LeastSquares before = first;
    const LeastSquares second = inChunks(problem.a.rows(60, 89), problem.b.rows(60, 89), 4);
    first.merge({});
    first.merge({second.factor(), second.unknowns(), second.rows(), second.type()});
    expectSolves(first, problem, 5);
    EXPECT_EQ(before.rows(), 60);

    // Each row twice leaves the answer as it was.
    first.merge(first);
    EXPECT_EQ(first.rows(), 180);
    EXPECT_TRUE(near(Host(first.solve()), problem.x, epsilons));
}

TEST_P(ChunksOfType, KeepATriangleWithTheProductsOfTheColumns) {
    for (const dim_t rows : {4, 9, 70}) {
        const Host both = Host::random(subject(), {rows, 5, 2}, 1);
        const af::array whole = both.upload();
        const af::array a = whole(af::span, af::seq(4), af::span);
        const Host factor(inChunks(a, whole(af::span, 4, af::span), 30).factor());
        ASSERT_EQ(factor.dims(), af::dim4(5, 5, 2));
        EXPECT_TRUE(matches(factor, masked(factor, std::less_equal())));
        EXPECT_TRUE(near(model::convert(subject(), product(adjoint(factor), factor)),
                         product(adjoint(both), both), epsilons));
    }
}

TEST_P(ChunksOfType, GiveNanOnlyWhereThereIsNoAnswer) {
    for (const dim_t sides : {2, 300}) {
        const Problem problem(subject(), 40, 3, sides, 3);
        for (const double bad : {af::NaN, af::Inf}) {
            af::array b = problem.b;
            b(21, 1) = bad;
            const af::array x = inChunks(problem.a, b, 15).solve();
            EXPECT_TRUE(near(Host(x.col(0)), corner(problem.x, 3, 1), epsilons));
            EXPECT_TRUE(isAllNan(Host(x.col(1))));

            af::array a = problem.a;
            a(21, 1) = bad;
            EXPECT_TRUE(isAllNan(Host(inChunks(a, problem.b, 15).solve())));
        }
    }
}

KILN_SUITE(Chunks, everyBackendAndOracle());

// In f32, long sums of equal terms leave errors that would pass for rank.
TEST_P(Chunks, FindTheRankOfEqualColumnsInSinglePrecision) {
    af::array x;
    af::array residuals;
    af::array rank;
    inChunks(af::constant(0.1, 6000, 8), af::constant(0.8, 6000), 2000).solve(x, residuals, rank);
    EXPECT_EQ(rank.scalar<int>(), 1);
    EXPECT_TRUE(matches(x, af::constant(1, 8), {.relative = 1e-5}));
}

// The rank of a wide matrix is that with its rows scaled, which a triangle would not keep.
TEST_P(Chunks, RestoreAWideProblemWithATinyRow) {
    const Problem problem(f32, 3, 5, 1, 3);
    const af::array scales = {1.0F, 0x1p-30F, 1.0F};
    const LeastSquares chunks = inChunks(problem.a * scales, problem.b * scales, 2);
    EXPECT_EQ(chunks.factor().dims(), af::dim4(3, 6));
    EXPECT_TRUE(near(Host(LeastSquares(chunks.factor(), 5, 3, f32).solve()), problem.x, epsilons));
}

TEST_P(Chunks, FitColumnsWhoseLengthsPassTheRangeOfTheirType) {
    const af::array a = af::constant(2e38, 100);
    EXPECT_TRUE(matches(inChunks(a, a / 2, 50).solve(), af::constant(0.5, 1), {.ulps = 2}));
}

TEST_P(Chunks, KeepTheDigitsOfAnIllConditionedPolynomial) {
    const auto [a, b, exact] = HardPolynomial();
    EXPECT_TRUE(matches(inChunks(a.upload(), b.upload(), 5).solve(), exact, {.relative = 1e-8}));
}

TEST_P(Chunks, HoldNoMoreMemoryForMoreRows) {
    const std::size_t before = memory().usedBytes;
    LeastSquares problem;
    for (int chunk = 0; chunk < 30; ++chunk)
        problem.add(af::randu(chunk % 2 ? 1000 : 3, 8), af::randu(chunk % 2 ? 1000 : 3));
    EXPECT_LE(memory().usedBytes - before, sizeof(double) * 18 * 9 + af::getMemStepSize());
}

TEST_P(Chunks, MergeAcrossBackendsButTakeChunksFromOne) {
    const Problem problem(f64, 30, 4, 1, 4);
    LeastSquares here = inChunks(problem.a.rows(0, 9), problem.b.rows(0, 9), 10);
    const af::Backend other = backend() == oracle ? AF_BACKEND_CPU : oracle;
    const af::array a = to(problem.a.rows(10, 29), other);
    const af::array b = to(problem.b.rows(10, 29), other);
    EXPECT_TRUE(throws(AF_ERR_ARR_BKND_MISMATCH, {"kiln::LeastSquares::add"}, [&] { here.add(a, b); }));
    here.merge(inChunks(a, b, 20));
    expectSolves(here, problem, 4);
    EXPECT_EQ(af::getBackendId(here.solve()), backend());
}

TEST_P(Chunks, GiveEmptyResultsForNoRows) {
    LeastSquares problem;
    problem.add(af::array(), af::array());
    problem.add(af::array(0, 3, f64), af::array(0, 1, f64));
    EXPECT_EQ(problem.rows(), 0);
    EXPECT_TRUE(problem.solve().isempty());
    EXPECT_EQ(LeastSquares(problem.factor(), 0, 0, problem.type()).rows(), 0);
}

TEST_P(Chunks, RefuseWhatDoesNotFitAndStayAsTheyWere) {
    const Problem problem(f32, 20, 3, 2, 3);
    LeastSquares chunks = inChunks(problem.a, problem.b, 20);
    const auto adding = [&](const af::dim4& a, const af::dim4& b, af::dtype type = f32) {
        return [=, &chunks] { chunks.add(af::array(a, type), af::array(b, type)); };
    };
    EXPECT_TRUE(
        throws(AF_ERR_SIZE, {"kiln::LeastSquares::add", "a is 5x4", "must be 5x3"}, adding({5, 4}, {5, 2})));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"b is 5x1", "must be 5x2"}, adding({5, 3}, {5, 1})));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"a is 5x3x2"}, adding({5, 3, 2}, {5, 2, 2})));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"row counts differ"}, adding({5, 3}, {4, 2})));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"both need columns"}, adding({5, 3}, {5, dim_t{0}})));
    EXPECT_TRUE(throws(AF_ERR_DIFF_TYPE, {"a is f64", "were f32"}, adding({5, 3}, {5, 2}, f64)));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"a is s32"}, adding({5, 3}, {5, 2}, s32)));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"kiln::LeastSquares::merge", "1x2 and 1x3", "1x3 and 1x2"},
                       [&] { chunks.merge(inChunks(problem.b, problem.a, 20)); }));
    EXPECT_TRUE(throws(AF_ERR_DIFF_TYPE, {"other", "f64"}, [&] {
        chunks.merge({chunks.factor(), 3, 20, f64});
    }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"2^63"}, [&] { chunks.merge({chunks.factor(), 3, LLONG_MAX, f32}); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"tol is NaN"}, [&] { chunks.solve(af::NaN); }));
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"LeastSquares"}, [&] { capture({}, adding({5, 3}, {5, 2})); }));
    expectSolves(chunks, problem, 3);

    EXPECT_TRUE(throws(AF_ERR_ARG, {"rows is 0"}, [&] { chunks = {chunks.factor(), 3, 0, f32}; }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"factor is f64", "c64"}, [&] {
        chunks = {chunks.factor(), 3, 20, c32};
    }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"factor is 5x4"}, [&] { chunks = {chunks.factor().T(), 3, 20, f32}; }));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"problem"}, kiln_least_squares_merge(nullptr, chunks.get())));
}

TEST_P(Chunks, LoseNothingWhenMemoryRunsOut) {
    const Problem problem(f32, 60, 3, 1, 3);
    RationingManager manager;
    LeastSquares chunks;
    int grants = 0;
    while (chunks.rows() < 60) {
        const af::seq rows(chunks.rows(), chunks.rows() + 19);
        manager.refuseAfter(grants++);
        try {
            chunks.add(problem.a(rows, af::span), problem.b(rows));
            grants = 0;
        } catch (const af::exception& error) {
            ASSERT_EQ(error.err(), AF_ERR_NO_MEM) << error.what();
        }
    }
    manager.relent();
    expectSolves(chunks, problem, 3);
}

}  // namespace
}  // namespace kiln::test
