// Every rank hears of one rank's failure, and the communicator goes on working.
#include <stdexcept>

#include "mpi/ranks.hpp"
#include "stress/rationing_manager.hpp"

namespace kiln::test {
namespace {

class FailureTest : public RanksTest {
protected:
    void TearDown() override {
        if (!IsSkipped()) {
            EXPECT_EQ(mpi::allReduce(comm, af::constant(1, 1, s32)).scalar<int>(), rankCount());
        }
        RanksTest::TearDown();
    }

    static bool isLast() { return ownRank() == lastRank(); }

    /// Each function that takes arrays, on these two.
    std::vector<std::pair<std::string, std::function<void()>>> callsOn(const af::array& in,
                                                                       const af::array& column) {
        return {
            {"allReduce", [=, this] { mpi::allReduce(comm, in); }},
            {"allGather", [=, this] { mpi::allGather(comm, in); }},
            {"allToAll", [=, this] { mpi::allToAll(comm, in); }},
            {"lstsq", [=, this] { mpi::lstsq(comm, out[0], out[1], out[2], in, column.as(in.type())); }},
            {"groupBy", [=, this] { mpi::groupBy(comm, out[0], out[1], column, in, KILN_GROUP_MEAN); }},
            {"accum", [=, this] { mpi::accum(comm, in); }},
            {"meanvar", [=, this] { mpi::meanvar(comm, out[0], out[1], in); }},
        };
    }

    std::array<af::array, 3> out;
};

using Failures = FailureTest;
INSTANTIATE_TEST_SUITE_P(, Failures, testing::ValuesIn(everyMix()), testing::PrintToStringParamName());

TEST_P(Failures, NameTheRankWhoseShapeOrTypeDiffers) {
    if (rankCount() == 1) GTEST_SKIP();
    for (const auto& [name, call] : callsOn(af::randu(8, isLast() ? 3 : 2), af::randu(8)))
        EXPECT_TRUE(blames(lastRank(), AF_ERR_SIZE,
                           {"kiln::mpi::" + name, "is f32 8x3, but on rank 0 it is f32 8x2"}, call));
    for (const auto& [name, call] : callsOn(af::randu(8, 2, ownRank() == 0 ? f32 : f64), af::randu(8)))
        EXPECT_TRUE(
            blames(1, AF_ERR_DIFF_TYPE, {"kiln::mpi::" + name, "is f64 8x2, but on rank 0 it is f32"}, call));
    EXPECT_TRUE(out[0].isempty());

    LeastSquares own;
    own.add(af::randu(5, 2), af::randu(5, isLast() ? 2 : 1));
    EXPECT_TRUE(blames(lastRank(), AF_ERR_SIZE, {"kiln::mpi::merge", "b is f32 5x2"},
                       [&] { mpi::merge(comm, own); }));
    EXPECT_TRUE(blames(lastRank(), AF_ERR_DIFF_TYPE, {"keys is u32"}, [&] {
        mpi::groupBy(comm, out[0], out[1], af::constant(1, 4, isLast() ? u32 : s32), af::randu(4));
    }));
}

TEST_P(Failures, NameTheRankThatMakesAnotherCall) {
    if (rankCount() == 1) GTEST_SKIP();
    const af::array in = af::randu(4);
    EXPECT_TRUE(blames(lastRank(), AF_ERR_ARG, {"in kiln::mpi::accum, but rank 0 is in kiln::mpi::allGather"},
                       [&] { isLast() ? mpi::accum(comm, in) : mpi::allGather(comm, in); }));
    EXPECT_TRUE(
        blames(1, AF_ERR_ARG, {"with root 1", "with root 0"}, [&] { mpi::broadcast(comm, in, ownRank()); }));
    EXPECT_TRUE(blames(lastRank(), AF_ERR_ARG, {"with op 3"},
                       [&] { mpi::allReduce(comm, in, isLast() ? AF_BINARY_MAX : AF_BINARY_ADD); }));
}

TEST_P(Failures, NameTheRankThatNestsDeeper) {
    if (rankCount() == 1) GTEST_SKIP();
    EXPECT_TRUE(blames(lastRank(), AF_ERR_ARG, {"together, 2 calls deep"}, [&] {
        mpi::together(comm, [&] {
            if (isLast()) mpi::together(comm, [] {});
        });
    }));
}

TEST_P(Failures, OnAnotherCommunicatorNameTheRankInThisOne) {
    EXPECT_TRUE(blames(lastRank(), AF_ERR_ARG, {"dim is 9"}, [&] {
        mpi::together(comm, [&] { mpi::allGather(MPI_COMM_SELF, af::randu(3), isLast() ? 9 : 0); });
    }));
}

TEST_P(Failures, NameTheRankWithABadArgument) {
    const af::array in = af::randu(4, 2);
    const auto expectRefusal = [&](af_err code, const char* words, const std::function<void(bool)>& call) {
        EXPECT_TRUE(blames(lastRank(), code, {words}, [&] { call(isLast()); }));
    };
    expectRefusal(AF_ERR_TYPE, "must be real",
                  [&](bool bad) { mpi::allReduce(comm, bad ? in.as(c32) : in, AF_BINARY_MIN); });
    expectRefusal(AF_ERR_ARG, "sparse", [&](bool bad) { mpi::accum(comm, bad ? af::sparse(in) : in); });
    expectRefusal(AF_ERR_SIZE, "row counts differ",
                  [&](bool bad) { mpi::lstsq(comm, out[0], out[1], out[2], in, af::randu(bad ? 3 : 4)); });
    for (const dim_t keys : {0, 3}) {
        expectRefusal(AF_ERR_ARG, "keys is",
                      [&](bool bad) { mpi::groupBy(comm, out[0], out[1], af::randu(bad ? keys : 4), in); });
    }
    const auto cutting = [&](dim_t first, std::size_t count) {
        std::vector<dim_t> counts(count);
        counts[0] = first;
        return [=, this](bool bad) { mpi::allToAll(comm, in, bad ? counts : std::vector<dim_t>{}); };
    };
    expectRefusal(AF_ERR_ARG, "counts has 9", cutting(4, 9));
    expectRefusal(AF_ERR_ARG, "negative", cutting(-1, rankCount()));
    expectRefusal(AF_ERR_SIZE, "adds up to 3", cutting(3, rankCount()));
    expectRefusal(AF_ERR_SIZE, "more than the 4", cutting(LLONG_MAX, rankCount()));

    EXPECT_TRUE(blames(0, AF_ERR_ARG, {"root is -1"}, [&] { mpi::broadcast(comm, in, -1); }));
    EXPECT_TRUE(blames(0, AF_ERR_ARG, {"dim is 4"}, [&] { mpi::allToAll(comm, in, {}, 4); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"kiln::mpi::accum", "MPI_COMM_NULL"}, [&] { mpi::accum(MPI_COMM_NULL, in); }));
}

TEST_P(Failures, ReachAllWhereverMemoryRunsOut) {
    auto calls = callsOn(af::randu(12, 2).copy(), (af::range(12) + ownRank()).copy());
    calls.emplace_back("broadcast", [&] { mpi::broadcast(comm, af::constant(1, 5) + af::range(5)); });
    for (const int victim : std::set{0, lastRank()}) {
        std::optional<RationingManager> manager;
        if (ownRank() == victim) manager.emplace();
        for (const auto& [name, call] : calls) {
            int refusals = 0;
            for (int refused = 1; refused != 0; refusals += refused) {
                if (manager) manager->refuseAfter(refusals);
                const testing::AssertionResult heard =
                    blames(victim, AF_ERR_NO_MEM, {"kiln::mpi::" + name}, call);
                refused = manager && manager->hasRefused();
                MPI_Bcast(&refused, 1, MPI_INT, victim, comm);
                EXPECT_EQ(static_cast<bool>(heard), refused != 0)
                    << name << ' ' << refusals << heard.message();
            }
            EXPECT_GT(refusals, 0) << name;
        }
        out = {};
    }
}

TEST_P(Failures, OfTheUsersWorkReachAll) {
    for (int victim = 0; victim < rankCount(); ++victim) {
        try {
            mpi::together(comm, [&] {
                if (ownRank() >= victim) throw std::runtime_error("line 7: no number");
            });
            ADD_FAILURE() << "nothing was thrown";
        } catch (const mpi::Error& error) {
            EXPECT_EQ(error.what(),
                      "kiln::mpi::together: rank " + std::to_string(victim) + ": line 7: no number");
            EXPECT_STREQ(error.cause(), "line 7: no number");
        }
    }
    EXPECT_TRUE(
        blames(0, AF_ERR_NO_MEM, {"memory"}, [&] { mpi::together(comm, [] { throw std::bad_alloc(); }); }));
    EXPECT_TRUE(blames(0, AF_ERR_UNKNOWN, {}, [&] { mpi::together(comm, [] { throw 1; }); }));
    EXPECT_TRUE(blames(0, AF_ERR_ARG, {"work is null"}, [&] { mpi::together(comm, {}); }));
}

TEST_P(Failures, ReleaseRanksThatWaitInACollectiveEvenIfTheyGoOn) {
    EXPECT_TRUE(blames(lastRank(), AF_ERR_RUNTIME, {"no such file"}, [&] {
        mpi::together(comm, [&] {
            mpi::allReduce(comm, af::randu(3));
            if (isLast()) throw std::runtime_error("no such file");
            for (int attempt = 0; attempt < 2; ++attempt)
                EXPECT_TRUE(
                    blames(lastRank(), AF_ERR_RUNTIME, {}, [&] { mpi::allGather(comm, af::randu(3)); }));
        });
    }));
}

TEST_P(Failures, ThatAllRanksHandleLeaveTheWorkAroundThemRunning) {
    mpi::together(comm, [&] {
        EXPECT_TRUE(blames(0, AF_ERR_ARG, {"dim is 7"}, [&] { mpi::allGather(comm, af::randu(3), 7); }));
        EXPECT_EQ(mpi::allGather(comm, af::randu(3)).elements(), 3 * rankCount());
    });
}

TEST_P(Failures, RefuseNcclUnlessEachRankHasItsOwnGpu) {
    const std::string_view mix = target().name;
    if (mix == "cuda" && rankCount() > 1) {
        af::setDevice(0);
        EXPECT_TRUE(blames(1, AF_ERR_DEVICE, {"shares a GPU with rank 0"}, [&] { mpi::useNccl(comm); }));
    } else if (mix == "cpu") {
        EXPECT_TRUE(
            blames(0, AF_ERR_DEVICE, {"kiln::mpi::useNccl", "not CUDA"}, [&] { mpi::useNccl(comm); }));
    } else if (mix == "cuda_and_cpu") {
        EXPECT_TRUE(blames(1, AF_ERR_DEVICE, {"not CUDA"}, [&] { mpi::useNccl(comm); }));
    } else {
        GTEST_SKIP();
    }
}

}  // namespace
}  // namespace kiln::test
