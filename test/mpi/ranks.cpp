#include "mpi/ranks.hpp"

#include <string_view>

namespace kiln::test {

int ownRank() {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int rankCount() {
    int count = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return count;
}

std::vector<Target> everyMix() {
    std::vector<Target> mixes{
        {"cpu", AF_BACKEND_CPU}, {"oracle", oracle}, {"cuda", AF_BACKEND_CUDA}, {"nccl", AF_BACKEND_CUDA}};
    if (rankCount() == 1) return mixes;
    const bool isOdd = ownRank() % 2 == 1;
    mixes.push_back({"oracle_and_cpu", isOdd ? AF_BACKEND_CPU : oracle});
    mixes.push_back({"cuda_and_cpu", isOdd ? AF_BACKEND_CPU : AF_BACKEND_CUDA});
    return mixes;
}

bool RanksTest::usesNccl() const { return std::string_view(target().name) == "nccl"; }

void RanksTest::SetUp() {
    BackendTest::SetUp();
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    int cannotRun = IsSkipped() || HasFatalFailure();
    MPI_Allreduce(MPI_IN_PLACE, &cannotRun, 1, MPI_INT, MPI_LOR, comm);
    if (cannotRun != 0) GTEST_SKIP() << "a rank lacks its backend";
    mpi::selectDevice(comm);
    if (!usesNccl()) return;
    if (af::getDeviceCount() < rankCount()) GTEST_SKIP() << "NCCL needs a GPU for each rank";
    mpi::useNccl(comm);
}

void RanksTest::TearDown() {
    MPI_Comm_free(&comm);
    if (af::getActiveBackend() == backend()) af::setDevice(0);
    BackendTest::TearDown();
}

Host Split::partOf(const Host& whole, int rank, int axis) const {
    model::Region region;
    for (int each = 0; each < 4; ++each) region[each].count = whole.dims()[each];
    region[axis] = {bounds[rank], count(rank)};
    return model::slice(whole, region);
}

af::array Split::shareOf(const Host& whole, int axis, View view) const {
    const Host part = partOf(whole, ownRank(), axis);
    if (part.elements() > 0) return makeOperand(part, view).array;
    return ownRank() % 2 == 0 ? af::array(0, 7, c32) : af::array(part.dims(), part.type());
}

std::vector<Split> splitsOf(dim_t slices) {
    const int ranks = rankCount();
    Split uneven;
    for (int rank = 0; rank <= ranks; ++rank) uneven.bounds.push_back(slices * rank * rank / (ranks * ranks));
    std::vector<Split> splits{uneven};
    for (int rank = 0; rank < ranks && ranks > 1; ++rank) {
        std::vector<dim_t>& bounds = splits.emplace_back(uneven).bounds;
        if (rank == 0) {
            bounds[1] = 0;
        } else {
            bounds[rank] = bounds[rank + 1];
        }
    }
    if (ranks > 2) std::fill_n(splits.emplace_back(uneven).bounds.begin(), ranks, 0);
    return splits;
}

testing::AssertionResult blames(int rank, af_err code, std::vector<std::string> words,
                                const std::function<void()>& call) {
    words.push_back(": rank " + std::to_string(rank) + ": ");
    return throws(code, words, [&] {
        try {
            call();
        } catch (const mpi::Error& error) {
            if (error.rank() == rank) throw;
        }
    });
}

}  // namespace kiln::test

int main(int argc, char** argv) {
    kiln::test::useOwnBuild();
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    testing::InitGoogleTest(&argc, argv);
    const int status = RUN_ALL_TESTS();
    MPI_Finalize();
    return status;
}
