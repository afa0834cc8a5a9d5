// Faults that ArrayFire's users have reported, each as it was met and then with its near relations.
// every_function_test.cpp seeks the same kinds in all functions, and exit_test.cpp has one more.
#include "ops/reductions.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;
using af::seq;
using af::span;

Number exactly(dim_t whole) { return static_cast<long double>(whole); }

KILN_SUITE(Reported, everyBackend());

TEST_P(Reported, APendingVectorIsTiledBothWays) {
    const Host values = Host::column(f32, {3, 5, 9, 17, 33});
    const array v = (values.upload() - 1) + 1;
    EXPECT_TRUE(matches(af::tile(v, 1, 5) + af::tile(v.T(), 5, 1),
                        Host::generate(f32, {5, 5}, [&](dim_t i) { return values[i % 5] + values[i / 5]; })));
}

TEST_P(Reported, ARowIsShiftedAlongAxisZero) {
    const Host row = Host::random(f32, {1, 10}, 1);
    for (const int distance : {1, -1, 3, 10}) EXPECT_TRUE(matches(af::shift(row.upload(), distance), row));
}

TEST_P(Reported, NothingMovesAlongAnAxisOfExtentOne) {
    for (int axis = 0; axis < 4; ++axis) {
        dim4 dims(3, 4, 5, 2);
        dims[axis] = 1;
        const Host values = Host::randomWhole(f32, dims, 1);
        const array a = values.upload();
        std::array<int, 4> by{};
        by[axis] = 3;
        const std::vector<array> same{af::shift(a, by[0], by[1], by[2], by[3]),
                                      af::shift(a, 3, -4, 10, 0),
                                      af::flip(a, axis),
                                      af::tile(a, 1, 1, 1, 1),
                                      af::reorder(a, 0, 1, 2, 3),
                                      af::moddims(a, dims),
                                      af::pad(a, {0, 0, 0, 0}, {0, 0, 0, 0}, AF_PAD_ZERO),
                                      af::join(axis, a, array()),
                                      af::lookup(a, af::constant(0, 1), axis),
                                      af::sum(a, axis),
                                      af::product(a, axis),
                                      af::min(a, axis),
                                      af::max(a, axis),
                                      af::mean(a, axis),
                                      af::median(a, axis),
                                      af::accum(a, axis),
                                      af::scanByKey(a.as(s32), a, axis),
                                      af::sort(a, axis)};
        for (std::size_t i = 0; i < same.size(); ++i)
            EXPECT_TRUE(matches(same[i], values)) << "result " << i << " of " << dims;
    }
}

TEST_P(Reported, ThreeIsRaisedToNineteen) {
    const array three = Host::column(s32, {3}).upload();
    EXPECT_TRUE(matches(af::pow(three, 19), Host::column(s32, {1162261467})));
    EXPECT_TRUE(matches(af::pow(three, af::constant(19, 1, s32)), Host::column(s32, {1162261467})));
}

TEST_P(Reported, AViewThatIsTheOnlyOwnerIsWritten) {
    const Host values = Host::randomWhole(f32, {5, 5}, 1, 0, 6);
    array e = values.upload();
    e = e(seq(0, 3), span);
    e(0, 0) = 7;
    Host expected = model::slice(values, {{{0, 4}, {0, 5}}});
    expected.set(0, 7);
    EXPECT_TRUE(matches(e, expected));
}

TEST_P(Reported, TheLargestElementOfAViewIsFound) {
    Host values = Host::randomWhole(f32, {5, 5}, 1, 0, 6);
    values.set(values.indexOf({2, 3, 0, 0}), 7);
    values.set(values.indexOf({4, 4, 0, 0}), 8);
    const array parent = values.upload();
    const array view = parent(seq(1, 3), seq(1, 3));
    float largest = 0;
    unsigned position = 0;
    af::max(&largest, &position, view);
    EXPECT_EQ(largest, 7);
    EXPECT_EQ(position, 1 + 2 * 3);
}

TEST_P(Reported, EqualKeysAreCountedJustPastABlock) {
    array keys;
    array counts;
    af::countByKey(keys, counts, af::constant(4, 129, s32), af::constant(1, 129));
    EXPECT_TRUE(matches(keys, Host::column(s32, {4})));
    EXPECT_TRUE(matches(counts, Host::column(u32, {129})));
}

/// Every function that goes by key, on ascending keys in runs of one length.
void expectRunsToBeKeptWhole(dim_t length, dim_t run) {
    SCOPED_TRACE(testing::Message() << length << " keys in runs of " << run);
    const Host keys = Host::generate(s32, {length}, [&](dim_t i) { return exactly(i / run); });
    for (const Reduction reduction : allReductions) {
        const Host values = exactData(reduction, s32, {length}, run);
        const model::Groups expected = model::reduceByKey(reduction, keys, values, 0);
        const Groups actual = test::reduceByKey(reduction, keys.upload(), values.upload(), 0);
        EXPECT_TRUE(matches(actual.keys, expected.keys)) << nameOf(reduction);
        EXPECT_TRUE(matches(actual.values, expected.values)) << nameOf(reduction);
    }

    const Host ones = Host::generate(s32, {length}, [](dim_t) { return 1; });
    const Host lengths = model::reduceByKey(Reduction::sum, keys, ones, 0).values;
    EXPECT_TRUE(matches(af::scanByKey(keys.upload(), ones.upload()),
                        Host::generate(s32, {length}, [&](dim_t i) { return exactly(i % run + 1); })));
    Groups sums;
    groupBy(sums.keys, sums.values, keys.upload(), ones.upload());
    EXPECT_TRUE(matches(sums.values, lengths));
    kiln::reduceByKey(sums.keys, sums.values, keys.upload(), ones.upload(), std::plus());
    EXPECT_TRUE(matches(sums.values, lengths));

    const Host order = Host::generate(s32, {length}, exactly);
    af::sort(sums.keys, sums.values, keys.upload(), order.upload());
    EXPECT_TRUE(matches(sums.values, order));
}

TEST_P(Reported, RunsOfKeysEndJustPastEveryEdge) {
    for (const dim_t edge : {32, 128, 256, 1024, 4096}) {
        expectRunsToBeKeptWhole(edge + 1, edge + 1);
        expectRunsToBeKeptWhole(edge + 1, edge);
        expectRunsToBeKeptWhole(edge + 1, 1);
        expectRunsToBeKeptWhole(3 * edge + 4, edge + 1);
    }
}

TEST_P(Reported, NothingIsAssignedThroughAnAllFalseMaskOrAnEmptyIndex) {
    const Host values = Host::randomWhole(f32, {4, 3}, 1);
    const array none = af::constant(0, 4, 3, b8);
    const array noRows = af::constant(0, 4, b8);
    for (const array& index : {none, af::flat(none), noRows, af::where(none), array()}) {
        SCOPED_TRACE(describe(index.type(), index.dims()));
        array a = values.upload();
        const array other = a + 1;
        a(index) = 7;
        a(index) += 7;
        a(index) = af::constant(7, 1);
        a(index) = other(index);
        a(index) *= other(index);
        a(index, span) = 7;
        a(index, span) = other(index, span);
        a(span, index) -= other(span, index);
        a(index, index) = array();
        EXPECT_TRUE(matches(a, values));
        EXPECT_EQ(a(index).elements(), 0);
        EXPECT_EQ(a(index, span).dims(), dim4(0, 3));
        EXPECT_EQ(a(span, index).dims(), dim4(4, 0, 1));
    }
    array a = values.upload();
    af::replace(a, !none, 7.0);
    EXPECT_TRUE(matches(a, values));
    EXPECT_TRUE(matches(scatter(a, af::where(none), af::constant(7, 1)), values));
    EXPECT_TRUE(af::lookup(a, af::where(none)).isempty());
    EXPECT_EQ(af::sum<float>(a(none)), 0);
    EXPECT_EQ(af::count<unsigned>(none), 0U);
    EXPECT_TRUE(matches(af::dense(af::sparse(a * none)), Host(f32, {4, 3})));
}

TEST_P(Reported, AnEmptyArrayIsTiled) {
    for (const array& empty : {array(), array(0, 3), array(3, 0)})
        EXPECT_TRUE(af::tile(empty, 2, 3).isempty());
}

}  // namespace
}  // namespace kiln::test
