#include "backend/cuda/library/blas.hpp"

#include <algorithm>
#include <vector>

#include "backend/cuda/status.hpp"

#define KILN_CUBLAS(name) core::versionFor<T>(cublasS##name, cublasD##name, cublasC##name, cublasZ##name)

namespace kiln::cuda {
namespace {

using core::Index;
using core::Matrices;
using core::MatrixForm;
using core::Status;
using core::Type;

int narrow(Index size) { return core::narrow<int>(size, "a batched routine of cuBLAS"); }

/// The address of each matrix, in device memory: how trsmBatched takes a batch.
class AddressTable {
public:
    AddressTable(const Context& context, const Matrices& batch)
        : memory_(context.services.workspace(batch.count * sizeof(void*))) {
        std::vector<void*> addresses(batch.count);
        for (Index i = 0; i < batch.count; ++i) addresses[i] = batch.address(i);
        // A copy from pageable memory has read it by the time that it returns.
        check(cudaMemcpyAsync(memory_.get(), addresses.data(), addresses.size() * sizeof(void*),
                              cudaMemcpyHostToDevice, context.stream),
              "copying the addresses of a batch");
    }

    template <class T>
    Native<T>** as() const {
        return static_cast<Native<T>**>(memory_.get());
    }

private:
    core::Workspace memory_;
};

}  // namespace

void checkBlas(cublasStatus_t status, const char* routine) {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    const Status kind = takeFailure(status, CUBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_NOT_SUPPORTED);
    core::fail(kind, "cuBLAS's ", routine, " failed: ", cublasGetStatusString(status));
}

bool areManyAndSmall(const Matrices& batch) {
    const auto [shorter, longer] = std::minmax(batch.rows, batch.columns);
    return batch.count > 1 && shorter <= 512 && longer <= std::max<Index>(64, 16 * batch.count);
}

Blas::Blas(const Context& context) : context_(context) {
    cublasHandle_t handle = nullptr;
    checkBlas(context.retrying([&] { return cublasCreate(&handle); }), "start");
    handle_.reset(handle);
    checkBlas(cublasSetStream(handle, context.stream), "choice of stream");
    applyMathMode(context.mathMode);
    if (!context.isForGraph) return;
    // Otherwise each call would put an allocation into the graph.
    workspace_ = context.services.workspace(blasWorkspaceBytes);
    checkBlas(cublasSetWorkspace(handle, workspace_.get(), blasWorkspaceBytes), "choice of workspace");
}

void Blas::setMathMode(int mode) {
    applyMathMode(mode);
    context_.mathMode = mode;
}

/// A graph keeps the mode that it was captured with.
void Blas::followMathMode() {
    if (const int mode = context_.mathMode; mode != mode_ && !context_.isForGraph) applyMathMode(mode);
}

void Blas::applyMathMode(int mode) {
    // The flag keeps the partial sums of an f16 product in f32.
    const auto flagged = static_cast<cublasMath_t>(mode | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    const cublasStatus_t status = cublasSetMathMode(handle_.get(), flagged);
    if (status == CUBLAS_STATUS_INVALID_VALUE)
        core::fail(core::Status::argument, "mode is ", mode, ", which is no cublasMath_t");
    checkBlas(status, "choice of precision");
    mode_ = mode;
}

void Blas::gemm(MatrixForm formA, const Matrices& a, MatrixForm formB, const Matrices& b, const Matrices& c,
                const core::Blend& blend) {
    followMathMode();
    const cublasOperation_t opA = operation(formA, c.type);
    const cublasOperation_t opB = operation(formB, c.type);
    const Index inner = formA == MatrixForm::plain ? a.columns : a.rows;
    const cudaDataType type = dataType(c.type);
    const cublasComputeType_t sums = info(c.type).part == Type::f64 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    const core::Scalar alpha = factor(c.type, blend.alpha);
    const core::Scalar beta = factor(c.type, blend.beta);
    if (c.count == 1) {
        checkBlas(cublasGemmEx_64(handle_.get(), opA, opB, c.rows, c.columns, inner, alpha.data(), a.data,
                                  type, a.leading, b.data, type, b.leading, beta.data(), c.data, type,
                                  c.leading, sums, CUBLAS_GEMM_DEFAULT),
                  "gemm");
    } else {
        checkBlas(cublasGemmStridedBatchedEx_64(handle_.get(), opA, opB, c.rows, c.columns, inner,
                                                alpha.data(), a.data, type, a.leading, a.stride, b.data, type,
                                                b.leading, b.stride, beta.data(), c.data, type, c.leading,
                                                c.stride, c.count, sums, CUBLAS_GEMM_DEFAULT),
                  "gemmStridedBatched");
    }
}

void Blas::trsm(core::Triangle triangle, MatrixForm form, const Matrices& a, const Matrices& b) {
    followMathMode();
    const cublasFillMode_t fill = fillMode(triangle);
    const cublasDiagType_t diagonal = triangle.unitDiagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    const cublasOperation_t op = operation(form, a.type);
    core::dispatchBlas(a.type, [&]<class T>(T) {
        const core::Scalar unit = factor(a.type, core::Scalar(1));
        const auto* one = static_cast<const Native<T>*>(unit.data());
        if (areManyAndSmall(a) && areManyAndSmall(b)) {
            const AddressTable eachA(context_, a);
            const AddressTable eachB(context_, b);
            checkBlas(
                KILN_CUBLAS(trsmBatched)(handle_.get(), CUBLAS_SIDE_LEFT, fill, op, diagonal, narrow(b.rows),
                                         narrow(b.columns), one, eachA.as<T>(), narrow(a.leading),
                                         eachB.as<T>(), narrow(b.leading), narrow(b.count)),
                "trsmBatched");
            return;
        }
        for (Index i = 0; i < a.count; ++i) {
            checkBlas(
                KILN_CUBLAS(trsm_64)(handle_.get(), CUBLAS_SIDE_LEFT, fill, op, diagonal, b.rows, b.columns,
                                     one, a.at<Native<T>>(i), a.leading, b.at<Native<T>>(i), b.leading),
                "trsm");
        }
    });
}

}  // namespace kiln::cuda
