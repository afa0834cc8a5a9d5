// Handles, af::array, its parts, and the rules for scalars.
#include <af/internal.h>

#include <limits>
#include <sstream>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;
using af::seq;
using af::span;

/// 0, 1, 2, ... as stored s32.
array counting(const dim4& dims) { return af::iota(dims, dim4(1), s32).copy(); }

Host ints(const dim4& dims, const std::vector<Number>& values) { return {s32, dims, values}; }

KILN_SUITE(Handles, everyBackend());

TEST_P(Handles, RetainedOnesOutliveTheOriginalAndDoNotSeeItsWrites) {
    array original = counting(3);
    const array retained = resultOf(af_retain_array, original.get());
    EXPECT_NE(retained.get(), original.get());
    const int nine = 9;
    original.write(&nine, sizeof nine);
    EXPECT_TRUE(matches(original, ints(3, {9, 1, 2})));
    original = array();
    EXPECT_TRUE(matches(retained, ints(3, {0, 1, 2})));
    EXPECT_EQ(af_release_array(nullptr), AF_SUCCESS);
}

int uses(const array& in) {
    int count = -1;
    check(af_get_data_ref_count(&count, in.get()));
    return count;
}

TEST_P(Handles, ReferenceCountsFollowPendingResults) {
    const array a = af::randu(10), b = af::randu(10);
    EXPECT_EQ(uses(a), 1);
    const array c = a + b;
    EXPECT_EQ(uses(a), 2);
    EXPECT_EQ(uses(c), 0);
    c.eval();
    EXPECT_EQ(uses(a), 1);
    EXPECT_EQ(uses(c), 1);
}

TEST_P(Handles, AFormulaDoesNotHoldTheMemoryThatAConstantGetsLater) {
    array threes = af::constant(3, 4, s32);
    const array earlier = threes * threes + counting(4);
    threes.eval();
    EXPECT_EQ(uses(threes), 1);
    {
        const array later = threes + 1;
        EXPECT_EQ(uses(threes), 2);
    }
    const void* const memory = af::getRawPtr(threes);
    threes(0) = 7;
    EXPECT_EQ(af::getRawPtr(threes), memory);
    EXPECT_TRUE(matches(threes, ints(4, {7, 3, 3, 3})));
    EXPECT_TRUE(matches(earlier, ints(4, {9, 10, 11, 12})));
}

// NOLINTBEGIN(bugprone-use-after-move)
TEST_P(Handles, AMovedFromArrayIsAnEmptyOne) {
    array from = counting(2);
    const array to = std::move(from);
    EXPECT_TRUE(from.isempty());
    EXPECT_EQ(from.dims(), dim4(0));
    EXPECT_EQ(from.type(), f32);
    EXPECT_EQ(from.device<float>(), nullptr);
    EXPECT_TRUE((from + 1).isempty());
    EXPECT_TRUE(array(from).isempty());
    EXPECT_EQ(af::sum<float>(from), 0);
    from = to;
    array& alias = from;
    from = std::move(alias);
    from = alias;
    EXPECT_TRUE(matches(from, ints(2, {0, 1})));
}
// NOLINTEND(bugprone-use-after-move)

TEST_P(Handles, ConstructorsTakeShapesPointersAndLists) {
    const short values[] = {1, 2, 3, 4, 5, 6};
    EXPECT_TRUE(matches(array(2, 3, values), Host(s16, dim4(2, 3), {1, 2, 3, 4, 5, 6})));
    EXPECT_EQ(array(1, 2, 1, 3, values).dims(), dim4(1, 2, 1, 3));
    EXPECT_TRUE(matches(array{1.5, 2.5}, Host::column(f64, {1.5, 2.5})));
    EXPECT_TRUE(matches(array(dim4(1, 2), {7, 8}), ints(dim4(1, 2), {7, 8})));
    EXPECT_TRUE(matches(array(counting(4), 2, 2), ints(dim4(2, 2), {0, 1, 2, 3})));
    EXPECT_EQ(array(3, 0, u8).dims(), dim4(3, 0, 1));
    EXPECT_EQ(af::constant(1, 3, 0).dims(), dim4(0));
    EXPECT_EQ(af::randu(3, 0).dims(), dim4(0));
}

TEST_P(Handles, ElementsReachTheHost) {
    const array in = counting(dim4(2, 2)).T();
    const int* elements = in.host<int>();
    EXPECT_EQ(std::vector(elements, elements + 4), (std::vector{0, 2, 1, 3}));
    af::freeHost(elements);
    EXPECT_EQ(in(1, 1).scalar<int>(), 3);
    EXPECT_EQ(in.nonzeros(), 3);
    EXPECT_EQ(in.bytes(), 16U);
}

TEST_P(Handles, PredicatesDescribeShapeAndType) {
    const auto shape = [](const dim4& dims) {
        const array in(dims);
        return std::vector{in.isempty(), in.isscalar(), in.isvector(), in.iscolumn(), in.isrow()};
    };
    EXPECT_EQ(shape(0), (std::vector{true, false, false, false, false}));
    EXPECT_EQ(shape(1), (std::vector{false, true, false, false, false}));
    EXPECT_EQ(shape(2), (std::vector{false, false, true, true, false}));
    EXPECT_EQ(shape({1, 2}), (std::vector{false, false, true, false, true}));
    EXPECT_EQ(shape({1, 1, 2}), (std::vector{false, false, true, false, false}));
    EXPECT_EQ(shape({2, 2}), std::vector(5, false));
    for (const af::dtype type : allTypes) {
        SCOPED_TRACE(nameOf(type));
        const array in(1, type);
        EXPECT_EQ(in.iscomplex(), isComplex(type));
        EXPECT_EQ(in.isfloating(), isFloating(type));
        EXPECT_EQ(in.isrealfloating(), isFloating(type) && !isComplex(type));
        EXPECT_EQ(in.isinteger(), !isFloating(type) && type != b8);
        EXPECT_EQ(in.isbool(), type == b8);
        EXPECT_EQ(in.ishalf(), type == f16);
        EXPECT_EQ(in.issingle(), type == f32 || type == c32);
        EXPECT_EQ(in.isdouble(), type == f64 || type == c64);
        EXPECT_EQ(af::getSizeOf(type), sizeOf(type));
    }
}

TEST_P(Handles, EvalOfSeveralArraysIsOneLaunch) {
    const array x = counting(100);
    const array sum = x + 1, product = x * 2, unsignedCopy = x.as(u8);
    const auto before = counters().launches;
    af::eval(sum, product, unsignedCopy);
    EXPECT_EQ(af::getBackendId(sum), backend());
    af::eval(product);
    EXPECT_EQ(counters().launches, before + 1);
}

TEST_P(Handles, OutputsMayBeInputs) {
    array keys = Host::column(s32, {4, 4, 5}).upload(), values = counting(3);
    af::sumByKey(keys, values, keys, values);
    EXPECT_TRUE(matches(keys, ints(2, {4, 5})));
    EXPECT_TRUE(matches(values, ints(2, {1, 2})));
    af::max(values, keys, values);
    EXPECT_TRUE(matches(values, ints(1, {2})));
    EXPECT_TRUE(matches(keys, Host::column(u32, {1})));
}

TEST_P(Handles, InPlaceFunctionsLeaveOtherArraysAlone) {
    const Host square(f64, dim4(2, 2), {3, 4, 1, 2});
    const array original = square.upload();
    array transposed = original, replaced = original, factored = original, packed, tau;
    af::transposeInPlace(transposed);
    af::replace(replaced, original > 2, -1.0);
    af::qrInPlace(tau, factored);
    af::qr(packed, tau, original);
    EXPECT_TRUE(matches(original, square));
    EXPECT_TRUE(matches(transposed, Host(f64, dim4(2, 2), {3, 1, 4, 2})));
    EXPECT_TRUE(matches(replaced, Host(f64, dim4(2, 2), {3, 4, -1, -1})));
    EXPECT_NEAR(std::abs(factored.scalar<double>()), 5, 1e-14);
    EXPECT_TRUE(matches(packed, factored));
}

TEST_P(Handles, AChainOfProductsNeverFormsTheHugeOne) {
    // From the left, or from the right in the second, a product would have 2^40 elements.
    const array column = af::constant(1, 1 << 20, f64), row = column.T();
    EXPECT_EQ(af::max<double>(af::matmul(column, row, column)), 0x1p20);
    EXPECT_EQ(af::matmul(row, column, row, column).scalar<double>(), 0x1p40);
}

KILN_SUITE(Parts, everyBackend());

TEST_P(Parts, AreReadByEveryKindOfIndex) {
    const array in = counting(dim4(2, 3, 2));
    EXPECT_TRUE(matches(in(af::end), ints(1, {11})));
    EXPECT_TRUE(matches(in(seq(1, 7, 3)), ints(3, {1, 4, 7})));
    EXPECT_TRUE(matches(in(1, seq(2, 0, -1), 0), ints(dim4(1, 3), {5, 3, 1})));
    EXPECT_TRUE(matches(in.row(1), ints(dim4(1, 3, 2), {1, 3, 5, 7, 9, 11})));
    EXPECT_TRUE(matches(in.col(af::end), ints(dim4(2, 1, 2), {4, 5, 10, 11})));
    EXPECT_TRUE(matches(in.slice(1).cols(1, 2).rows(0, 0), ints(dim4(1, 2), {8, 10})));
    EXPECT_TRUE(matches(in.slices(0, af::end), in));
    EXPECT_EQ(in(span, 1).dims(), dim4(2, 1, 2));
}

TEST_P(Parts, OneIndexKeepsARowARowOnlyInCpp) {
    const array row = counting(dim4(1, 4));
    const af_seq middle{1, 2, 1};
    EXPECT_TRUE(matches(row(middle), ints(dim4(1, 2), {1, 2})));
    EXPECT_TRUE(matches(resultOf(af_index, row.get(), 1, &middle), ints(2, {1, 2})));
}

TEST_P(Parts, TakeEveryAssignmentAndKeepTheirType) {
    array a = counting(dim4(2, 3));
    const array before = a;
    a(0) = 7.9;
    a(1, 0) += 10;
    a.col(1) *= af::constant(2.5, 2);
    a(span, 2) -= a(span, 0);
    a(5) /= 2;
    EXPECT_TRUE(matches(a, ints(dim4(2, 3), {7, 11, 5, 7, -3, -3})));
    a.row(0) = a.row(1);
    af::copy(a, counting(2), span, 1);
    EXPECT_TRUE(matches(a, ints(dim4(2, 3), {11, 11, 0, 1, -3, -3})));
    EXPECT_TRUE(matches(before, counting(dim4(2, 3))));
}

TEST_P(Parts, OfPartsWriteThroughToTheArray) {
    array a = counting(dim4(2, 3));
    a.cols(1, 2).row(1).col(1) = -1;
    a.row(0).cols(0, 1) += 10;
    EXPECT_TRUE(matches(a, ints(dim4(2, 3), {10, 1, 12, 3, 4, -1})));
}

TEST_P(Parts, UpdatingOneElementDoesNotCopyTheArray) {
    array a = counting(100'000);
    const auto before = counters().bytesStored;
    a(5) = a(5) + 1;
    a(5) += 1;
    a(6) += a(5);
    a(7) = a(6);
    a(8) = 0;
    EXPECT_LT(counters().bytesStored - before, 100U);
    EXPECT_TRUE(matches(a(seq(4, 9)), ints(6, {4, 7, 13, 13, 0, 9})));
}

TEST_P(Parts, CAssignsInPlaceOnlyWhenAsked) {
    const array target = counting(3), value = af::constant(9, 1, s32);
    af_index_t* indices = nullptr;
    check(af_create_indexers(&indices));
    check(af_set_seq_param_indexer(indices, 1, 1, 1, 0, false));
    EXPECT_TRUE(matches(resultOf(af_assign_gen, target.get(), 4, indices, value.get()), ints(3, {0, 9, 2})));
    EXPECT_TRUE(matches(resultOf(af_index_gen, target.get(), 4, indices), ints(1, {1})));
    check(af_release_indexers(indices));

    af_array out = target.get();
    const af_seq last{-1, -1, 1};
    check(af_assign_seq(&out, out, 1, &last, value.get()));
    EXPECT_EQ(out, target.get());
    EXPECT_TRUE(matches(target, ints(3, {0, 1, 9})));
}

TEST_P(Parts, ASequenceIsAlsoAnArray) {
    EXPECT_TRUE(matches(seq(3), Host::column(f32, {0, 1, 2})));
    EXPECT_TRUE(matches(10 - seq(1, 2, 0.5) * 2, Host::column(f32, {8, 7, 6})));
    EXPECT_TRUE(matches(seq(2, -2, -3), Host::column(f32, {2, -1})));
    EXPECT_TRUE(array(seq(0)).isempty());
}

KILN_SUITE(Scalars, everyBackend());

TEST_P(Scalars, NeverChangeThePrecisionOfAFloatingArray) {
    for (const af::dtype type : {f16, f32, f64, c32, c64}) {
        SCOPED_TRACE(nameOf(type));
        const array in = af::constant(2, 1, type);
        EXPECT_TRUE(matches(in * 1.5, Host::column(type, {3})));
        EXPECT_TRUE(matches(1LL - in, Host::column(type, {-1})));
        const af::dtype complex = type == f64 || type == c64 ? c64 : c32;
        EXPECT_TRUE(matches(in + af::cdouble(0, 1), Host::column(complex, {Number(2, 1)})));
        EXPECT_EQ((af::cfloat(0, 1) + in).type(), complex);
    }
    EXPECT_EQ((af::constant(0, 1, f64) + 0.1).scalar<double>(), 0.1);
}

TEST_P(Scalars, PromoteAnIntegerArray) {
    const array bytes = af::constant(200, 1, u8);
    EXPECT_TRUE(matches(bytes + 100, ints(1, {300})));
    EXPECT_TRUE(matches(bytes + static_cast<unsigned char>(100), Host::column(u8, {44})));
    EXPECT_TRUE(matches(bytes + true, Host::column(u8, {201})));
    EXPECT_TRUE(matches(bytes + short{1}, Host::column(s16, {201})));
    EXPECT_TRUE(matches(bytes * 0.5, Host::column(f32, {100})));
    EXPECT_TRUE(matches(1L << bytes / 5, Host::column(s64, {0x1p40})));
    EXPECT_TRUE(matches(300 > bytes, Host::column(b8, {1})));
    EXPECT_TRUE(matches(450U % bytes, Host::column(u32, {50})));
}

TEST_P(Scalars, TakeTheTypeOfTheArrayInAssignmentsAndFunctions) {
    array a = counting(3);
    a += 1.9;
    EXPECT_TRUE(matches(a, ints(3, {1, 2, 3})));
    EXPECT_TRUE(matches(af::pow(a, 2.5), ints(3, {1, 4, 9})));
    EXPECT_TRUE(matches(af::pow(2, a), ints(3, {2, 4, 8})));
    EXPECT_TRUE(matches(af::clamp(a, 2, 2.5), ints(3, {2, 2, 2})));
    EXPECT_TRUE(matches(af::select(a > 1, a, 7.5), ints(3, {7, 2, 3})));
    a = 4.5;
    EXPECT_TRUE(matches(a, ints(3, {4, 4, 4})));
    a /= af::constant(8, 3, f64);
    EXPECT_TRUE(matches(a, Host::column(f64, {0.5, 0.5, 0.5})));
}

TEST_P(Scalars, SixtyFourBitIntegersStayExact) {
    constexpr long long odd = (1LL << 62) + 1;
    constexpr auto largest = std::numeric_limits<unsigned long long>::max();
    array a = af::constant(0, 2, s64);
    a(1) = odd;
    EXPECT_EQ(af::sum<long long>(a + 1LL), odd + 2);
    EXPECT_EQ(af::max<long>(af::select(a > 0, -odd, a - odd - 1)), -odd);
    EXPECT_EQ(af::min<unsigned long long>(af::constant(largest, 3)), largest);
    long long value = 0;
    unsigned position = 0;
    af::max(&value, &position, a);
    EXPECT_EQ(value, odd);
    EXPECT_EQ(position, 1U);
}

TEST_P(Scalars, WholeArrayResultsComeAsAnyType) {
    const array in = Host::column(c32, {Number(1, 2), Number(2, 2)}).upload();
    EXPECT_EQ(af::sum<af::cdouble>(in), af::cdouble(3, 4));
    EXPECT_EQ(af::sum<int>(in), 3);
    EXPECT_EQ(af::mean<af::cfloat>(in), af::cfloat(1.5, 2));
    EXPECT_EQ(af::dot<float>(in, in, AF_MAT_CONJ), 13);
    EXPECT_EQ(af::sum<af::half>(af::real(in)).data_, 0x4200);
    EXPECT_TRUE(af::count<bool>(af::constant(1, 256)));
    EXPECT_TRUE(matches(af::product<array>(counting(dim4(2, 2)) + 1), ints(1, {24})));
    EXPECT_EQ(af::sum<double>(array{af::NaN, 1.0}, 5), 6);
}

TEST_P(Scalars, ABoolConstantKeepsItsByteAndIsNeverFalseByRounding) {
    EXPECT_EQ(af::constant(5, 1, b8).scalar<char>(), 5);
    EXPECT_EQ(af::constant(0.5, 1, b8).scalar<char>(), 1);
    EXPECT_EQ(af::constant(256, 1, b8).scalar<char>(), 1);
}

TEST_P(Scalars, TheDefaultAxisIsTheFirstLongOne) {
    const array in = counting(dim4(1, 2, 2));
    EXPECT_TRUE(matches(af::sum(in), ints(dim4(1, 1, 2), {1, 5})));
    EXPECT_TRUE(matches(af::sum(in, -1, 0.0), ints(dim4(1, 1, 2), {1, 5})));
    EXPECT_TRUE(matches(af::mean(in), Host(f32, dim4(1, 1, 2), {0.5, 2.5})));
    EXPECT_TRUE(matches(af::accum(in), in));
}

TEST(HostTypes, Dim4) {
    const dim_t extents[] = {5, 6};
    EXPECT_EQ(dim4(2, extents), dim4(5, 6, 1, 1));
    EXPECT_EQ(dim4(2, 3) * dim4(2, 2, 2) + dim4(1) - dim4(0), dim4(5, 6, 2, 1));
    EXPECT_EQ(dim4(2, 1, 3).ndims(), 3);
    EXPECT_EQ(dim4(1).ndims(), 1);
    EXPECT_EQ(dim4(2, 0, 1).ndims(), 0);
    EXPECT_EQ(dim4(2, 3, 4, 5).elements(), 120);
}

TEST(HostTypes, Seq) {
    EXPECT_EQ(seq(2, 11, 3).size, 4U);
    EXPECT_EQ(af::calcDim(seq(af::end).s, 7), 7);
    EXPECT_EQ(af::calcDim(seq(af::end, 0, -2).s, 7), 4);
    EXPECT_EQ(af::calcDim(af_span, 7), 7);
    EXPECT_TRUE(af::index().isspan());
    EXPECT_FALSE(af::index(1).isspan());
}

TEST(HostTypes, Complex) {
    const af::cfloat z(3, 4);
    EXPECT_EQ(af::abs(z), 5);
    EXPECT_EQ(z * af::conj(z), af::cfloat(25));
    EXPECT_EQ(25 / z, af::cfloat(3, -4));
    EXPECT_EQ(1.0 - z + af::cdouble(0, 1), af::cdouble(-2, -3));
    std::stringstream text;
    af::cdouble read;
    text << z;
    text >> read;
    EXPECT_EQ(text.str(), "(3,4)");
    EXPECT_EQ(read, af::cdouble(3, 4));
}

}  // namespace
}  // namespace kiln::test
