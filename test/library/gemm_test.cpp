#include <cmath>

#include "library/matrices.hpp"

namespace kiln::test {
namespace {

constexpr std::array gemmTypes{s8, f16, f32, f64, c32, c64};

/// Small whole numbers, so that every result is exact.
Host wholeNumbers(af::dtype type, const af::dim4& dims, std::uint64_t seed) {
    return Host::randomWhole(type, dims, seed, -3, 3);
}

af::dtype productType(af::dtype type) { return type == s8 ? f32 : type; }

af_err tryGemm(af_array* c, Number alpha, const af::array& a, const af::array& b, Number beta,
               af::matProp opA = AF_MAT_NONE, af::matProp opB = AF_MAT_NONE) {
    const af::dtype type = productType(a.type());
    return af_gemm(c, opA, opB, Host::column(type, {alpha}).data(), a.get(), b.get(),
                   Host::column(type, {beta}).data());
}

void gemm(const af::array& c, Number alpha, const af::array& a, const af::array& b, Number beta,
          af::matProp opA = AF_MAT_NONE, af::matProp opB = AF_MAT_NONE) {
    af_array handle = c.get();
    check(tryGemm(&handle, alpha, a, b, beta, opA, opB));
    EXPECT_EQ(handle, c.get());
}

Host blended(const Host& c, Number alpha, const Host& a, const Host& b, Number beta) {
    return model::map(c.type(), product(a, b), c, [&](Number ab, Number old) {
        return alpha * ab + (beta == Number(0) ? 0 : beta * old);
    });
}

af::array sliceOf(const af::array& parent, const model::Region& at) {
    return parent(at[0].seq(), at[1].seq(), at[2].seq(), at[3].seq());
}

KILN_SUITE_OVER(GemmOfType, everyBackend(), gemmTypes);

TEST_P(GemmOfType, BlendsAnyShapeInAnyForm) {
    const af::dtype type = productType(subject());
    const Number alpha = isComplex(type) ? Number(2, -1) : 2;
    const Number beta = isComplex(type) ? Number(0, 3) : -3;
    const std::pair<af::dim4, af::dim4> shapes[] = {{{1, 9}, {9, 1}},
                                                    {{33, 17}, {17, 1}},
                                                    {{65, 9}, {9, 31}},
                                                    {{5, 4}, {4, 3, 2, 3}},
                                                    {{5, 4, 3, 1}, {4, 3, 1, 2}}};
    for (const auto& [left, right] : shapes) {
        SCOPED_TRACE(describe(subject(), left) + " times " + describe(subject(), right));
        const Host a = wholeNumbers(subject(), left, 1);
        const Host b = wholeNumbers(subject(), right, 2);
        const Host old = wholeNumbers(type, product(a, b).dims(), 3);
        for (const af::matProp op : {AF_MAT_NONE, AF_MAT_TRANS, AF_MAT_CTRANS}) {
            const af::array c = old.upload();
            gemm(c, alpha, asOperand(a, op).upload(), asOperand(b, op).upload(), beta, op, op);
            EXPECT_TRUE(matches(c, blended(old, alpha, a, b, beta))) << "option " << op;
        }
        af_array made = nullptr;
        check(tryGemm(&made, alpha, a.upload(), b.upload(), beta));
        EXPECT_TRUE(matches(af::array(made), blended(old, alpha, a, b, 0)));
    }
}

TEST_P(GemmOfType, DoesNotReadItsOutputWhenBetaIsZero) {
    for (const dim_t columns : {1, 4}) {
        const Host a = wholeNumbers(subject(), {5, 3}, 4);
        const Host b = wholeNumbers(subject(), {3, columns}, 5);
        const Host nans = Host::generate(productType(subject()), {5, columns}, [](dim_t) { return NAN; });
        const af::array c = nans.upload();
        gemm(c, 1, a.upload(), b.upload(), 0);
        EXPECT_TRUE(matches(c, blended(nans, 1, a, b, 0)));
    }
}

KILN_SUITE(Gemm, everyBackend());

TEST_P(Gemm, WritesThroughASliceIntoItsParent) {
    const model::Region regions[] = {{{{1, 5}, {2, 3}, {1, 1}, {0, 1}}},
                                     {{{3, 1}, {0, 7}, {0, 4}, {1, 1}}},
                                     {{{1, 5}, {4, 1}, {1, 3}, {1, 1}}},
                                     {{{0, 4}, {1, 2}, {1, 2}, {0, 3}}},
                                     {{{8, 4, -2}, {0, 3, 3}, {0, 2}, {0, 1}}}};
    for (const af::dtype type : {f32, f16}) {
        for (const model::Region& region : regions) {
            const af::dim4 dims = model::dimsOf(region);
            SCOPED_TRACE(describe(type, dims));
            const Host old = wholeNumbers(type, {9, 7, 4, 3}, 6);
            const Host a = wholeNumbers(type, {dims[0], 3}, 7);
            const Host b = wholeNumbers(type, {3, dims[1], dims[2], dims[3]}, 8);
            const af::array parent = old.upload();
            gemm(sliceOf(parent, region), 2, a.upload(), b.upload(), 1);
            EXPECT_TRUE(
                matches(parent, model::assign(old, region, blended(model::slice(old, region), 2, a, b, 1))));
        }
    }
}

// No map runs through both the reshape and the slice, so the reader needs a dense copy.
TEST_P(Gemm, WritesThroughASliceThatHasBeenReadAsAnotherShape) {
    const af::array parent = af::constant(1, 9, 6).copy();
    const af::array slice = parent(af::seq(6), af::span);
    const af::array earlier = af::sum(af::moddims(slice, 9, 4), 0);
    EXPECT_TRUE(matches(af::sum(af::moddims(slice, 9, 4), 0), af::constant(9, 1, 4)));
    EXPECT_TRUE(matches(af::accum(af::moddims(slice, 9, 4)), af::range(af::dim4(9, 4)) + 1));
    gemm(slice, 2, af::constant(1, 6, 1), af::constant(1, 1, 6), 0);
    EXPECT_EQ(af::sum<float>(parent), 2 * 36 + 18);
    EXPECT_TRUE(matches(af::sum(af::moddims(slice, 9, 4), 0), af::constant(18, 1, 4)));
    EXPECT_TRUE(matches(earlier, af::constant(9, 1, 4)));
}

TEST_P(Gemm, FillsAPendingParentThroughSlicesThatWereTakenBeforehand) {
    const model::Region first{{{0, 2}, {0, 2}}}, second{{{30, 2}, {5, 2}}};
    const Host a = wholeNumbers(f32, {2, 2}, 9);
    const af::array parent = af::constant(1, 40, 40);
    const af::array slices[] = {sliceOf(parent, first), sliceOf(parent, second)};
    for (const af::array& slice : slices) gemm(slice, 1, a.upload(), a.upload(), 1);

    const Host ones = Host::generate(f32, {40, 40}, [](dim_t) { return 1; });
    const Host block = blended(model::slice(ones, first), 1, a, a, 1);
    EXPECT_TRUE(matches(parent, model::assign(model::assign(ones, first, block), second, block)));
}

TEST_P(Gemm, LeavesPendingResultsTheirOldValues) {
    const model::Region region{{{1, 3}, {1, 3}}};
    const Host old = wholeNumbers(f32, {5, 5}, 10);
    const Host a = wholeNumbers(f32, {3, 3}, 11);
    const af::array parent = old.upload();
    const af::array slice = sliceOf(parent, region);
    const af::array negated = -parent, sums = af::sum(parent, 1), ofSlice = -slice;
    gemm(slice, 1, a.upload(), a.upload(), 0);

    const Host expected = model::map(f32, old, std::negate());
    EXPECT_TRUE(matches(negated, expected));
    EXPECT_TRUE(matches(sums, model::reduce(model::Reduction::sum, old, 1)));
    EXPECT_TRUE(matches(ofSlice, model::slice(expected, region)));
    EXPECT_TRUE(matches(parent, model::assign(old, region, model::convert(f32, product(a, a)))));
}

TEST_P(Gemm, ReadsOldValuesOfOperandsThatOverlapItsOutput) {
    const model::Region left{{{0, 70}, {0, 70}}}, shifted{{{3, 70}, {1, 70}}};
    const Host old = wholeNumbers(f64, {73, 71}, 12);
    const af::array parent = old.upload();
    const af::array c = sliceOf(parent, shifted);
    gemm(c, -1, sliceOf(parent, left), c, 2);
    const Host oldC = model::slice(old, shifted);
    EXPECT_TRUE(
        matches(parent, model::assign(old, shifted, blended(oldC, -1, model::slice(old, left), oldC, 2))));
}

TEST_P(Gemm, GivesAnOutputThatRepeatsElementsMemoryOfItsOwn) {
    const Operand c = makeOperand(wholeNumbers(f32, {4, 3}, 13), View::broadcast);
    const Host a = wholeNumbers(f32, {4, 2}, 14), b = wholeNumbers(f32, {2, 3}, 15);
    gemm(c.array, 1, a.upload(), b.upload(), 1);
    EXPECT_TRUE(matches(c.array, blended(c.host, 1, a, b, 1)));
}

TEST_P(Gemm, AccumulatesWithNoKernelOfItsOwn) {
    const af::array a = wholeNumbers(f32, {6, 6}, 16).upload(), c = wholeNumbers(f32, {6, 6}, 17).upload();
    const auto before = counters().launches;
    gemm(c, 2, a, a, 3);
    EXPECT_EQ(counters().launches, before);
}

TEST_P(Gemm, ScalesItsOutputWhenThereAreNoTerms) {
    const af::array c = Host(f32, {2, 1}, {1, 2}).upload();
    gemm(c, 5, af::array(2, 0), af::array(0, 1), 3);
    EXPECT_TRUE(matches(c, Host::column(f32, {3, 6})));
    gemm(c, 5, af::array(2, 0), af::array(0, 1), 1);
    EXPECT_TRUE(matches(c, Host::column(f32, {3, 6})));
    gemm(c, 5, af::array(2, 0), af::array(0, 1), 0);
    EXPECT_TRUE(matches(c, Host::column(f32, {0, 0})));
}

TEST_P(Gemm, RefusesBadArgumentsAndLeavesItsOutput) {
    const Host old = wholeNumbers(f32, {3, 3}, 18);
    const af::array c = old.upload(), tall = af::constant(1, 3, 2), doubles = af::constant(1, 3, 3, f64);
    af_array handle = c.get();
    const float one = 1;
    EXPECT_TRUE(failed(AF_ERR_SIZE, {"af_gemm", "C is 3x3", "3x2"}, tryGemm(&handle, 1, c, tall, 0)));
    EXPECT_TRUE(failed(AF_ERR_SIZE, {"inner sizes"}, tryGemm(&handle, 1, tall, c, 0)));
    EXPECT_TRUE(failed(AF_ERR_DIFF_TYPE, {"C is f32", "f64"}, tryGemm(&handle, 1, doubles, doubles, 0)));
    EXPECT_TRUE(failed(AF_ERR_NOT_SUPPORTED, {"opA"}, tryGemm(&handle, 1, c, c, 0, AF_MAT_CONJ)));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"C is null"}, tryGemm(nullptr, 1, c, c, 0)));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"alpha is null"},
                       af_gemm(&handle, AF_MAT_NONE, AF_MAT_NONE, nullptr, handle, handle, &one)));
    const af::array elsewhere = to(c, oracle);
    EXPECT_TRUE(failed(AF_ERR_ARR_BKND_MISMATCH, {"kiln::to"}, tryGemm(&handle, 1, elsewhere, elsewhere, 0)));
    EXPECT_TRUE(matches(c, old));
}

}  // namespace
}  // namespace kiln::test
