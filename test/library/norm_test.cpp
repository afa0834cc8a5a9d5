#include <algorithm>
#include <cmath>
#include <limits>

#include "library/specimens.hpp"

namespace kiln::test {
namespace {

constexpr std::array normTypes{f16, f32, f64, c32, c64};
constexpr double infinity = std::numeric_limits<double>::infinity();

struct Kind {
    af::normType type;
    double p = 1;
    double q = 1;
};

std::ostream& operator<<(std::ostream& out, const Kind& kind) {
    return out << "norm " << kind.type << " with p " << kind.p << " and q " << kind.q;
}

/// All but AF_NORM_MATRIX_2.
constexpr Kind kinds[] = {{AF_NORM_VECTOR_1},
                          {AF_NORM_VECTOR_INF},
                          {AF_NORM_VECTOR_2},
                          {AF_NORM_VECTOR_P, 3},
                          {AF_NORM_VECTOR_P, 0.5},
                          {AF_NORM_VECTOR_P, 2000},
                          {AF_NORM_VECTOR_P, infinity},
                          {AF_NORM_MATRIX_1},
                          {AF_NORM_MATRIX_INF},
                          {AF_NORM_MATRIX_L_PQ, 2, 1},
                          {AF_NORM_MATRIX_L_PQ, 1.5, 4},
                          {AF_NORM_MATRIX_L_PQ, infinity, 2},
                          {AF_NORM_MATRIX_L_PQ, 3, infinity}};

double normOf(const af::array& in, const Kind& kind) { return af::norm(in, kind.type, kind.p, kind.q); }

long double pNorm(const std::vector<long double>& sizes, double p) {
    const long double largest = std::ranges::max(sizes);
    if (largest == 0 || std::isinf(p)) return largest;
    long double sum = 0;
    for (const long double size : sizes) sum += std::pow(static_cast<double>(size / largest), p);
    return largest * std::pow(sum, 1.0L / p);
}

/// The q-norm of the columns' p-norms.
long double mixedNorm(const Host& in, double p, double q) {
    std::vector<long double> column(in.dims()[0]);
    std::vector<long double> norms(in.dims()[1]);
    for (dim_t j = 0; j < std::ssize(norms); ++j) {
        for (dim_t i = 0; i < std::ssize(column); ++i) column[i] = std::abs(in(i, j));
        norms[j] = pNorm(column, p);
    }
    return pNorm(norms, q);
}

long double expectedNorm(const Host& in, const Kind& kind) {
    switch (kind.type) {
        case AF_NORM_VECTOR_1: return mixedNorm(in, 1, 1);
        case AF_NORM_VECTOR_INF: return mixedNorm(in, infinity, infinity);
        case AF_NORM_VECTOR_2: return mixedNorm(in, 2, 2);
        case AF_NORM_VECTOR_P: return mixedNorm(in, kind.p, kind.p);
        case AF_NORM_MATRIX_1: return mixedNorm(in, 1, infinity);
        case AF_NORM_MATRIX_INF: return mixedNorm(model::transpose(in), 1, infinity);
        default: return mixedNorm(in, kind.p, kind.q);
    }
}

/// f16 is held to the accuracy of f32.
testing::AssertionResult hasNorm(const af::array& in, const Kind& kind, long double expected) {
    const Tolerance tolerance{.ulps = 2, .relative = 32 * std::min(epsilonOf(in.type()), epsilonOf(f32))};
    return matches(Host::column(f64, {normOf(in, kind)}), Host::column(f64, {expected}), tolerance)
           << "\n  in " << kind;
}

void expectNorms(const Operand& in) {
    SCOPED_TRACE(describe(in.host.type(), in.host.dims()));
    for (const Kind& kind : kinds) EXPECT_TRUE(hasNorm(in.array, kind, expectedNorm(in.host, kind)));
    EXPECT_TRUE(matches(in.array, in.host));
}

KILN_SUITE_OVER(NormOfType, everyBackend(), normTypes);

TEST_P(NormOfType, FollowsEachDefinition) {
    for (const af::dim4& dims : {af::dim4(1, 1), {1, 9}, {9, 1}, {65, 33}})
        expectNorms(makeOperand(Host::random(subject(), dims, 1), View::dense));
    expectNorms(makeOperand(Host(subject(), {65, 33}), View::dense));
}

TEST_P(NormOfType, OfASpectrumIsItsLargestValue) {
    const af::dtype type = subject() == f16 ? f32 : subject();
    for (const af::dim4& dims : {af::dim4(9, 4), {4, 9}, {70, 70}}) {
        const Host in = model::convert(subject(), withSingularValues(type, dims[0], dims[1], {3, 2.9, 1}, 2));
        EXPECT_NEAR(af::norm(in.upload(), AF_NORM_MATRIX_2), 3,
                    3 * epsilonOf(subject()) * (subject() == f16 ? 1 : 128))
            << dims;
    }
    EXPECT_EQ(af::norm(Host(subject(), {3, 2}).upload(), AF_NORM_MATRIX_2), 0);
}

// Up to the largest that leaves a double room for the norm, and down among the subnormal numbers.
TEST_P(NormOfType, NeitherOverflowsNorUnderflows) {
    const long double highest = highestOf(subject());
    const long double top = std::min<long double>(highest / 9, highestOf(f64) / 1024);
    const Number phase = isComplex(subject()) ? Number(1, 1) : 1;
    const Host outerProduct = times(Host(subject(), {2, 2}, {3, -4, 6, -8}), phase);
    for (const long double scale : {top, std::ldexp(1.0L, -std::ilogb(highest) - 8)}) {
        SCOPED_TRACE(scale);
        const Operand in = makeOperand(times(outerProduct, scale), View::dense);
        expectNorms(in);
        EXPECT_TRUE(hasNorm(in.array, {AF_NORM_MATRIX_2}, mixedNorm(in.host, 2, 2)));
    }
    expectNorms(makeOperand(Host(subject(), {2, 2}, {1 / top, 1 / top, top, 1}), View::dense));
}

TEST_P(NormOfType, PassesOnNanAndInfinity) {
    const auto with = [&](Number first, Number last) {
        return Host(subject(), {2, 2}, {first, 1, 2, last}).upload();
    };
    for (const Kind& kind : kinds) {
        EXPECT_TRUE(hasNorm(with(NAN, 3), kind, NAN));
        EXPECT_TRUE(hasNorm(with(3, -infinity), kind, infinity));
        EXPECT_TRUE(hasNorm(with(infinity, NAN), kind, NAN));
    }
    EXPECT_TRUE(hasNorm(with(NAN, 3), {AF_NORM_MATRIX_2}, NAN));
    EXPECT_TRUE(hasNorm(with(3, infinity), {AF_NORM_MATRIX_2}, NAN));
}

KILN_SUITE(Norm, everyBackend());

TEST_P(Norm, ReadsViews) {
    for (const View view : allViews) {
        const Operand in = makeOperand(Host::random(f32, {9, 6}, 3), view);
        for (const Kind& kind : {Kind{AF_NORM_VECTOR_2}, Kind{AF_NORM_MATRIX_INF}})
            EXPECT_TRUE(hasNorm(in.array, kind, expectedNorm(in.host, kind))) << nameOf(view);
        EXPECT_TRUE(hasNorm(in.array, {AF_NORM_MATRIX_2}, af::norm(in.host.upload(), AF_NORM_MATRIX_2)))
            << nameOf(view);
    }
}

// A sum in f16 would stop growing at 2048.
TEST_P(Norm, SumsManyHalves) {
    const af::array halves = af::constant(-1, 1000, 250, f16);
    EXPECT_TRUE(hasNorm(halves, {AF_NORM_VECTOR_1}, 250000));
    EXPECT_TRUE(hasNorm(halves, {AF_NORM_EUCLID}, 500));
}

TEST_P(Norm, IsZeroForNothing) {
    for (const Kind& kind : kinds) EXPECT_EQ(normOf(af::array(), kind), 0) << kind;
    EXPECT_EQ(af::norm(af::array(3, 0), AF_NORM_MATRIX_2), 0);
}

TEST_P(Norm, RefusesBadInput) {
    const af::array a = af::randu(3, 3);
    for (const float bad : {0.0F, -1.0F, NAN}) {
        EXPECT_TRUE(throws(AF_ERR_ARG, {"norm", "p"}, [&] { af::norm(a, AF_NORM_VECTOR_P, bad); }));
        EXPECT_TRUE(throws(AF_ERR_ARG, {"norm", "q"}, [&] { af::norm(a, AF_NORM_MATRIX_L_PQ, 2, bad); }));
    }
    EXPECT_TRUE(
        throws(AF_ERR_BATCH, {"norm", "3x3x2"}, [] { af::norm(af::randu(3, 3, 2), AF_NORM_MATRIX_1); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"norm", "s32"}, [&] { af::norm(a.as(s32)); }));
}

}  // namespace
}  // namespace kiln::test
