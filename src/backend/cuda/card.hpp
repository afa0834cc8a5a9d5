#pragma once

#include <atomic>
#include <set>
#include <shared_mutex>

#include "backend/cuda/library/context.hpp"
#include "backend/cuda/runner.hpp"

namespace kiln::cuda {

/// Arrays in users' statics are released after CUDA has shut down, and a child process inherits a CUDA that
/// it cannot use. Either way, no more calls may be made to it.
bool isCudaGone();

/// A GPU that has been started: what all of its queues share.
class Card {
public:
    Card(const Gpu& gpu, core::Services& services);

    /// For the libraries of a queue.
    Context contextOf(cudaStream_t stream) { return {gpu_, stream, services_, loader_, mathMode_}; }
    Runner& runner() { return runner_; }

    /// Asks every time, since the user's own code may have changed it. Asking costs less than setting.
    void makeCurrent() const;
    /// Throws Status::argument unless it can serve as a queue of this device, for any thread.
    void checkOwns(cudaStream_t stream) const;

    void add(cudaStream_t stream);
    void remove(cudaStream_t stream);

    // Destructors call these, so they do not throw. If the device has failed, the next other call says so.

    /// Makes the device current, and waits for the stream. False if CUDA cannot be used.
    bool drain(cudaStream_t stream) const;
    /// The same for all queues: CUDA does not promise to wait for the work that uses what it frees.
    bool drain() const;

private:
    Gpu gpu_;
    core::Services& services_;
    CUcontext context_;
    ModuleLoader loader_;
    Runner runner_;
    std::atomic<int> mathMode_ = CUBLAS_DEFAULT_MATH;  // It has no TF32.
    mutable std::shared_mutex mutex_;
    std::multiset<cudaStream_t> streams_;
};

}  // namespace kiln::cuda
