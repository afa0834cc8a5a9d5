#pragma once

#include <cusparse.h>

#include "backend/cuda/library/context.hpp"

namespace kiln::cuda {

/// cuSPARSE, for one thread at a time.
class Sparse {
public:
    explicit Sparse(const Context& context);

    /// As `Library::spmm`.
    void multiply(core::MatrixForm form, const core::SparseRows& a, const core::Matrices& b,
                  const core::Matrices& c);

private:
    Context context_;
    Owned<cusparseHandle_t, cusparseDestroy> handle_;
};

}  // namespace kiln::cuda
