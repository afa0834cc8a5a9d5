// The collectives, against plain loops on the whole arrays.
#include <cmath>

#include "mpi/ranks.hpp"

namespace kiln::test {
namespace {

using model::Reduction;

KILN_RANKS_SUITE(Collectives);

/// The slice along axis 3 that stands for this rank's array.
af::array ownOf(const Host& all, View view = View::stepped) {
    const af::dim4& dims = all.dims();
    return makeOperand(model::slice(all, {{{0, dims[0]}, {0, dims[1]}, {0, dims[2]}, {ownRank(), 1}}}), view)
        .array;
}

constexpr std::pair<af::binaryOp, Reduction> operations[] = {{AF_BINARY_ADD, Reduction::sum},
                                                             {AF_BINARY_MUL, Reduction::product},
                                                             {AF_BINARY_MIN, Reduction::min},
                                                             {AF_BINARY_MAX, Reduction::max}};

TEST_P(Collectives, AllReduceAsOneProcessDoes) {
    std::vector<af::dtype> types(allTypes.begin(), allTypes.end());
    types.insert(types.end(), {bf16, f8e4m3});
    for (const af::dtype type : types) {
        // In an unsigned type the negative ones wrap, and so have the top bit.
        const Host all = model::convert(type, Host::randomWhole(isComplex(type) || type == b8 ? type : s32,
                                                                {37, 2, 2, rankCount()}, 1, -7, 7));
        for (const auto& [op, reduction] : operations) {
            if (isComplex(type) && (op == AF_BINARY_MIN || op == AF_BINARY_MAX)) continue;
            const bool widens = isNarrow(type) && (op == AF_BINARY_ADD || op == AF_BINARY_MUL);
            const Host expected = model::reduce(reduction, widens ? model::convert(f32, all) : all, 3);
            EXPECT_TRUE(matches(mpi::allReduce(comm, ownOf(all), op), expected))
                << nameOf(type) << ' ' << nameOf(reduction);
        }
    }
}

TEST_P(Collectives, AllReduceTreatsNanAsOneProcessDoes) {
    const Host all = Host::generate(f32, {4, 1, 1, rankCount()}, [](dim_t i) {
        return i % 4 == 3 || i % 4 == i / 4 ? NAN : static_cast<float>(i);
    });
    for (const auto& [op, reduction] : operations)
        EXPECT_TRUE(matches(mpi::allReduce(comm, ownOf(all), op), model::reduce(reduction, all, 3)))
            << nameOf(reduction);
}

TEST_P(Collectives, BroadcastTheRootsShapeAndType) {
    for (int root = 0; root < rankCount(); ++root) {
        for (const View view : allViews) {
            const Operand given = makeOperand(Host::random(c64, {5, 3, 2}, root), view);
            const af::array got = mpi::broadcast(comm, ownRank() == root ? given.array : af::array(), root);
            EXPECT_TRUE(matches(got, given.host)) << nameOf(view);
        }
    }
}

TEST_P(Collectives, AllGatherAlongEachAxis) {
    for (int axis = 0; axis < 4; ++axis) {
        for (const af::dtype type : {u8, bf16, c64}) {
            af::dim4 dims(2, 3, type == u8 ? 1 : 2);
            dims[axis] = 11;
            const Host whole = Host::random(type, dims, axis);
            for (const Split& split : splitsOf(11)) {
                EXPECT_TRUE(matches(mpi::allGather(comm, split.shareOf(whole, axis), axis), whole))
                    << describe(type, dims) << split;
            }
        }
    }
}

TEST_P(Collectives, AllToAllDealsOutSlices) {
    const int ranks = rankCount();
    const auto countOf = [](int from, int to) -> dim_t {
        return from == 1 || to == 2 ? 0 : 1 + 2 * from + to;
    };
    for (const int axis : {0, 1}) {
        const auto partOf = [&](int from, int to) {
            af::dim4 dims(3, 3, 2);
            dims[axis] = countOf(from, to);
            return Host::random(s16, dims, from * ranks + to, -1000, 1000);
        };
        Host sent = partOf(ownRank(), 0);
        Host expected = partOf(0, ownRank());
        std::vector<dim_t> counts{countOf(ownRank(), 0)};
        std::vector<dim_t> expectedCounts{countOf(0, ownRank())};
        for (int other = 1; other < ranks; ++other) {
            sent = model::join(axis, sent, partOf(ownRank(), other));
            expected = model::join(axis, expected, partOf(other, ownRank()));
            counts.push_back(countOf(ownRank(), other));
            expectedCounts.push_back(countOf(other, ownRank()));
        }
        std::vector<dim_t> arrived;
        EXPECT_TRUE(matches(mpi::allToAll(comm, sent.upload(), counts, axis, &arrived), expected)) << axis;
        EXPECT_EQ(arrived, expectedCounts);
    }
}

TEST_P(Collectives, AllToAllCutsEvenlyByDefault) {
    const dim_t slices = 2 * rankCount() + 1;
    const dim_t count = ownRank() == 0 ? 3 : 2;
    const dim_t first = ownRank() == 0 ? 0 : 2 * ownRank() + 1;
    const Host expected = Host::generate(s32, count * rankCount(),
                                         [&](dim_t i) { return i / count * 100 + first + i % count; });
    EXPECT_TRUE(
        matches(mpi::allToAll(comm, af::range(af::dim4(slices), 0, s32) + 100 * ownRank()), expected));
}

TEST_P(Collectives, GiveEmptyResultsForEmptyArrays) {
    const af::array none(0, 3, s16);
    EXPECT_TRUE(matches(mpi::allReduce(comm, none), Host(s32, {0, 3})));
    EXPECT_TRUE(matches(mpi::broadcast(comm, none), none));
    EXPECT_TRUE(matches(mpi::allGather(comm, none), none));
    EXPECT_TRUE(matches(mpi::allToAll(comm, none), none));
}

TEST_P(Collectives, CarryArraysOfSeveralPieces) {
    if (std::string_view(target().name).starts_with("oracle")) GTEST_SKIP() << "the oracle is too slow";
    const dim_t length = (dim_t{1} << 22) + 5;
    const auto numbers = [&](int times, int plus) {
        return af::range(af::dim4(length), 0, s64) * times + plus;
    };
    const auto isEqual = [](const af::array& a, const af::array& b) { return af::allTrue<bool>(a == b); };
    const af::array own = numbers(1, ownRank());
    EXPECT_TRUE(isEqual(mpi::allReduce(comm, own), numbers(rankCount(), rankCount() * lastRank() / 2)));
    EXPECT_TRUE(isEqual(mpi::broadcast(comm, own, lastRank()), numbers(1, lastRank())));

    std::vector<dim_t> toNext(rankCount());
    toNext[(ownRank() + 1) % rankCount()] = length;
    EXPECT_TRUE(
        isEqual(mpi::allToAll(comm, own, toNext), numbers(1, (ownRank() + lastRank()) % rankCount())));
}

TEST_P(Collectives, KeepToTheDeviceOfTheirInput) {
    const af::array own = af::constant(1, 4);
    const int device = af::getDevice();
    const af::Backend other = backend() == oracle ? AF_BACKEND_CPU : oracle;
    const BackendScope scope(other);
    const af::array sum = mpi::allReduce(comm, own);
    EXPECT_EQ(af::getActiveBackend(), other);
    EXPECT_EQ(af::getBackendId(sum), backend());
    EXPECT_EQ(af::getDeviceId(sum), device);
    EXPECT_TRUE(matches(sum, af::constant(rankCount(), 4)));
}

TEST_P(Collectives, FollowTheWorkOfAStream) {
    const Stream stream;
    af::array own;
    {
        const Stream::Scope scope(stream);
        own = af::accum(af::constant(1, 5000, s32));
    }
    const af::array sum = mpi::allReduce(comm, own);
    const Stream::Scope scope(stream);
    const Host expected = Host::generate(s32, 5000, [](dim_t i) { return (i + 1) * rankCount(); });
    EXPECT_TRUE(matches(mpi::broadcast(comm, sum), expected));
}

TEST_P(Collectives, LeaveTheUsersMessagesAlone) {
    int received = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
    EXPECT_TRUE(matches(mpi::allToAll(comm, af::constant(7, rankCount())), af::constant(7, rankCount())));
    const int sent = 42;
    MPI_Send(&sent, 1, MPI_INT, ownRank(), 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQ(received, sent);
}

TEST_P(Collectives, WorkWithinTheirCommunicator) {
    MPI_Comm alike = MPI_COMM_NULL;
    MPI_Comm_split(comm, ownRank() % 2, 0, &alike);
    const int members = (rankCount() + 1 - ownRank() % 2) / 2;
    EXPECT_EQ(mpi::allReduce(alike, af::constant(1, 1, s32)).scalar<int>(), members);
    MPI_Comm_free(&alike);
}

TEST_P(Collectives, GiveEachRankOfAMachineItsOwnDevice) {
    EXPECT_EQ(mpi::selectDevice(comm), ownRank() % af::getDeviceCount());
    EXPECT_EQ(af::getDeviceId(af::constant(1, 1)), ownRank() % af::getDeviceCount());
}

TEST_P(Collectives, GoThroughNcclOnlyWhenAskedAndOnItsGpus) {
    const auto bytesOfSum = [&](const af::array& own) {
        const mpi::Traffic before = mpi::traffic(comm);
        EXPECT_TRUE(matches(mpi::allReduce(comm, own), af::constant(rankCount(), 10'000)));
        const mpi::Traffic after = mpi::traffic(comm);
        return std::pair((after.throughMpi - before.throughMpi) / 1000,
                         (after.throughNccl - before.throughNccl) / 1000);
    };
    const af::array own = af::constant(1, 10'000);
    EXPECT_EQ(bytesOfSum(own), usesNccl() ? std::pair(0ULL, 40ULL) : std::pair(40ULL, 0ULL));
    EXPECT_EQ(bytesOfSum(ownRank() == 0 ? to(own, AF_BACKEND_CPU) : own), std::pair(40ULL, 0ULL));
}

}  // namespace
}  // namespace kiln::test
