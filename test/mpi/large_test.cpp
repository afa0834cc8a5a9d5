// Counts past 2^31, which MPI's own functions cannot take. Two ranks need 14 GB in all on the CPU.
#include "mpi/ranks.hpp"

namespace kiln::test {
namespace {

KILN_RANKS_SUITE(Large);

constexpr dim_t length = (dim_t{1} << 31) + 13;

/// Pending. Its period is prime, so a piece in the wrong place shows.
af::array pattern(dim_t count, dim_t first = 0) {
    return ((af::range(af::dim4(count), 0, s64) + first) % 251).as(u8);
}

testing::AssertionResult isPattern(const af::array& in, dim_t count, dim_t first = 0) {
    if (in.elements() != count) return testing::AssertionFailure() << in.elements() << " elements";
    return testing::AssertionResult(count == 0 || af::allTrue<bool>(in == pattern(count, first)));
}

TEST_P(Large, AllReduce) {
    const af::array own =
        af::select(af::range(af::dim4(length), 0, s64) % rankCount() == ownRank(), pattern(length), 0.0);
    EXPECT_TRUE(isPattern(mpi::allReduce(comm, own, AF_BINARY_MAX), length));
}

TEST_P(Large, Broadcast) {
    EXPECT_TRUE(isPattern(mpi::broadcast(comm, pattern(length, ownRank()), lastRank()), length, lastRank()));
}

TEST_P(Large, AllGather) {
    const af::array own = ownRank() == 0 ? pattern(length) : pattern(5, length + 5 * (ownRank() - 1));
    EXPECT_TRUE(isPattern(mpi::allGather(comm, own), length + 5 * lastRank()));
}

TEST_P(Large, AllToAll) {
    std::vector<dim_t> toLast(rankCount());
    toLast.back() = ownRank() == 0 ? length : 5;
    const af::array own = ownRank() == 0 ? pattern(length) : pattern(5, length + 5 * (ownRank() - 1));
    EXPECT_TRUE(
        isPattern(mpi::allToAll(comm, own, toLast), ownRank() == lastRank() ? length + 5 * lastRank() : 0));
}

TEST_P(Large, RefuseACountBeyondU32) {
    if (rankCount() == 1) GTEST_SKIP();
    const af::array flags = af::constant(1, ownRank() < 2 ? length : 0, b8);
    EXPECT_TRUE(blames(1, AF_ERR_SIZE, {"2^32 - 1"}, [&] { mpi::accum(comm, flags); }));
}

}  // namespace
}  // namespace kiln::test
