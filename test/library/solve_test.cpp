// Square systems, by solve, solveLU and inverse. Other shapes are in lstsq_test.cpp.
#include <cmath>

#include "library/ratios.hpp"
#include "library/specimens.hpp"

namespace kiln::test {
namespace {

/// For a backward-stable method on the well-conditioned matrices of these tests.
constexpr double epsilons = 128;

Host rounded(af::dtype type, const Host& in) { return model::convert(type, in); }

struct System {
    af::dim4 a;
    dim_t sides;

    af::dim4 x() const { return withShape(a, a[1], sides); }
};

Host solved(const Host& a, const Host& b, af::matProp option = AF_MAT_NONE) {
    const af::array left = a.upload();
    const af::array right = b.upload();
    Host x(af::solve(left, right, option));
    EXPECT_EQ(x.type(), a.type());
    EXPECT_TRUE(matches(left, a));
    EXPECT_TRUE(matches(right, b));
    return x;
}

af::array solveByFactors(const af::array& a, const af::array& b) {
    af::array packed;
    af::array swaps;
    af::lu(packed, swaps, a);
    const Operand factors = makeOperand(Host(packed), View::offset);
    const Operand pivot = makeOperand(Host(swaps), View::stepped);
    af::array x = af::solveLU(factors.array, pivot.array, b);
    EXPECT_TRUE(matches(factors.array, factors.host));
    EXPECT_TRUE(matches(pivot.array, pivot.host));
    return x;
}

void expectSolutions(const Operand& a, dim_t sides) {
    const Host x = Host::random(a.host.type(), System{a.host.dims(), sides}.x(), 1);
    const Operand b = makeOperand(rounded(x.type(), product(a.host, x)), View::offset);
    EXPECT_TRUE(solves(a.host, Host(af::solve(a.array, b.array)), b.host));
    EXPECT_TRUE(solves(a.host, Host(solveByFactors(a.array, b.array)), b.host));
    EXPECT_TRUE(matches(b.array, b.host));
}

KILN_SUITE_OVER(SolveOfType, everyBackendAndOracle(), lapackTypes);

TEST_P(SolveOfType, LeavesASmallResidual) {
    forEachSpecimen(subject(), Family::invertible, [](const Operand& a) { expectSolutions(a, 3); });
}

TEST_P(SolveOfType, Inverts) {
    forEachSpecimen(subject(), Family::invertible, [](const Operand& a) {
        const Host x(af::inverse(a.array));
        const Host one = identity(x.type(), a.host.dims());
        // A stable method need only make the residual on one side small.
        if (!solves(a.host, x, one)) {
            EXPECT_TRUE(solves(adjoint(a.host), adjoint(x), one));
        }
    });
}

TEST_P(SolveOfType, ReadsOnlyTheTriangle) {
    const System systems[] = {{{1, 1}, 1}, {{70, 70}, 1}, {{9, 9}, 20}, {{7, 7, 3, 2}, 3}, {{40, 40, 2}, 2}};
    for (const System& system : systems) {
        const double small = 1.0 / static_cast<double>(system.a[0]);
        const Host offDiagonal = Host::random(subject(), system.a, 11, -small, small);
        const Host x = Host::random(subject(), system.x(), 12);
        for (const af::matProp side : {AF_MAT_UPPER, AF_MAT_LOWER}) {
            for (const bool unit : {false, true}) {
                SCOPED_TRACE(describe(subject(), system.a) + (side == AF_MAT_UPPER ? " upper" : " lower") +
                             (unit ? " unit" : ""));
                const auto isInside = triangle(side == AF_MAT_UPPER);
                const auto isRead = [&](dim_t i, dim_t j) { return isInside(i, j) && !(unit && i == j); };
                const Host a = masked(masked(offDiagonal, std::not_equal_to(), unit ? 1 : 3), isInside);
                const auto option = static_cast<af::matProp>(side | (unit ? AF_MAT_DIAG_UNIT : 0));
                EXPECT_TRUE(near(solved(masked(a, isRead, NAN), rounded(subject(), product(a, x)), option), x,
                                 epsilons));
            }
        }
    }
}

TEST_P(SolveOfType, GivesNanForAPivotOfZero) {
    for (const af::dim4& dims : squaresOfEachPath) {
        SCOPED_TRACE(describe(subject(), dims));
        const dim_t last = dims[2] - 1;
        Host a = masked(positiveDefinite(subject(), dims, 2), std::less_equal());
        a.set(a.indexOf({2, 2, last, 0}), 0);
        // Even with sides that can be met.
        const Host b = rounded(subject(), product(a, identity(f64, withShape(dims, dims[0], 2))));
        const Host inverse(af::inverse(a.upload()));
        EXPECT_TRUE(isAllNan(matrixAt(inverse, last)));
        for (const Host& x :
             {solved(a, b), solved(a, b, AF_MAT_UPPER), Host(solveByFactors(a.upload(), b.upload()))}) {
            EXPECT_TRUE(isAllNan(matrixAt(x, last)));
            if (last == 0) continue;
            EXPECT_TRUE(solves(matrixAt(a, 0), matrixAt(x, 0), matrixAt(b, 0)));
        }
    }
    const Host singular(subject(), {2, 2}, {1, 2, 2, 4});
    EXPECT_TRUE(isAllNan(solved(singular, Host::column(subject(), {1, 2}))));
    const Host inverses(af::inverse(batchOf({singular, identity(subject(), {2, 2})}).upload()));
    EXPECT_TRUE(isAllNan(matrixAt(inverses, 0)));
    EXPECT_TRUE(matches(matrixAt(inverses, 1), identity(subject(), {2, 2})));
}

// The first side holds a NaN, the second an infinity, and the third has a solution that overflows.
TEST_P(SolveOfType, SpoilsOnlyTheColumnsThatAreNotFinite) {
    for (const af::dim4& dims : {af::dim4(3, 3), {3, 3, 2}, {5, 3}, {3, 5, 2}}) {
        SCOPED_TRACE(describe(subject(), dims));
        const Host a = times(identity(subject(), dims), 0.25);
        Host b(subject(), withShape(dims, dims[0], 4));
        const std::array<Number, 4> firstRow{NAN, INFINITY, highestOf(subject()), 1};
        for (dim_t i = 0; i < 4 * dims[2]; ++i) b.set(i * dims[0], firstRow[i % 4]);

        std::vector solutions{solved(a, b)};
        if (dims[0] == dims[1]) {
            solutions.push_back(solved(a, b, AF_MAT_UPPER));
            solutions.emplace_back(solveByFactors(a.upload(), b.upload()));
        }
        for (const Host& x : solutions) {
            EXPECT_TRUE(isAllNan(corner(x, dims[1], 3)));
            EXPECT_TRUE(near(corner(model::flip(x, 1), dims[1], 1),
                             times(identity(f64, withShape(dims, dims[1], 1)), 4), epsilons));
        }
    }
}

KILN_SUITE_OVER(LargeSolveOfType, everyBackend(), lapackTypes);

TEST_P(LargeSolveOfType, TakesManyRowsSidesOrMatrices) {
    const System systems[] = {
        {{200, 200}, 2}, {{33, 33}, 40}, {{9, 9, 2}, 70}, {{16, 16, 70}, 1}, {manyLargeMatrices, 2}};
    for (const auto& [dims, sides] : systems) {
        SCOPED_TRACE(describe(subject(), dims));
        expectSolutions(makeOperand(Host::random(subject(), dims, 3), View::dense), sides);
    }
}

KILN_SUITE(Solve, everyBackend());

TEST_P(Solve, GivesNanForSomeOfManyLargeMatrices) {
    Host a = Host::random(f32, manyLargeMatrices, 4);
    const dim_t order = a.dims()[0];
    for (dim_t row = 0; row < order; ++row) a.set(a.indexOf({row, 40, 3, 0}), 0);
    a.set(a.indexOf({100, 7, 5, 0}), NAN);
    a.set(a.indexOf({0, 0, 9, 0}), INFINITY);
    const Host b = Host::random(f32, withShape(a.dims(), order, 1), 5);
    const Host x = solved(a, b);
    for (dim_t i = 0; i < matrixCount(a); ++i) {
        const bool isSpoiled = i == 3 || i == 5 || i == 9;
        EXPECT_TRUE(isSpoiled ? isAllNan(matrixAt(x, i))
                              : solves(matrixAt(a, i), matrixAt(x, i), matrixAt(b, i)))
            << i;
    }
}

TEST_P(Solve, ReadsViews) {
    const System systems[] = {{{9, 9}, 2}, {{12, 5}, 2}, {{5, 12}, 2}};
    for (const View view : allViews) {
        for (const System& system : systems) {
            SCOPED_TRACE(describe(f64, system.a) + " " + nameOf(view));
            // A broadcast repeats the first matrix of the batch.
            const Operand a = makeOperand(wellConditioned(f64, {system.a[0], system.a[1], 2}, 14), view);
            const Operand b = makeOperand(Host::random(f64, {system.a[0], system.sides, 2}, 15), view);
            EXPECT_TRUE(near(Host(af::solve(a.array, b.array)), solved(a.host, b.host), epsilons));
        }
    }
}

TEST_P(Solve, ReadsViewsOfTriangles) {
    const Host triangles = masked(Host::random(f32, {6, 6, 3, 2}, 16, -1, 1), std::not_equal_to(), 4);
    const Host b = Host::random(f32, {6, 2, 3, 2}, 17);
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        const Operand a = makeOperand(triangles, view);
        EXPECT_TRUE(near(Host(af::solve(a.array, b.upload(), AF_MAT_LOWER)), solved(a.host, b, AF_MAT_LOWER),
                         epsilons));
    }
    const auto twoOfThree = [](const Host& in) -> af::array {
        return in.upload()(af::span, af::span, af::seq(2), af::span);
    };
    EXPECT_TRUE(near(Host(af::solve(twoOfThree(triangles), twoOfThree(b), AF_MAT_LOWER)),
                     Host(twoOfThree(solved(triangles, b, AF_MAT_LOWER))), epsilons));
}

// More than a GPU's grid holds along its second and third axes.
TEST_P(Solve, SolvesManyTinySystems) {
    constexpr dim_t count = 66000;
    const Host x = Host::random(f32, {1, 1, count}, 18);
    for (const dim_t rows : {1, 2}) {
        const Host a = Host::random(f32, {rows, 1, count}, 19, 1, 2);
        EXPECT_TRUE(near(solved(a, rounded(f32, product(a, x))), x, epsilons));
    }
}

TEST_P(Solve, RunsWhereItsOperandsLive) {
    const Host a = wellConditioned(f64, {3, 8, 5}, 24);
    const Host b = Host::random(f64, {3, 1, 5}, 25);
    const af::array left = a.upload();
    const af::array right = b.upload();
    const BackendScope elsewhere(oracle);
    const af::array x = af::solve(left, right);
    EXPECT_EQ(af::getBackendId(x), backend());
    EXPECT_TRUE(near(Host(x), solved(a, b), epsilons));
    EXPECT_TRUE(throws(AF_ERR_ARR_BKND_MISMATCH, {"solve"}, [&] { af::solve(left, b.upload()); }));
}

TEST_P(Solve, TakesEmptyInputAndRefusesBadInput) {
    const af::array a = af::randu(4, 3);
    const af::array b = af::randu(4);
    EXPECT_TRUE(af::solve(af::array(), af::array()).isempty());
    EXPECT_TRUE(af::solve(a, af::array(4, 0, f32)).isempty());

    EXPECT_TRUE(
        throws(AF_ERR_SIZE, {"solve", "row counts", "4x3", "5x1"}, [&] { af::solve(a, af::randu(5)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"batches", "4x1x2"}, [&] { af::solve(a, af::randu(4, 1, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"square", "4x3"}, [&] { af::solve(a, b, AF_MAT_UPPER); }));
    EXPECT_TRUE(throws(AF_ERR_DIFF_TYPE, {"f32", "f64"}, [&] { af::solve(a, b.as(f64)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"b is s32"}, [&] { af::solve(a, b.as(s32)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"a is f16"}, [&] { af::solve(a.as(f16), b.as(f16)); }));
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"solve"}, [&] { af::solve(a, b, AF_MAT_SYM); }));
    EXPECT_TRUE(
        throws(AF_ERR_NOT_SUPPORTED, {"inverse"}, [] { af::inverse(af::randu(3, 3), AF_MAT_UPPER); }));
}

TEST_P(Solve, RefusesFactorsThatDoNotFit) {
    const af::array a = identity(f32, {3, 3}).upload();
    const af::array b = af::randu(3);
    const auto swaps = [](const std::vector<Number>& rows) { return Host::column(s32, rows).upload(); };
    const af::array none = swaps({1, 2, 3});
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"solveLU", "2x1"}, [&] { af::solveLU(a, swaps({1, 2}), b); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"solveLU", "4x1"}, [&] { af::solveLU(a, none, af::randu(4)); }));
    EXPECT_TRUE(throws(AF_ERR_DIFF_TYPE, {"solveLU", "f64"}, [&] { af::solveLU(a, none, b.as(f64)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"solveLU", "f32"}, [&] { af::solveLU(a, none.as(f32), b); }));
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"solveLU"}, [&] { af::solveLU(a, none, b, AF_MAT_TRANS); }));
    for (const long double row : {0, 4, -1, 1 << 30})
        EXPECT_TRUE(throws(AF_ERR_ARG, {"solveLU", "piv"}, [&] {
            af::solveLU(a, swaps({1, row, 3}), b);
        })) << row;
}

}  // namespace
}  // namespace kiln::test
