#pragma once

#include "backend/cuda/library/context.hpp"

namespace kiln::cuda {

/// What NVIDIA recommends for cuBLAS and cuBLASLt from Hopper on.
inline constexpr std::uint64_t blasWorkspaceBytes = std::uint64_t{32} << 20U;

void checkBlas(cublasStatus_t status, const char* routine);

/// Whether giving each matrix a block of threads is quicker than giving each in turn the whole device.
bool areManyAndSmall(const core::Matrices& batch);

/// cuBLAS, for one thread at a time. The calls mean what those of core::Library do.
class Blas {
public:
    explicit Blas(const Context& context);

    void setMathMode(int mode);
    void gemm(core::MatrixForm formA, const core::Matrices& a, core::MatrixForm formB,
              const core::Matrices& b, const core::Matrices& c, const core::Blend& blend);
    void trsm(core::Triangle triangle, core::MatrixForm form, const core::Matrices& a,
              const core::Matrices& b);

private:
    void applyMathMode(int mode);
    /// The device's may have been set through another stream's handle.
    void followMathMode();

    Context context_;
    int mode_ = CUBLAS_DEFAULT_MATH;
    core::Workspace workspace_;
    Owned<cublasHandle_t, cublasDestroy> handle_;
};

}  // namespace kiln::cuda
