#include "team.hpp"

#include <cstdlib>
#include <stdexcept>

#ifdef REGRESS_HAS_MPI
#include <kiln/mpi.h>
#endif

namespace regress {
namespace {

#ifdef REGRESS_HAS_MPI
class Ranks final : public Team {
public:
    Ranks() {
        // Kiln's own threads never call MPI.
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &size_);
        // For the notes that ranks trade while they read, before each has its GPU.
        af_set_backend(AF_BACKEND_CPU);
    }
    Ranks(const Ranks&) = delete;
    Ranks& operator=(const Ranks&) = delete;
    ~Ranks() override { MPI_Finalize(); }

    int rank() const override { return rank_; }
    int size() const override { return size_; }
    bool isLaunched() const override { return true; }

    void together(const std::function<void()>& work) const override {
        try {
            kiln::mpi::together(MPI_COMM_WORLD, work);
        } catch (const kiln::mpi::Error& error) {
            throw std::runtime_error("rank " + std::to_string(error.rank()) + ": " + error.cause());
        }
    }

    void selectDevice() const override { kiln::mpi::selectDevice(MPI_COMM_WORLD); }
    af::array allReduce(const af::array& own, af::binaryOp op) const override {
        return kiln::mpi::allReduce(MPI_COMM_WORLD, own, op);
    }
    kiln::LeastSquares merge(const kiln::LeastSquares& own) const override {
        return kiln::mpi::merge(MPI_COMM_WORLD, own);
    }

    std::string concatenate(std::string_view own) const override {
        const af::array bytes = kiln::fromVector(std::vector<unsigned char>(own.begin(), own.end()));
        const auto all = kiln::toVector<unsigned char>(kiln::mpi::allGather(MPI_COMM_WORLD, bytes));
        return {all.begin(), all.end()};
    }

private:
    int rank_ = 0;
    int size_ = 0;
};
#endif

}  // namespace

std::unique_ptr<Team> joinTeam() {
    // Launchers set one of these. Started without one, MPI would take a while to launch a daemon of its own.
    if (!std::getenv("PMIX_RANK") && !std::getenv("PMI_RANK")) return std::make_unique<Team>();
#ifdef REGRESS_HAS_MPI
    return std::make_unique<Ranks>();
#else
    std::fputs("regress: it was built without MPI, so each rank works alone\n", stderr);
    return std::make_unique<Team>();
#endif
}

}  // namespace regress
