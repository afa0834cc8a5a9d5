// The singular value decomposition, and the pseudo-inverse and rank that follow from it.
#include <cmath>

#include "core/meter.hpp"
#include "library/ratios.hpp"
#include "library/specimens.hpp"

namespace kiln::test {
namespace {

struct Svd {
    af::array u;
    af::array s;
    af::array vt;
};

void expectDescending(const Host& s) {
    const dim_t length = s.dims()[0];
    for (dim_t i = 0; i < s.elements(); ++i)
        EXPECT_GE(s[i].real(), (i + 1) % length == 0 ? 0 : s[i + 1].real()) << "value " << i;
}

void expectFactors(const Svd& factors, const Host& in, bool isThin) {
    const af::dim4& dims = in.dims();
    const dim_t rows = dims[0];
    const dim_t columns = dims[1];
    const dim_t inner = std::min(rows, columns);
    const Host u(factors.u);
    const Host s(factors.s);
    const Host vt(factors.vt);
    ASSERT_TRUE(hasForm(u, in.type(), withShape(dims, rows, isThin ? inner : rows)));
    ASSERT_TRUE(hasForm(s, partTypeOf(in.type()), withShape(dims, inner, 1)));
    ASSERT_TRUE(hasForm(vt, in.type(), withShape(dims, isThin ? inner : columns, columns)));
    expectDescending(s);
    EXPECT_TRUE(hasOrthonormalColumns(u));
    EXPECT_TRUE(hasOrthonormalColumns(adjoint(vt)));
    EXPECT_TRUE(
        reproduces(product(timesDiagonal(corner(u, rows, inner), s), corner(vt, inner, columns)), in));
}

KILN_SUITE_OVER(SvdOfType, everyBackendAndOracle(), lapackTypes);

TEST_P(SvdOfType, GivesFullFactors) {
    forEachSpecimen(subject(), Family::any, [](const Operand& in) {
        Svd full;
        af::svd(full.u, full.s, full.vt, in.array);
        expectFactors(full, in.host, false);
    });
}

TEST_P(SvdOfType, GivesThinFactorsOrTheValuesAlone) {
    forEachSpecimen(subject(), Family::any, [](const Operand& in) {
        Svd thin;
        thinSvd(thin.u, thin.s, thin.vt, in.array);
        expectFactors(thin, in.host, true);

        const Host alone(singularValues(in.array));
        EXPECT_EQ(alone.type(), thin.s.type());
        EXPECT_TRUE(withinRounding(alone, Host(thin.s), oneNorms(alone), in.host));
        expectDescending(alone);
    });
}

TEST_P(SvdOfType, WorksInPlace) {
    for (const af::dim4& dims : {af::dim4(9, 6), {6, 6, 2, 2}}) {
        Operand in = makeOperand(Host::random(subject(), dims, 1), View::offset);
        Svd full;
        af::svdInPlace(full.u, full.s, full.vt, in.array);
        expectFactors(full, in.host, false);
    }
}

KILN_SUITE(ThinSvd, everyBackend());

TEST_P(ThinSvd, NeedsMemoryOnlyInProportion) {
    const Operand in = makeOperand(Host::random(f64, {100000, 8}, 2), View::dense);
    const Meter meter;
    Svd tall;
    thinSvd(tall.u, tall.s, tall.vt, in.array);
    expectFactors(tall, in.host, true);

    Svd wide;
    thinSvd(wide.u, wide.s, wide.vt, in.array.T());
    EXPECT_EQ(wide.vt.dims(), af::dim4(8, 100000));
    EXPECT_TRUE(matches(wide.s, tall.s, {.relative = 1e-12}));
    EXPECT_LT(meter.peakBytes(), 32 * in.array.bytes());
}

KILN_SUITE_OVER(PinverseOfType, everyBackendAndOracle(), lapackTypes);

TEST_P(PinverseOfType, MeetsPenrosesConditions) {
    forEachSpecimen(subject(), Family::any, [](const Operand& in) {
        const Host& a = in.host;
        const Host x(af::pinverse(in.array, epsilonOf(a.type())));
        ASSERT_TRUE(hasForm(x, a.type(), withShape(a.dims(), a.dims()[1], a.dims()[0])));
        const Norms conditions = oneNorms(a) * oneNorms(x);
        const Host ax = product(a, x);
        const Host xa = product(x, a);
        EXPECT_TRUE(withinRounding(product(ax, a), a, conditions * oneNorms(a), a));
        EXPECT_TRUE(withinRounding(product(xa, x), x, conditions * oneNorms(x), a));
        EXPECT_TRUE(withinRounding(adjoint(ax), ax, conditions, a));
        EXPECT_TRUE(withinRounding(adjoint(xa), xa, conditions, a));
    });
}

TEST_P(PinverseOfType, DropsTheValuesThatAreSmallForEachMatrix) {
    for (const af::dim4& dims : {af::dim4(10, 4), {4, 10}}) {
        const auto with = [&](const std::vector<Number>& values) {
            return withSingularValues(subject(), dims[0], dims[1], values, 3);
        };
        // A tolerance of 0.01 cuts at a tenth of the largest.
        const Host in = batchOf({with({1, 0.125, 0.08}), with({8, 1, 0.5})});
        const Host expected = adjoint(batchOf({with({1, 8}), with({0.125, 1})}));
        EXPECT_TRUE(near(Host(af::pinverse(in.upload(), 0.01)), expected, 1024)) << dims;
        EXPECT_TRUE(near(Host(af::pinverse(with({1, 0.5, 1e-6}).upload())), adjoint(with({1, 2})), 128))
            << dims;
    }
}

KILN_SUITE(Pinverse, everyBackend());

TEST_P(Pinverse, RefusesBadInput) {
    const af::array a = af::randu(4, 3);
    for (const float tol : {-1.0F, NAN})
        EXPECT_TRUE(throws(AF_ERR_ARG, {"pinverse", "tol"}, [&] { af::pinverse(a, tol); }));
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"pinverse"}, [&] { af::pinverse(a, 1e-6, AF_MAT_SYM); }));
}

KILN_SUITE_OVER(MatrixRankOfType, everyBackendAndOracle(), lapackTypes);

TEST_P(MatrixRankOfType, CountsNoRoundingErrors) {
    const std::array<dim_t, 3> cases[] = {{1, 1, 1}, {1, 7, 1},    {7, 1, 1},  {9, 9, 9},
                                          {9, 9, 4}, {70, 20, 13}, {20, 70, 1}};
    for (const auto& [rows, columns, rank] : cases) {
        SCOPED_TRACE(describe(subject(), {rows, columns}));
        const Host in = withSingularValues(subject(), rows, columns, graded(rank, 0.01), 4);
        EXPECT_EQ(af::rank(makeOperand(in, View::offset).array), rank);
        EXPECT_EQ(af::rank(times(in, hugeIn(subject())).upload()), rank);
        EXPECT_EQ(af::rank(times(in, 1 / hugeIn(subject())).upload(), 0), rank);
    }
    EXPECT_EQ(af::rank(Host(subject(), {4, 3}).upload(), 0), 0);
}

TEST_P(MatrixRankOfType, TakesAnAbsoluteTolerance) {
    const af::array in = withSingularValues(subject(), 6, 5, {100, 10, 1}, 5).upload();
    EXPECT_EQ(af::rank(in, 0.9), 3);
    EXPECT_EQ(af::rank(in, 1.1), 2);
    EXPECT_EQ(af::rank(in, 101), 0);
}

KILN_SUITE(MatrixRank, everyBackend());

// Sums of equal terms round the same way at every step.
TEST_P(MatrixRank, CountsNoErrorsOfLongSums) {
    for (const af::dtype type : lapackTypes)
        EXPECT_EQ(af::rank(af::constant(1, 200, 200, type), 0), 1) << nameOf(type);
    const af::array group = (af::range(1000) % 3 == 0).as(f32);
    EXPECT_EQ(af::rank(af::join(1, af::constant(1, 1000), group, 1 - group)), 2);
}

TEST_P(MatrixRank, IsZeroForNothingAndRefusesBadInput) {
    EXPECT_EQ(af::rank(af::array()), 0);
    for (const float bad : {NAN, INFINITY})
        EXPECT_TRUE(throws(AF_ERR_ARG, {"rank"}, [&] {
            af::rank(Host(f32, {2, 2}, {1, 0, bad, 1}).upload());
        }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"rank", "overflow"}, [] { af::rank(af::constant(3e38, 2, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_BATCH, {"rank", "3x3x2"}, [] { af::rank(af::randu(3, 3, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"rank", "s32"}, [] { af::rank(af::randu(3, 3, s32)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"rank", "f16"}, [] { af::rank(af::randu(3, 3, f16)); }));
}

}  // namespace
}  // namespace kiln::test
