#include "backend/cpu/library/lapack.hpp"

#include <algorithm>
#include <mutex>
#include <shared_mutex>

#include "backend/cpu/library/linkage.hpp"
#include "backend/cpu/parallel.hpp"

// Null with any other BLAS.
extern "C" {
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
[[gnu::weak]] int blas_thread_shutdown_();  // NOLINT(readability-identifier-naming)
}

namespace kiln::cpu {
namespace {

int blasThreads() { return openblas_get_num_threads != nullptr ? openblas_get_num_threads() : 1; }

void setBlasThreads(int count) {
    if (count != blasThreads()) openblas_set_num_threads(count);
}

/// OpenBLAS has one thread count for the whole process. Calls share this lock, and changing the count takes
/// it.
std::shared_mutex blasThreadsMutex;

class SerialBlasScope {
public:
    SerialBlasScope() { setBlasThreads(1); }
    SerialBlasScope(const SerialBlasScope&) = delete;
    SerialBlasScope& operator=(const SerialBlasScope&) = delete;
    ~SerialBlasScope() { setBlasThreads(previous_); }

private:
    std::unique_lock<std::shared_mutex> lock_{blasThreadsMutex};
    int previous_ = blasThreads();
};

}  // namespace

void settleBlasThreads() {
    const std::unique_lock lock(blasThreadsMutex);
    setBlasThreads(std::min(blasThreads(), threadCount()));
    // OpenBLAS starts its threads as it loads, and they spin for a tenth of a second on the cores that the
    // first kernels need. It starts them again when it has work for them.
    if (cameWithPlugin(reinterpret_cast<void*>(blas_thread_shutdown_))) blas_thread_shutdown_();
}

void forParts(const Matrices& batch, Index depth, const std::function<void(Index, Index)>& run) {
    constexpr double stepsOfCall = 1 << 10;
    constexpr double stepsOfTask = 1 << 17;
    constexpr double stepsOfLargeMatrix = 1 << 24;

    const double steps =
        stepsOfCall + static_cast<double>(batch.rows * batch.columns) * static_cast<double>(depth);
    const auto grain = static_cast<Index>(std::ceil(stepsOfTask / steps));
    const bool fewAndLarge = batch.count < 2 * threadCount() && steps >= stepsOfLargeMatrix;
    if (batch.count <= grain || fewAndLarge || threadCount() == 1) {
        const std::shared_lock lock(blasThreadsMutex);
        run(0, batch.count);
    } else {
        const SerialBlasScope serial;
        parallelFor(batch.count, grain, run);
    }
}

}  // namespace kiln::cpu
