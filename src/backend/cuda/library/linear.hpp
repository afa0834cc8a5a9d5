#pragma once

#include <cublasLt.h>

#include "backend/cuda/library/context.hpp"

namespace kiln::cuda {

/// cuBLASLt, for one thread at a time.
class Linear {
public:
    explicit Linear(const Context& context);

    /// As Library::linear.
    bool run(core::MatrixForm formA, const core::Matrices& a, core::MatrixForm formB, const core::Matrices& b,
             const core::Matrices& c, const core::Epilogue& epilogue);

private:
    Context context_;
    Owned<cublasLtHandle_t, cublasLtDestroy> handle_;
};

}  // namespace kiln::cuda
