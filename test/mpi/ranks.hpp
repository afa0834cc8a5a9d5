// What the tests under mpirun share. Every rank makes the same whole arrays on the host, and takes its share.
// They use EXPECT alone: a rank that left a test early would leave the others waiting.
#pragma once

#include <kiln/mpi.h>

#include "support/support.hpp"

namespace kiln::test {

int ownRank();
int rankCount();
inline int lastRank() { return rankCount() - 1; }

/// cpu; oracle, whose arrays go through pinned memory; cuda; nccl; and two where odd ranks are on the CPU.
std::vector<Target> everyMix();

/// On a communicator of its own. All ranks skip if one does.
class RanksTest : public BackendTest {
protected:
    void SetUp() override;
    void TearDown() override;

    bool usesNccl() const;

    MPI_Comm comm = MPI_COMM_NULL;
};

/// Where each rank's slices begin, and where the last rank's end.
struct Split {
    /// An empty share has the whole's type and other extents only on odd ranks.
    af::array shareOf(const Host& whole, int axis = 0, View view = View::offset) const;
    Host partOf(const Host& whole, int rank, int axis = 0) const;
    dim_t count(int rank) const { return bounds[rank + 1] - bounds[rank]; }

    std::vector<dim_t> bounds;
};

inline std::ostream& operator<<(std::ostream& out, const Split& split) {
    return out << testing::PrintToString(split.bounds);
}

/// Uneven shares; and with several ranks, the same with each share empty in turn, and with all on the last.
std::vector<Split> splitsOf(dim_t slices);

/// `call` throws an mpi::Error about `rank`, with this code and all these words.
testing::AssertionResult blames(int rank, af_err code, std::vector<std::string> words,
                                const std::function<void()>& call);

}  // namespace kiln::test

#define KILN_RANKS_SUITE(Suite)          \
    using Suite = kiln::test::RanksTest; \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(everyMix()), testing::PrintToStringParamName())
