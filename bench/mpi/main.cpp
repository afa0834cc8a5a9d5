// How kiln/mpi.h scales. Run it under mpirun: it times the first 1, 2, 4 and so on of the ranks in turn.
// Usage: kiln_mpi_bench [cpu|cuda|nccl]
#include <kiln/kiln.h>
#include <kiln/mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <thread>

#include "arrays.hpp"
#include "quantile.hpp"

namespace kiln::bench {
namespace {

constexpr int samples = 15;

/// Some of the ranks.
struct Group {
    /// This rank's part of so many rows.
    dim_t share(dim_t rows) const { return rows * (rank + 1) / size - rows * rank / size; }

    MPI_Comm comm;
    int rank;
    int size;
};

using Call = std::function<void()>;

struct Case {
    std::string name;
    /// Makes a rank's data, and gives the call to be timed.
    std::function<Call(const Group&)> prepare;
};

/// The data lie exactly on a plane, so the answer is checked.
Case fitting(dim_t rows, dim_t columns) {
    return {"lstsq " + std::to_string(rows) + " x " + std::to_string(columns),
            [=](const Group& group) -> Call {
                af::setSeed(group.rank);
                const af::array a = stored(af::randn(group.share(rows), columns, f64));
                const af::array exact = af::range(af::dim4(columns), 0, f64);
                const af::array b = af::matmul(a, exact);
                auto fit = [=] {
                    std::array<af::array, 3> out;
                    mpi::lstsq(group.comm, out[0], out[1], out[2], a, b);
                    return out[0];
                };
                if (!(af::norm(fit() - exact) < 1e-9)) throw std::runtime_error("a fit is wrong");
                return fit;
            }};
}

Case grouping(dim_t rows, unsigned groups) {
    return {"groupBy " + std::to_string(rows) + " into " + std::to_string(groups),
            [=](const Group& group) -> Call {
                af::setSeed(group.rank);
                const af::array keys = stored(af::randu(group.share(rows), u32) % groups);
                const af::array ones = stored(af::constant(1, keys.dims(), f64));
                auto sum = [=] {
                    std::array<af::array, 2> out;
                    mpi::groupBy(group.comm, out[0], out[1], keys, ones);
                    return out[1];
                };
                if (mpi::allReduce(group.comm, af::sum(sum())).scalar<double>() != static_cast<double>(rows))
                    throw std::runtime_error("a sum by key is wrong");
                return sum;
            }};
}

Case reducing(dim_t elements) {
    return {"allReduce " + std::to_string(elements), [=](const Group& group) -> Call {
                const af::array own = stored(af::constant(1, elements, f64));
                return [=] { mpi::allReduce(group.comm, own); };
            }};
}

/// One step of the tree, without the transfer.
Case folding(dim_t columns) {
    return {"fold two factors of " + std::to_string(columns), [=](const Group&) -> Call {
                LeastSquares problem;
                problem.add(af::randn(4 * columns, columns, f64), af::randn(4 * columns, f64));
                return [=, factor = problem.factor()] {
                    LeastSquares both = problem;
                    both.merge({factor, columns, problem.rows(), f64});
                    both.factor();
                };
            }};
}

std::vector<Case> casesFor(bool onGpu) {
    const dim_t rows = dim_t{1} << (onGpu ? 26 : 23);
    return {fitting(1024, 16),     fitting(rows / 8, 16),
            fitting(rows, 16),     fitting(1024, 64),
            fitting(rows / 4, 64), folding(16),
            folding(64),           grouping(rows / 8, 1000),
            grouping(rows, 1000),  grouping(rows, 1'000'000),
            reducing(1),           reducing(1 << 24)};
}

/// MPI's own barrier would spin, and so slow the ranks that are being timed.
void sleepUntilAllArrive() {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

struct Sample {
    double seconds = 0;
    /// Of all ranks together.
    unsigned long long bytes = 0;
};

Sample measure(const Group& group, const Call& call) {
    const auto bytesSoFar = [&] {
        const mpi::Traffic traffic = mpi::traffic(group.comm);
        return traffic.throughMpi + traffic.throughNccl;
    };
    // A short call would otherwise be timed on a core that has just woken.
    call();
    af::sync();
    const unsigned long long before = bytesSoFar();
    MPI_Barrier(group.comm);
    const double start = MPI_Wtime();
    call();
    af::sync();
    Sample sample{MPI_Wtime() - start, bytesSoFar() - before};
    MPI_Allreduce(MPI_IN_PLACE, &sample.seconds, 1, MPI_DOUBLE, MPI_MAX, group.comm);
    MPI_Allreduce(MPI_IN_PLACE, &sample.bytes, 1, MPI_UNSIGNED_LONG_LONG, MPI_SUM, group.comm);
    return sample;
}

/// The groups take turns, so that each sample of a speed-up compares two neighbouring times.
void run(const Case& subject, const std::vector<Group>& groups) {
    std::vector<Call> calls;
    calls.reserve(groups.size());
    for (const Group& group : groups)
        calls.push_back(group.rank < group.size ? subject.prepare(group) : Call());

    std::vector<std::vector<Sample>> taken(groups.size(), std::vector<Sample>(samples));
    for (int round = 0; round < samples; ++round) {
        for (std::size_t i = 0; i < groups.size(); ++i) {
            sleepUntilAllArrive();
            if (calls[i]) taken[i][round] = measure(groups[i], calls[i]);
        }
    }
    for (std::size_t i = 0; i < groups.size() && groups[i].rank == 0; ++i) {
        std::vector<double> seconds;
        std::vector<double> speedUps;
        for (int round = 0; round < samples; ++round) {
            seconds.push_back(taken[i][round].seconds);
            speedUps.push_back(taken[0][round].seconds / seconds.back());
        }
        std::printf("%-32s %5d %12.4f %9.2f %12llu\n", subject.name.c_str(), groups[i].size,
                    median(seconds) * 1e3, median(speedUps), taken[i].back().bytes);
    }
    std::fflush(stdout);
}

void runAll(const std::string& way) {
    if (way != "cpu" && way != "cuda" && way != "nccl")
        throw std::runtime_error("the argument is cpu, cuda or nccl");
    af::setBackend(way == "cpu" ? AF_BACKEND_CPU : AF_BACKEND_CUDA);
    mpi::selectDevice(MPI_COMM_WORLD);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    std::vector<Group> groups;
    for (int size = 1; size < 2 * ranks; size *= 2) {
        Group& group = groups.emplace_back(Group{MPI_COMM_NULL, rank, std::min(size, ranks)});
        MPI_Comm_split(MPI_COMM_WORLD, rank < size ? 0 : MPI_UNDEFINED, 0, &group.comm);
        if (way == "nccl" && rank < size) mpi::useNccl(group.comm);
    }
    if (rank == 0) {
        af::info();
        std::printf("%-32s %5s %12s %9s %12s\n", "case, in f64", "ranks", "ms", "speed-up", "bytes sent");
    }
    for (const Case& subject : casesFor(way != "cpu")) run(subject, groups);
    for (Group& group : groups) {
        if (rank < group.size) MPI_Comm_free(&group.comm);
    }
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    try {
        kiln::bench::runAll(argc > 1 ? argv[1] : "cpu");
    } catch (const std::exception& error) {
        std::fprintf(stderr, "kiln_mpi_bench: %s\n", error.what());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
}
