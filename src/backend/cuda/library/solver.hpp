#pragma once

#include <cusolverDn.h>

#include "backend/cuda/library/context.hpp"

#define KILN_HAS_GEEV (CUSOLVER_VERSION >= 11701)

namespace kiln::cuda {

/// cuSOLVER, for one thread at a time. The calls mean what those of core::Library do. Each queues its whole
/// batch, and then waits once to read the outcomes.
class Solver {
public:
    explicit Solver(const Context& context);

    void geqrf(const core::Matrices& a, const core::Matrices& tau);
    void orgqr(const core::Matrices& a, const core::Matrices& tau);
    void ormqr(core::MatrixForm form, const core::Matrices& a, const core::Matrices& tau,
               const core::Matrices& c);
    void getrf(const core::Matrices& a, const core::Matrices& swaps);
    void potrf(core::Triangle triangle, const core::Matrices& a, const core::Matrices& outcomes);
    void gesvd(const core::Matrices& a, const core::Matrices& s, const core::Matrices& u,
               const core::Matrices& vt, const core::Matrices& outcomes);
    void heevd(const core::Matrices& a, const core::Matrices& values, const core::Matrices& vectors,
               const core::Matrices& outcomes);
    /// Exists only if `hasGeev`.
    void geev(const core::Matrices& a, const core::Matrices& values, const core::Matrices& vectors,
              const core::Matrices& outcomes);

    /// It came with CUDA 12.6.2.
    static constexpr bool hasGeev = KILN_HAS_GEEV;

private:
    Context context_;
    Owned<cusolverDnHandle_t, cusolverDnDestroy> handle_;
    Owned<cusolverDnParams_t, cusolverDnDestroyParams> defaults_;
};

}  // namespace kiln::cuda
