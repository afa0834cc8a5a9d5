#include "core/meter.hpp"
#include "ops/ordering.hpp"

namespace kiln::test {
namespace {

void expectTop(const Operand& in, int k) {
    SCOPED_TRACE(describe(in.host.type(), in.host.dims()) + ", k = " + std::to_string(k));
    const af::dim4& dims = in.host.dims();
    for (const af::topkFunction order : {AF_TOPK_MIN, AF_TOPK_STABLE_MAX}) {
        const Host expected = model::slice(sortedPositions(in.host, 0, order == AF_TOPK_MIN),
                                           {{{0, k}, {0, dims[1]}, {0, dims[2]}, {0, dims[3]}}});
        af::array values, positions;
        af::topk(values, positions, in.array, k, 0, order);
        EXPECT_TRUE(matches(positions, expected));
        EXPECT_TRUE(matches(values, takeAlong(in.host, 0, expected), {.signedZeros = true}));
    }
}

KILN_SUITE(TopK, everyBackend());

TEST_P(TopK, GivesTheStartOfAStableSortForAnyK) {
    for (const int k : {1, 7, 257, 301})
        expectTop(makeOperand(randomTies(f32, {301, 2, 3}, 1), View::stepped), k);
    expectTop(makeOperand(randomBits(f32, 1, 2), View::dense), 1);
}

TEST_P(TopK, FindsAFewAmongMany) {
    for (const af::dtype type : {u8, f16, f32, s64}) {
        expectTop(makeOperand(randomBits(type, 17003, 3), View::dense), 20);
    }
    expectTop(makeOperand(randomTies(f32, {1001, 6, 3}, 4), View::dense), 5);
    expectTop(makeOperand(randomBits(f32, {4096, 5}, 5), View::reversed), 1);
    // The greatest lie after the last whole block, and the least all in one block.
    const auto rising = [](dim_t i) { return static_cast<long double>(i); };
    expectTop(makeOperand(Host::generate(f32, 17003, rising), View::dense), 20);
}

TEST_P(TopK, TakesNanOnlyWhenNumbersRunOut) {
    Host in = Host::generate(f32, 17003, [](dim_t) { return NAN; });
    in.set(9000, -INFINITY);
    in.set(12000, INFINITY);
    in.set(15000, 1);
    for (const int k : {3, 5}) expectTop(makeOperand(in, View::dense), k);
}

TEST_P(TopK, DoesNotSortALongLineForAFewElements) {
    const af::array in = Host::random(f32, 1 << 18, 6).upload();
    af::array values, positions;
    const Meter meter;
    af::topk(values, positions, in, 10);
    EXPECT_LT(meter.peakBytes(), in.bytes() / 4);
    EXPECT_EQ(values.scalar<float>(), af::max<float>(in));
}

TEST_P(TopK, RefusesBadInput) {
    const af::array in = af::constant(1, 5, 3);
    af::array values, positions;
    const auto top = [&](const af::array& of, int k, int dim = -1, int order = AF_TOPK_DEFAULT) {
        return [&, of, k, dim, order] {
            af::topk(values, positions, of, k, dim, static_cast<af::topkFunction>(order));
        };
    };
    EXPECT_TRUE(throws(AF_ERR_ARG, {"topk", "k is 0", "1 to 5"}, top(in, 0)));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"k is 6"}, top(in, 6)));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"dim is 4"}, top(in, 1, 4)));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"order is 3"}, top(in, 1, 0, 3)));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"empty"}, top(af::array(), 1)));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"c32"}, top(in.as(c32), 1)));
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"dim is 1"}, top(in, 1, 1)));
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"in is 1x3"}, top(in.row(0), 1)));
}

Host medianOf(const Host& in, int axis, af::dtype type) {
    const Host sorted = takeAlong(in, axis, sortedPositions(in, axis, true));
    const dim_t length = in.dims()[axis];
    af::dim4 dims = in.dims();
    dims[axis] = 1;
    Host out(type, dims);
    for (dim_t i = 0; i < out.elements(); ++i) {
        const auto ranked = [&](dim_t rank) {
            Coordinates at = out.coordinatesOf(i);
            at.at(axis) = rank;
            return sorted[sorted.indexOf(at)].real();
        };
        out.set(i,
                std::isnan(ranked(length - 1)) ? NAN : (ranked((length - 1) / 2) + ranked(length / 2)) / 2);
    }
    return out;
}

KILN_SUITE(Median, everyBackend());

TEST_P(Median, WorksAlongAnyAxis) {
    Host values = Host::random(f32, {6, 7, 1, 4}, 7);
    values.set(17, NAN);
    for (const View view : {View::dense, View::reversed}) {
        const Operand in = makeOperand(values, view);
        for (int axis = 0; axis < 4; ++axis)
            EXPECT_TRUE(matches(af::median(in.array, axis), medianOf(in.host, axis, f32))) << axis;
    }
    EXPECT_TRUE(std::isnan(af::median<float>(values.upload())));
    EXPECT_TRUE(matches(af::median(af::range(1, 4, 1, 1, 1)), Host::column(f32, {1.5})));
}

TEST_P(Median, HasTheTypeOfAMeanAndDoesNotOverflow) {
    for (const auto& [type, result] :
         {std::pair{u8, f32}, {s32, f32}, {u64, f64}, {f16, f16}, {f32, f32}, {f64, f64}}) {
        const Host in = Host::column(type, {highestOf(type), 0, highestOf(type), highestOf(type)});
        EXPECT_TRUE(matches(af::median(in.upload()), Host::column(result, {highestOf(type)})))
            << nameOf(type);
    }
    EXPECT_EQ(af::median<double>(Host::column(f64, {0x1p-1074L, 0x1p-1074L}).upload()), 0x1p-1074);
}

TEST_P(Median, OfAllElementsIsNotRounded) {
    EXPECT_EQ(af::median<double>(Host(s32, {2, 2}, {2000000001, 7, 2000000002, 2100000000}).upload()),
              2000000001.5);
    const long long large = (1LL << 62) + 1;
    EXPECT_EQ(af::median<long long>(Host::column(s64, {large + 1.0L, 0, large + 0.0L}).upload()), large);
    double real = 0;
    check(af_median_all(&real, nullptr, (af::range(100001) * 2).get()));
    EXPECT_EQ(real, 100000);
}

TEST_P(Median, RefusesBadInput) {
    EXPECT_TRUE(throws(AF_ERR_ARG, {"median", "empty"}, [] { af::median(af::array()); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"median", "empty"}, [] { af::median<float>(af::array()); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"median", "dim is 4"}, [] { af::median(af::constant(1, 3), 4); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"median", "c32"}, [] { af::median(af::constant(1, 3, c32)); }));
}

}  // namespace
}  // namespace kiln::test
