#include <cmath>
#include <random>

#include "ops/reductions.hpp"

namespace kiln::test {
namespace {

/// Runs of `shortest` to `longest` equal keys. There are only five keys, so each comes back.
Host keysInRuns(af::dtype type, dim_t length, dim_t shortest, dim_t longest) {
    std::mt19937_64 engine(length + longest);
    std::uint64_t key = 0;
    dim_t left = 0;
    return Host::generate(type, {length}, [&](dim_t) {
        if (left-- == 0) {
            left = shortest - 1 + static_cast<dim_t>(engine() % (longest - shortest + 1));
            key = (key + 1 + engine() % 4) % 5;
        }
        return static_cast<long double>(key) - 2;
    });
}

testing::AssertionResult groupsLikeTheModel(Reduction reduction, const Operand& keys, const Operand& values,
                                            int axis) {
    const Groups actual = reduceByKey(reduction, keys.array, values.array, axis);
    const model::Groups expected = model::reduceByKey(reduction, keys.host, values.host, axis);
    testing::AssertionResult result = matches(actual.keys, expected.keys) << " (keys)";
    if (result) result = matches(actual.values, expected.values);
    return result << "\n  in " << nameOf(reduction) << " along " << axis << " of "
                  << describe(values.host.type(), values.host.dims());
}

testing::AssertionResult groupsLikeTheModel(Reduction reduction, const Host& keys, const Host& values,
                                            int axis = 0) {
    return groupsLikeTheModel(reduction, makeOperand(keys, View::dense), makeOperand(values, View::dense),
                              axis);
}

Host positive(af::dtype type, const af::dim4& dims) { return Host::randomWhole(type, dims, 1, 1, 7); }

KILN_SUITE(ByKey, everyTarget());
KILN_SUITE_OVER(ByKeyEach, everyTarget(), allReductions);
KILN_SUITE_OVER(ByKeyType, everyTarget(), allTypes);
KILN_SUITE_OVER(ByKeyView, everyTarget(), allViews);

TEST_P(ByKey, AGroupIsARunOfEqualNeighbours) {
    const auto [keys, sums] = reduceByKey(Reduction::sum, Host::column(s32, {7, 7, -1, 7, 3, 3, 3}).upload(),
                                          Host::column(f32, {1, 2, 3, 4, 5, 6, 7}).upload(), -1);
    EXPECT_TRUE(matches(keys, Host::column(s32, {7, -1, 7, 3})));
    EXPECT_TRUE(matches(sums, Host::column(f32, {3, 3, 4, 18})));
}

TEST_P(ByKeyType, OnAVector) {
    const Host keys = keysInRuns(s32, 9001, 1, 40);
    for (const Reduction reduction : allReductions) {
        EXPECT_TRUE(groupsLikeTheModel(reduction, keys, exactData(reduction, subject(), {9001}, 20)));
    }
}

TEST_P(ByKeyType, OnAMatrix) {
    const Host keys = keysInRuns(s32, 150, 1, 20);
    for (const Reduction reduction : {Reduction::sum, Reduction::max}) {
        EXPECT_TRUE(groupsLikeTheModel(reduction, keys, exactData(reduction, subject(), {150, 35}, 10), 0));
        EXPECT_TRUE(groupsLikeTheModel(reduction, keys, exactData(reduction, subject(), {35, 150}, 10), 1));
    }
}

TEST_P(ByKeyEach, OnEveryAxis) {
    const af::dim4 dims(37, 12, 9, 6);
    for (int axis = 0; axis < 4; ++axis) {
        EXPECT_TRUE(groupsLikeTheModel(subject(), keysInRuns(u32, dims[axis], 1, 4),
                                       exactData(subject(), f32, dims, 3), axis));
    }
}

TEST_P(ByKeyEach, CarriesAcrossManyTiles) {
    const dim_t length = 150001;
    EXPECT_TRUE(groupsLikeTheModel(subject(), keysInRuns(s32, length, 1, 40000),
                                   exactData(subject(), f32, {length}, 20000)));
}

TEST_P(ByKeyEach, NanStaysInsideItsGroup) {
    Host values = exactData(subject(), f32, {20001}, 5);
    for (dim_t i = 0; i < values.elements(); i += 37) values.set(i, NAN);
    for (const dim_t i : {2047, 4096, 8191, 16384}) values.set(i, NAN);
    EXPECT_TRUE(groupsLikeTheModel(subject(), keysInRuns(s32, 20001, 1, 9), values));
    EXPECT_TRUE(
        groupsLikeTheModel(subject(), keysInRuns(s32, 339, 1, 3), model::reshape(values, {59, 339}), 1));
}

TEST_P(ByKeyEach, EmptyInEmptyOut) {
    const auto [keys, values] = reduceByKey(subject(), af::array(0, s32), af::array(), 0);
    EXPECT_TRUE(keys.isempty());
    EXPECT_TRUE(values.isempty());
}

TEST_P(ByKeyView, OfKeysAndValues) {
    const Operand keys = makeOperand(keysInRuns(s32, 9001, 1, 40), subject());
    EXPECT_TRUE(groupsLikeTheModel(Reduction::sum, keys, makeOperand(positive(f32, {9001}), subject()), 0));

    const Operand fewKeys = makeOperand(keysInRuns(s32, 70, 1, 9), subject());
    const Operand values = makeOperand(positive(f32, {70, 70, 2}), subject());
    EXPECT_TRUE(groupsLikeTheModel(Reduction::sum, fewKeys, values, 0));
    EXPECT_TRUE(groupsLikeTheModel(Reduction::sum, fewKeys, values, 1));
}

TEST_P(ByKey, EveryLengthInShortRuns) {
    for (const dim_t length : edgeSizes()) {
        EXPECT_TRUE(
            groupsLikeTheModel(Reduction::sum, keysInRuns(s32, length, 1, 6), positive(f32, {length})));
    }
}

TEST_P(ByKey, EveryLengthAsOneRun) {
    for (const dim_t length : edgeSizes()) {
        EXPECT_TRUE(groupsLikeTheModel(Reduction::sum, Host(s32, {length}), positive(f32, {length})));
    }
}

TEST_P(ByKey, EveryLengthOfRun) {
    for (const dim_t run : edgeSizes(1, 65537)) {
        const dim_t length = std::max<dim_t>(3 * run + 1, 20000);
        EXPECT_TRUE(
            groupsLikeTheModel(Reduction::sum, keysInRuns(s32, length, run, run), positive(f32, {length})))
            << "runs of " << run;
    }
}

TEST_P(ByKey, KeysMayBeARow) {
    const Host keys(s32, {1, 3}, {5, 5, 6});
    const auto groups = reduceByKey(Reduction::sum, keys.upload(), Host(f32, {1, 3}, {1, 2, 4}).upload(), 1);
    EXPECT_TRUE(matches(groups.keys, Host::column(s32, {5, 6})));
    EXPECT_TRUE(matches(groups.values, Host(f32, {1, 2}, {3, 4})));
}

TEST_P(ByKey, EveryShape) {
    for (const af::dim4& dims : edgeMatrices()) {
        const Host values = positive(f32, dims);
        for (const int axis : {0, 1}) {
            for (const dim_t longest : {dim_t{3}, dims[axis]}) {
                EXPECT_TRUE(groupsLikeTheModel(Reduction::sum, keysInRuns(s32, dims[axis], 1, longest),
                                               values, axis));
            }
        }
    }
}

TEST_P(ByKey, FewOrManyLinesSideBySide) {
    for (const af::dim4& dims : {af::dim4(3, 2, 2001, 2), af::dim4(7, 5, 2001, 2)}) {
        for (const dim_t longest : {3, 900})
            EXPECT_TRUE(groupsLikeTheModel(Reduction::sum, keysInRuns(s32, 2001, 1, longest),
                                           positive(f32, dims), 2));
    }
}

// Large enough to be cut into pieces, in runs both shorter and longer than those.
TEST_P(ByKey, LongRunsOfManyLinesSideBySide) {
    const Host keys = keysInRuns(s32, 2100, 1, 120);
    EXPECT_TRUE(groupsLikeTheModel(Reduction::sum, keys, positive(u8, {67, 2100, 31}), 1));
    EXPECT_TRUE(
        groupsLikeTheModel(Reduction::min, keys, Host::randomWhole(f32, {40, 51, 2100}, 2, 1, 999), 2));
}

// On a GPU, tiles with few runs and tiles with many take different ways.
TEST_P(ByKey, StretchesOfShortRunsAmongLongOnes) {
    constexpr dim_t length = 2500001;
    const Host keys = Host::generate(s32, {length}, [](dim_t i) {
        return i / (i / 30000 % 3 == 0 ? 2 : i % 700000 / 350000 * 9000 + 40);
    });
    for (const View view : {View::dense, View::offset}) {
        EXPECT_TRUE(groupsLikeTheModel(Reduction::sum, makeOperand(keys, view),
                                       makeOperand(positive(f32, {length}), view), 0));
    }
}

TEST_P(ByKey, OnAVectorOfAnyOrientation) {
    for (int axis = 1; axis < 4; ++axis) {
        af::dim4 dims(1, 1, 1, 1);
        dims[axis] = 5000;
        EXPECT_TRUE(
            groupsLikeTheModel(Reduction::sum, keysInRuns(s32, 5000, 1, 9), positive(f32, dims), axis));
    }
}

TEST_P(ByKey, AHugeVector) {
    const Host values = positive(s32, {hugeLength});
    EXPECT_TRUE(groupsLikeTheModel(Reduction::sum, keysInRuns(s32, hugeLength, 1, 200), values));
    EXPECT_TRUE(groupsLikeTheModel(Reduction::sum, Host(s32, {hugeLength}), values));
}

TEST_P(ByKey, ALargeGroupDoesNotSwampItsNeighbour) {
    // Differences of one running total over all groups would lose the small sums.
    const Host keys = keysInRuns(s32, 30000, 3000, 3000);
    const Host values = Host::generate(f32, {30000}, [](dim_t i) { return i / 3000 % 2 == 0 ? 0x1p80 : 1; });
    EXPECT_TRUE(groupsLikeTheModel(Reduction::sum, keys, values));
}

TEST_P(ByKey, AgreesWithTheOracleOnPendingKeysAndValues) {
    const Host in = Host::random(f64, {10007}, 1);
    EXPECT_TRUE(allAgreeWithOracle(
        [&] {
            const af::array a = in.upload();
            const auto [keys, sums] =
                reduceByKey(Reduction::sum, af::range(af::dim4(10007), 0, s32) / 37, a * a, 0);
            return std::vector{keys, sums};
        },
        {.relative = 1e-14}));
}

TEST_P(ByKey, SubstitutesForNan) {
    const af::array keys = Host::column(u32, {1, 1, 2, 2, 3}).upload();
    const af::array values = Host::column(f32, {NAN, 2, 3, 4, NAN}).upload();
    Groups groups;
    af::sumByKey(groups.keys, groups.values, keys, values, 0, 10);
    EXPECT_TRUE(matches(groups.values, Host::column(f32, {12, 7, 10})));
    af::productByKey(groups.keys, groups.values, keys, values, 0, 10);
    EXPECT_TRUE(matches(groups.values, Host::column(f32, {20, 12, 10})));
}

TEST_P(ByKey, TheOutputsMayBeTheInputs) {
    af::array keys = Host::column(s32, {1, 1, 2}).upload();
    af::array values = Host::column(f32, {1, 2, 4}).upload();
    af::sumByKey(keys, values, keys, values);
    EXPECT_TRUE(matches(keys, Host::column(s32, {1, 2})));
    EXPECT_TRUE(matches(values, Host::column(f32, {3, 4})));
}

TEST_P(ByKey, RefusesBadKeys) {
    const af::array values = af::constant(1, 6, 2);
    const auto sumBy = [&](const af::array& keys, int axis) {
        return [=] { reduceByKey(Reduction::sum, keys, values, axis); };
    };
    for (const af::dtype type : allTypes) {
        if (type == s32 || type == u32) continue;
        EXPECT_TRUE(throws(AF_ERR_TYPE, {"keys", nameOf(type)}, sumBy(af::constant(0, 6, type), 0)));
    }
    EXPECT_TRUE(throws(AF_ERR_ARG, {"keys", "5", "6"}, sumBy(af::constant(0, 5, s32), 0)));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"keys", "6", "2"}, sumBy(af::constant(0, 6, s32), 1)));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"keys", "3x2"}, sumBy(af::constant(0, 3, 2, s32), 0)));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"dim", "4"}, sumBy(af::constant(0, 6, s32), 4)));
}

}  // namespace
}  // namespace kiln::test
