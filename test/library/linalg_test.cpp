#include <cmath>

#include "library/matrices.hpp"

namespace kiln::test {
namespace {

/// For a backward-stable method on the well-conditioned matrices of these tests.
constexpr double epsilons = 128;

Host rounded(af::dtype type, const Host& in) { return model::convert(type, in); }

void expectQr(const Operand& in) {
    const af::dtype type = in.host.type();
    const af::dim4& dims = in.host.dims();
    af::array q;
    af::array r;
    af::array tau;
    af::qr(q, r, tau, in.array);
    ASSERT_EQ(q.dims(), af::dim4(dims[0], dims[0]));
    EXPECT_EQ(q.type(), type);
    EXPECT_EQ(tau.dims(), af::dim4(std::min(dims[0], dims[1])));

    const Host unitary(q);
    EXPECT_TRUE(matches(r, masked(Host(r), std::less_equal())));
    EXPECT_TRUE(near(rounded(type, product(adjoint(unitary), unitary)), identity(type, q.dims()), epsilons));
    EXPECT_TRUE(near(rounded(type, product(unitary, Host(r))), in.host, epsilons));
    EXPECT_TRUE(matches(in.array, in.host));
}

KILN_SUITE_OVER(QrOfType, everyBackend(), lapackTypes);

TEST_P(QrOfType, GivesAUnitaryQAndATriangularR) {
    for (const af::dim4& dims :
         std::vector<af::dim4>{{1, 1}, {7, 1}, {1, 7}, {5, 5}, {33, 17}, {17, 33}, {161, 161}, {150, 3}}) {
        SCOPED_TRACE(describe(subject(), dims));
        expectQr(makeOperand(Host::random(subject(), dims, 1), View::dense));
    }
}

// The matrix is H(0) H(1) ... R, where H(k) = I - tau[k] v v^H and v is 1 on the diagonal and stored below
// it.
TEST_P(QrOfType, PacksAsLapackDoes) {
    for (const af::dim4& dims : {af::dim4(40, 23), af::dim4(23, 40)}) {
        const Host in = Host::random(subject(), dims, 2);
        af::array packed = in.upload();
        af::array tau;
        af::qrInPlace(tau, packed);

        const Host factors(tau);
        const Host reflectors = masked(masked(Host(packed), std::greater()), std::not_equal_to(), 1);
        Host rebuilt = masked(Host(packed), std::less_equal());
        for (dim_t k = factors.elements() - 1; k >= 0; --k) {
            const Host v = model::slice(reflectors, {model::Pick{0, dims[0]}, model::Pick{k, 1}});
            rebuilt = model::map(c64, rebuilt, product(v, product(adjoint(v), rebuilt)),
                                 [&](Number whole, Number along) { return whole - factors[k] * along; });
        }
        EXPECT_TRUE(near(rounded(subject(), rebuilt), in, epsilons)) << dims;
    }
}

KILN_SUITE(Qr, everyBackend());

TEST_P(Qr, ReadsViews) {
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        expectQr(makeOperand(Host::random(f32, {9, 6}, 3), view));
    }
}

// Up to the signs of its columns, the Q of a square matrix is unique.
TEST_P(Qr, AgreesWithTheOracle) {
    const Host in = wellConditioned(c64, {12, 12}, 28);
    const auto magnitudes = [&] {
        std::vector<af::array> factors(2);
        af::array tau;
        af::qr(factors[0], factors[1], tau, in.upload());
        return std::vector{af::abs(factors[0]), af::abs(factors[1])};
    };
    EXPECT_TRUE(allAgreeWithOracle(magnitudes, {.absolute = 1e-12}));
}

TEST_P(Qr, FactorizesZeros) { expectQr(makeOperand(Host(f64, {4, 3}), View::dense)); }

TEST_P(Qr, InPlaceChangesNoOtherArray) {
    const Host in = Host::random(f64, {6, 4}, 4);
    af::array packed = in.upload();
    const af::array twin = packed;
    const af::array pending = -packed;
    af::array part = packed(af::span, af::seq(1, 2));
    af::array tau;
    af::qrInPlace(tau, part);
    af::qrInPlace(tau, packed);

    EXPECT_TRUE(matches(twin, in));
    EXPECT_TRUE(matches(pending, model::map(f64, in, std::negate())));
    const Host r = masked(Host(packed), std::less_equal());
    EXPECT_TRUE(near(rounded(f64, product(adjoint(r), r)), product(adjoint(in), in), epsilons));
}

TEST_P(Qr, TakesEmptyInputAndRefusesBadInput) {
    af::array q = af::randu(1);
    af::array r = q;
    af::array tau = q;
    af::qr(q, r, tau, af::array());
    EXPECT_TRUE(q.isempty() && r.isempty() && tau.isempty());

    EXPECT_TRUE(throws(AF_ERR_BATCH, {"qr", "3x3x2"}, [&] { af::qr(q, r, tau, af::randu(3, 3, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"qr", "s32"}, [&] { af::qr(q, r, tau, af::randu(3, 3, s32)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"qr", "f16"}, [&] { af::qr(q, r, tau, af::randu(3, 3, f16)); }));
}

struct System {
    af::dim4 a;
    dim_t sides;

    af::dim4 b() const { return {a[0], sides, a[2], a[3]}; }
    af::dim4 x() const { return {a[1], sides, a[2], a[3]}; }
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

// A GPU takes many small matrices in one call, and a few larger ones in turn. Each test has both kinds.
KILN_SUITE_OVER(SolveOfType, everyBackend(), lapackTypes);

TEST_P(SolveOfType, SolvesSquareSystems) {
    const System systems[] = {{{1, 1}, 1},       {{5, 5}, 1},    {{33, 33}, 40},    {{200, 200}, 2},
                              {{7, 7, 3, 2}, 3}, {{1, 1, 2}, 1}, {{16, 16, 70}, 1}, {{40, 40, 2}, 3}};
    for (const System& system : systems) {
        SCOPED_TRACE(describe(subject(), system.a));
        const Host a = wellConditioned(subject(), system.a, 5);
        const Host x = Host::random(subject(), system.x(), 6);
        EXPECT_TRUE(near(solved(a, rounded(subject(), product(a, x))), x, epsilons));
    }
}

// With no more sides than unknowns, and with more; then with more matrices than unknowns, and with fewer.
TEST_P(SolveOfType, LeavesAResidualOrthogonalToTheColumns) {
    const System systems[] = {{{2, 1}, 1},       {{300, 7}, 2},     {{170, 140}, 1}, {{6, 5}, 5},
                              {{64, 16, 50}, 1}, {{6, 5, 3, 2}, 4}, {{90, 4, 3}, 2}, {{40, 3}, 9},
                              {{90, 70}, 71},    {{9, 3, 4, 5}, 4}, {{20, 6, 3}, 7}, {{90, 4, 2}, 5}};
    for (const System& system : systems) {
        SCOPED_TRACE(describe(subject(), system.a));
        const Host a = wellConditioned(subject(), system.a, 7);
        const Host b = Host::random(subject(), system.b(), 8);
        const Host x = solved(a, b);
        ASSERT_EQ(x.dims(), system.x());
        const Host fitted = product(adjoint(a), product(a, x));
        EXPECT_TRUE(near(rounded(subject(), fitted), product(adjoint(a), b), epsilons));
    }
}

// The solution of least norm is the one that is a combination of the rows.
TEST_P(SolveOfType, FindsTheSolutionOfLeastNorm) {
    const System systems[] = {{{1, 2}, 1},       {{7, 300}, 2},   {{140, 170}, 3}, {{5, 6}, 9},
                              {{3, 9, 4, 5}, 2}, {{6, 20, 3}, 1}, {{4, 90, 2}, 5}, {{8, 32, 50}, 1}};
    for (const System& system : systems) {
        SCOPED_TRACE(describe(subject(), system.a));
        const Host a = wellConditioned(subject(), system.a, 9);
        const Host x = product(adjoint(a), Host::random(subject(), system.b(), 10));
        EXPECT_TRUE(near(solved(a, rounded(subject(), product(a, x))), x, epsilons));
    }
}

TEST_P(SolveOfType, AgreesWithTheOracle) {
    const System systems[] = {{{9, 9, 2}, 2}, {{12, 5, 2}, 2}, {{12, 5, 2}, 6}, {{5, 12, 2}, 2}};
    for (const System& system : systems) {
        const Host a = wellConditioned(subject(), system.a, 26);
        const Host b = Host::random(subject(), system.b(), 27);
        EXPECT_TRUE(agreesWithOracle([&] { return af::solve(a.upload(), b.upload()); },
                                     {.absolute = epsilons * epsilonOf(subject())}))
            << system.a;
    }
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
                const auto isInside = [&](dim_t i, dim_t j) {
                    return side == AF_MAT_UPPER ? i <= j : i >= j;
                };
                const auto isRead = [&](dim_t i, dim_t j) { return isInside(i, j) && !(unit && i == j); };
                const Host a = masked(masked(offDiagonal, std::not_equal_to(), unit ? 1 : 3), isInside);
                const auto option = static_cast<af::matProp>(side | (unit ? AF_MAT_DIAG_UNIT : 0));
                EXPECT_TRUE(near(solved(masked(a, isRead, 1000), rounded(subject(), product(a, x)), option),
                                 x, epsilons));
            }
        }
    }
}

KILN_SUITE(Solve, everyBackend());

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

// The normal equations would square the condition number, and leave at most a digit or two.
TEST_P(Solve, FitsAnIllConditionedPolynomial) {
    constexpr dim_t points = 33;
    constexpr dim_t terms = 10;
    const Host powers = Host::generate(f64, {points, terms}, [](dim_t i) {
        return std::pow(static_cast<long double>(i % points) / 8, i / points);
    });
    const Host ones = Host::generate(f64, terms, [](dim_t) { return 1; });
    EXPECT_TRUE(matches(solved(powers, rounded(f64, product(powers, ones))), ones, {.absolute = 1e-6}));
}

TEST_P(Solve, TakesColumnsOfVeryDifferentSizes) {
    const Host a = wellConditioned(f32, {30, 3}, 20);
    const Host b = Host::random(f32, 30, 21);
    const Host scales(f32, {1, 3}, {0x1p40L, 1, 0x1p-40L});
    const Host x = solved(model::map(f32, a, scales, std::multiplies()), b);
    EXPECT_TRUE(
        near(model::map(f32, x, model::transpose(scales), std::multiplies()), solved(a, b), epsilons));
}

TEST_P(Solve, TakesRowsOfVeryDifferentWeights) {
    const Host a(f32, {4, 2}, {1e6, 1, 0, 0, 1e6, 0, 1, 1});
    EXPECT_TRUE(
        matches(solved(a, Host::column(f32, {2e6, 1, 1, 1})), Host::column(f32, {1, 1}), {.absolute = 1e-5}));
}

TEST_P(Solve, GivesNoFiniteAnswerForAZeroColumn) {
    const Host a(f64, {3, 2}, {1, 2, 3, 0, 0, 0});
    EXPECT_FALSE(std::isfinite(solved(a, Host::column(f64, {1, 1, 2}))[1].real()));
}

TEST_P(Solve, GivesNoFiniteAnswerForASingularMatrix) {
    const Host singular(f64, {2, 2}, {1, 2, 2, 4});
    EXPECT_FALSE(std::isfinite(solved(singular, Host::column(f64, {1, 1}))[1].real()));

    const Host x =
        solved(model::join(2, singular, identity(f64, {2, 2})), Host(f64, {2, 1, 2}, {1, 1, 5, 6}));
    EXPECT_FALSE(std::isfinite(x[1].real()));
    EXPECT_EQ(x[2], Number(5));
    EXPECT_EQ(x[3], Number(6));
}

TEST_P(Solve, PassesNanOn) {
    for (const af::dim4& dims : {af::dim4(4, 4), af::dim4(6, 4), af::dim4(4, 6)}) {
        Host a = wellConditioned(f64, dims, 22);
        a.set(a.indexOf({1, 3, 0, 0}), NAN);
        EXPECT_TRUE(std::isnan(solved(a, Host::random(f64, dims[0], 23))[3].real())) << dims;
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
}

}  // namespace
}  // namespace kiln::test
