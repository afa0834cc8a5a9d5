#pragma once

#include <cusolverDn.h>

#include "backend/cuda/library/context.hpp"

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
    void gesv(const core::Matrices& a, const core::Matrices& b);

private:
    Context context_;
    Owned<cusolverDnHandle_t, cusolverDnDestroy> handle_;
    Owned<cusolverDnParams_t, cusolverDnDestroyParams> defaults_;
};

}  // namespace kiln::cuda
