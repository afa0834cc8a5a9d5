// Arrays that are split by rows, against one process on the whole.
#include <cmath>

#include "library/hard_polynomial.hpp"
#include "mpi/ranks.hpp"

namespace kiln::test {
namespace {

KILN_RANKS_SUITE(Rows);

using Results = std::array<af::array, 3>;

unsigned long long bytesSent(MPI_Comm comm) {
    const mpi::Traffic traffic = mpi::traffic(comm);
    return traffic.throughMpi + traffic.throughNccl;
}

void expectFitsAsOneProcess(MPI_Comm comm, const Host& a, const Host& b, double epsilons = 256) {
    Results alone;
    lstsq(alone[0], alone[1], alone[2], a.upload(), b.upload());
    const Tolerance tolerance{.relative = epsilons * epsilonOf(a.type()),
                              .absolute = epsilons * epsilonOf(a.type())};
    for (const Split& split : splitsOf(a.dims()[0])) {
        Results shared;
        mpi::lstsq(comm, shared[0], shared[1], shared[2], split.shareOf(a), split.shareOf(b));
        for (int i = 0; i < 3; ++i) {
            EXPECT_TRUE(matches(shared[i], alone[i], i == 2 ? Tolerance{} : tolerance))
                << describe(a.type(), a.dims()) << split;
            EXPECT_TRUE(matches(shared[i], mpi::broadcast(comm, shared[i])));
        }
    }
}

TEST_P(Rows, FitTallWideAndBatchedProblems) {
    for (const af::dtype type : {f32, f64, c32, c64})
        expectFitsAsOneProcess(comm, Host::random(type, {200, 6}, 1, -1, 1),
                               Host::random(type, {200, 2}, 2, -1, 1));
    expectFitsAsOneProcess(comm, Host::random(f64, {5, 9}, 3, -1, 1), Host::random(f64, 5, 4, -1, 1));
    expectFitsAsOneProcess(comm, Host::random(f64, {40, 3, 2}, 5), Host::random(f64, {40, 1, 2}, 6));
}

TEST_P(Rows, FitAWideProblemWithATinyRow) {
    const Host scales = Host::column(f64, {1, 1, 0x1p-60L, 1});
    const auto scaled = [&](const Host& in) { return model::map(f64, in, scales, std::multiplies()); };
    expectFitsAsOneProcess(comm, scaled(Host::random(f64, {4, 9}, 1)), scaled(Host::random(f64, 4, 2)));
}

TEST_P(Rows, FitDependentColumnsAndShareANan) {
    const Host half = Host::random(f64, {50, 2}, 1);
    Host b = Host::random(f64, {50, 2}, 2);
    b.set(49, NAN);
    expectFitsAsOneProcess(comm, model::join(1, half, half), b);
}

TEST_P(Rows, KeepTheDigitsOfAnIllConditionedPolynomial) {
    const auto [a, b, exact] = HardPolynomial();
    for (const Split& split : splitsOf(25)) {
        LeastSquares own;
        own.add(split.shareOf(a), split.shareOf(b));
        const LeastSquares all = mpi::merge(comm, own);
        EXPECT_EQ(all.rows(), 25);
        EXPECT_TRUE(matches(all.solve(), exact, {.relative = 1e-8})) << split;
    }
}

TEST_P(Rows, SendAsManyBytesToFitMoreRows) {
    const auto bytesFor = [&](dim_t rows) {
        const auto before = bytesSent(comm);
        Results results;
        mpi::lstsq(comm, results[0], results[1], results[2], af::randu(rows, 4, f64), af::randu(rows, f64));
        return bytesSent(comm) - before;
    };
    const auto few = bytesFor(5);
    EXPECT_EQ(bytesFor(3000), few);
    EXPECT_LT(few, 2000U);
}

void expectGroupsAsOneProcess(MPI_Comm comm, const Host& keys, const Host& values) {
    for (const kiln_group_op op :
         {KILN_GROUP_SUM, KILN_GROUP_MIN, KILN_GROUP_MAX, KILN_GROUP_COUNT, KILN_GROUP_MEAN}) {
        if (isComplex(values.type()) && (op == KILN_GROUP_MIN || op == KILN_GROUP_MAX)) continue;
        Results alone;
        groupBy(alone[0], alone[1], keys.upload(), values.upload(), op, 0);
        for (const Split& split : splitsOf(keys.elements())) {
            SCOPED_TRACE(testing::Message()
                         << nameOf(keys.type()) << ' ' << nameOf(values.type()) << " op " << op << split);
            Results own;
            mpi::groupBy(comm, own[0], own[1], split.shareOf(keys), split.shareOf(values), op);
            for (int i = 0; i < 2; ++i) {
                EXPECT_EQ(own[i].type(), alone[i].type());
                EXPECT_TRUE(matches(mpi::allGather(comm, own[i]), alone[i],
                                    {.ulps = op == KILN_GROUP_MEAN ? 1.0 : 0}));
            }
        }
    }
}

TEST_P(Rows, GroupByKeysOfSeveralTypes) {
    expectGroupsAsOneProcess(comm, Host::random(s32, 900, 1, -300, 300), Host::randomWhole(f32, {900, 3}, 2));
    expectGroupsAsOneProcess(comm, Host::random(u8, 50, 3, 0, 4), Host::random(b8, 50, 4));
    expectGroupsAsOneProcess(comm, Host::randomWhole(f16, 60, 5), Host::randomWhole(c32, {60, 1, 2}, 6));
    expectGroupsAsOneProcess(comm, Host::generate(u64, 40, [](dim_t i) { return 0x1p63L + i % 7; }),
                             Host::randomWhole(s8, 40, 7));
}

TEST_P(Rows, GroupOneKeyAndKeysThatAreNan) {
    expectGroupsAsOneProcess(comm, Host(s32, 30), Host::randomWhole(f16, {30, 2}, 1));
    const std::array<double, 5> keys{NAN, -0.0, 2, 0, -INFINITY};
    expectGroupsAsOneProcess(
        comm, Host::generate(f64, 31, [&](dim_t i) { return keys[i % 5]; }),
        Host::generate(f32, 31, [](dim_t i) { return i == 7 ? NAN : static_cast<float>(i); }));
}

TEST_P(Rows, ShareOutGroupsEvenlyAndSendEachOnce) {
    constexpr int groups = 3000;
    const af::array keys = af::range(af::dim4(10 * groups), 0, s32) % groups;
    const auto before = bytesSent(comm);
    Results own;
    mpi::groupBy(comm, own[0], own[1], keys * keys, af::constant(1, keys.dims()));
    EXPECT_NEAR(static_cast<double>(own[0].elements()), static_cast<double>(groups) / rankCount(),
                groups / 20.0);
    EXPECT_TRUE(matches(own[1], af::constant(10 * rankCount(), own[0].dims())));
    EXPECT_LT(bytesSent(comm) - before, groups * 8U);
}

TEST_P(Rows, SumOnFromTheLowerRanks) {
    for (const af::dtype type : {b8, s8, u64, f16, f32, c64}) {
        const Host whole = Host::randomWhole(type, {45, 2, 2}, 1);
        for (const Split& split : splitsOf(45)) {
            EXPECT_TRUE(matches(mpi::accum(comm, split.shareOf(whole)),
                                split.partOf(model::accumulate(whole, 0), ownRank())))
                << nameOf(type) << split;
        }
    }
}

void expectMomentsAsOneProcess(MPI_Comm comm, const Host& whole) {
    for (const af_var_bias bias : {AF_VARIANCE_POPULATION, AF_VARIANCE_SAMPLE}) {
        Results alone;
        af::meanvar(alone[0], alone[1], whole.upload(), {}, bias, 0);
        for (const Split& split : splitsOf(whole.dims()[0])) {
            Results shared;
            mpi::meanvar(comm, shared[0], shared[1], split.shareOf(whole), bias);
            for (int i = 0; i < 2; ++i)
                EXPECT_TRUE(matches(shared[i], alone[i], {.ulps = 16}))
                    << nameOf(whole.type()) << ' ' << i << split;
        }
    }
}

TEST_P(Rows, HaveTheMeanAndVarianceOfTheWhole) {
    for (const af::dtype type : {b8, s16, f16, f32, f64, c32})
        expectMomentsAsOneProcess(comm, Host::random(type, {70, 3}, 1, 1, 9));
    expectMomentsAsOneProcess(comm, Host::column(f32, {3}));
}

TEST_P(Rows, KeepTheVarianceFarFromZero) {
    expectMomentsAsOneProcess(comm, Host::random(f64, 90, 1, 1e12, 1e12 + 1));
    expectMomentsAsOneProcess(comm, Host::generate(s64, 90, [](dim_t i) { return -0x1p62L + i; }));
    expectMomentsAsOneProcess(comm, Host::generate(f64, 90, [](dim_t) { return 0.1; }));
}

TEST_P(Rows, GiveWhatOneProcessDoesWhenThereAreNone) {
    const af::array none(0, 2, f64);
    Results shared;
    mpi::lstsq(comm, shared[0], shared[1], shared[2], none, none);
    EXPECT_TRUE(shared[0].isempty());
    EXPECT_EQ(mpi::merge(comm, {}).rows(), 0);
    mpi::groupBy(comm, shared[0], shared[1], af::array(), none);
    EXPECT_TRUE(shared[0].isempty() && shared[1].isempty());
    EXPECT_TRUE(matches(mpi::accum(comm, none), af::accum(none)));

    Results alone;
    af::meanvar(alone[0], alone[1], none, {}, AF_VARIANCE_POPULATION, 0);
    mpi::meanvar(comm, shared[0], shared[1], none);
    EXPECT_TRUE(matches(shared[0], alone[0]));
    EXPECT_TRUE(matches(shared[1], alone[1]));
}

}  // namespace
}  // namespace kiln::test
