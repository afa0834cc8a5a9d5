// cuBLAS, cuSOLVER, cuFFT and cuSPARSE, on Kiln's stream. No `info` is read back, which favours the peer: a
// routine that fails shows in its results.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <af/cuda.h>

#include <cstdint>
#include <stdexcept>
#include <string>

#include "peer.hpp"

namespace kiln::bench {
namespace {

constexpr cudaDataType real32 = CUDA_R_32F;
constexpr float one = 1;
constexpr float zero = 0;

constexpr const char* libraryOf(cudaError_t) { return "CUDA"; }
constexpr const char* libraryOf(cublasStatus_t) { return "cuBLAS"; }
constexpr const char* libraryOf(cusolverStatus_t) { return "cuSOLVER"; }
constexpr const char* libraryOf(cufftResult) { return "cuFFT"; }
constexpr const char* libraryOf(cusparseStatus_t) { return "cuSPARSE"; }

template <class Status>
void check(Status status) {
    if (status == Status{}) return;
    cudaGetLastError();  // Clears the error, which the next case would otherwise meet.
    throw std::runtime_error(std::string(libraryOf(status)) + " gave the peer status " +
                             std::to_string(status));
}

cublasFillMode_t fillModeOf(Triangle triangle) {
    return triangle == Triangle::upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
}

/// Owns handles, descriptors and pinned memory.
class Handles {
public:
    Handles() = default;
    Handles(const Handles&) = delete;
    Handles& operator=(const Handles&) = delete;
    ~Handles() {
        for (; !destructions_.empty(); destructions_.pop_back()) destructions_.back()();
    }

    template <class Status, class Handle, class... Parameters, class Destroy, class... Arguments>
    Handle make(Status (*create)(Handle*, Parameters...), Destroy destroy, Arguments... arguments) {
        Handle handle{};
        check(create(&handle, arguments...));
        destructions_.emplace_back([=] { destroy(handle); });
        return handle;
    }

private:
    std::vector<Call> destructions_;
};

class CudaPeer final : public Peer {
public:
    CudaPeer() : stream_(afcu::getStream(-1)) {
        check(cudaSetDevice(afcu::getNativeId(-1)));
        blas_ = handles_.make(cublasCreate, cublasDestroy);
        solver_ = handles_.make(cusolverDnCreate, cusolverDnDestroy);
        parameters_ = handles_.make(cusolverDnCreateParams, cusolverDnDestroyParams);
        sparse_ = handles_.make(cusparseCreate, cusparseDestroy);
        check(cublasSetStream(blas_, stream_));
        check(cusolverDnSetStream(solver_, stream_));
        check(cusparseSetStream(sparse_, stream_));
    }

    af::array triangleOf(const af::array& in, Triangle) override {
        const auto [m, n, matrices] = Extents(in);
        if (m == n) return copyOf(in);
        af::array out(n, n);
        const std::size_t width = n * sizeof(float);
        appendCall(cudaMemcpy2DAsync, memoryOf(out), width, memoryOf(in), m * sizeof(float), width, n,
                   cudaMemcpyDeviceToDevice, stream_);
        return out;
    }

    void scale(const af::array& x, float factor) override {
        const int floats = 2 * static_cast<int>(x.elements());
        append([=, this, data = memoryOf(x)] { check(cublasSscal(blas_, floats, &factor, data, 1)); });
    }

    void scaleColumns(const af::array& a, const af::array& factors) override {
        const auto [m, n, matrices] = Extents(a);
        appendCall(cublasSdgmm, blas_, CUBLAS_SIDE_RIGHT, m, n, memoryOf(a), m, memoryOf(factors), 1,
                   memoryOf(a), m);
    }

    void gemm(const af::array& c, const af::array& a, const af::array& b, GemmOptions options) override {
        const cublasOperation_t op = options.transposeBoth ? CUBLAS_OP_T : CUBLAS_OP_N;
        const cudaDataType type = c.type() == f16 ? CUDA_R_16F : real32;
        const Extents left(a);
        const int m = Extents(c).rows;
        const int n = Extents(c).columns;
        const int k = options.transposeBoth ? left.rows : left.columns;
        append([=, this, out = memoryOf<void>(c), lhs = memoryOf<void>(a), rhs = memoryOf<void>(b),
                ldb = Extents(b).rows] {
            if (left.matrices == 1) {
                check(cublasGemmEx(blas_, op, op, m, n, k, &options.alpha, lhs, type, left.rows, rhs, type,
                                   ldb, &options.beta, out, type, m, CUBLAS_COMPUTE_32F,
                                   CUBLAS_GEMM_DEFAULT));
            } else {
                check(cublasGemmStridedBatchedEx(blas_, op, op, m, n, k, &options.alpha, lhs, type, left.rows,
                                                 m * k, rhs, type, ldb, k * n, &options.beta, out, type, m,
                                                 m * n, left.matrices, CUBLAS_COMPUTE_32F,
                                                 CUBLAS_GEMM_DEFAULT));
            }
        });
    }

    void trsm(const af::array& a, const af::array& b) override {
        const Extents left(a);
        const Extents right(b);
        if (right.columns == 1) {
            appendCall(cublasStrsv, blas_, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
                       left.columns, memoryOf(a), left.rows, memoryOf(b), 1);
        } else {
            appendCall(cublasStrsm, blas_, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
                       CUBLAS_DIAG_NON_UNIT, left.columns, right.columns, &one, memoryOf(a), left.rows,
                       memoryOf(b), right.rows);
        }
    }

    af::array getrf(const af::array& a) override {
        const auto [m, n, matrices] = Extents(a);
        af::array pivots(n, 1, matrices, matrices > 1 ? s32 : s64);
        if (matrices > 1) {
            appendCall(cublasSgetrfBatched, blas_, n, pointersTo(a), n, memoryOf<int>(pivots),
                       workspace<int>(matrices), matrices);
            return pivots;
        }
        Bytes bytes;
        check(cusolverDnXgetrf_bufferSize(solver_, parameters_, n, n, real32, memoryOf(a), n, real32,
                                          &bytes.device, &bytes.host));
        appendWithWorkspaces(bytes, cusolverDnXgetrf, n, n, real32, memoryOf(a), n,
                             memoryOf<std::int64_t>(pivots), real32);
        return pivots;
    }

    void getrs(const af::array& factors, const af::array& pivots, const af::array& b) override {
        const auto [n, columns, matrices] = Extents(b);
        appendCall(cusolverDnXgetrs, solver_, parameters_, CUBLAS_OP_N, n, columns, real32, memoryOf(factors),
                   n, memoryOf<std::int64_t>(pivots), real32, memoryOf(b), n, workspace<int>(1));
    }

    af::array inverseOf(const af::array& a) override {
        const af::array factors = copyOf(a);
        af::array inverse = copyOf(af::identity(a.dims()));
        getrs(factors, getrf(factors), inverse);
        return inverse;
    }

    void potrf(const af::array& a, Triangle triangle) override {
        const auto [m, n, matrices] = Extents(a);
        if (matrices > 1) {
            appendCall(cusolverDnSpotrfBatched, solver_, fillModeOf(triangle), n, pointersTo(a), n,
                       workspace<int>(matrices), matrices);
        } else {
            appendSolver(cusolverDnXpotrf_bufferSize, cusolverDnXpotrf, fillModeOf(triangle), n, real32,
                         memoryOf(a), n, real32);
        }
    }

    af::array geqrf(const af::array& a) override {
        const auto [m, n, matrices] = Extents(a);
        af::array tau(n);
        appendSolver(cusolverDnXgeqrf_bufferSize, cusolverDnXgeqrf, m, n, real32, memoryOf(a), m, real32,
                     memoryOf(tau), real32);
        return tau;
    }

    void orgqr(const af::array& packed, const af::array& tau) override {
        const auto [m, n, matrices] = Extents(packed);
        appendLegacySolver(cusolverDnSorgqr_bufferSize, cusolverDnSorgqr, m, n, n, memoryOf(packed), m,
                           memoryOf(tau));
    }

    void ormqr(const af::array& packed, const af::array& tau, const af::array& b) override {
        const auto [m, n, matrices] = Extents(packed);
        appendLegacySolver(cusolverDnSormqr_bufferSize, cusolverDnSormqr, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, m,
                           Extents(b).columns, n, memoryOf(packed), m, memoryOf(tau), memoryOf(b), m);
    }

    Svd svd(const af::array& a, Vectors vectors) override {
        const auto [m, n, matrices] = Extents(a);
        Svd out = allocateSvd(a, vectors);
        if (matrices > 1) {
            appendJacobiSolver(cusolverDnSgesvdjBatched_bufferSize, cusolverDnSgesvdjBatched,
                               handles_.make(cusolverDnCreateGesvdjInfo, cusolverDnDestroyGesvdjInfo),
                               matrices, m, n, memoryOf(a), m, memoryOf(out.s), memoryOf(out.u), m,
                               memoryOf(out.vt), n);
            out.vtOption = AF_MAT_TRANS;
        } else {
            appendSolver(cusolverDnXgesvd_bufferSize, cusolverDnXgesvd, jobOf(vectors), jobOf(vectors), m, n,
                         real32, memoryOf(a), m, real32, memoryOf(out.s), real32, memoryOf(out.u), m, real32,
                         memoryOf(out.vt), n, real32);
        }
        return out;
    }

    af::array eigh(const af::array& a) override {
        const auto [m, n, matrices] = Extents(a);
        af::array values(n, 1, matrices);
        if (matrices > 1) {
            appendJacobiSolver(cusolverDnSsyevjBatched_bufferSize, cusolverDnSsyevjBatched,
                               handles_.make(cusolverDnCreateSyevjInfo, cusolverDnDestroySyevjInfo), matrices,
                               CUBLAS_FILL_MODE_UPPER, n, memoryOf(a), n, memoryOf(values));
        } else {
            appendSolver(cusolverDnXsyevd_bufferSize, cusolverDnXsyevd, CUSOLVER_EIG_MODE_VECTOR,
                         CUBLAS_FILL_MODE_UPPER, n, real32, memoryOf(a), n, real32, memoryOf(values), real32);
        }
        return values;
    }

    PackedEigenpairs geev([[maybe_unused]] const af::array& a) override {
#if CUSOLVER_VERSION >= 11701
        const int n = Extents(a).rows;
        PackedEigenpairs out{af::array(n, 2), af::array(n, n)};
        appendSolver(cusolverDnXgeev_bufferSize, cusolverDnXgeev, CUSOLVER_EIG_MODE_NOVECTOR,
                     CUSOLVER_EIG_MODE_VECTOR, n, real32, memoryOf(a), n, real32, memoryOf(out.values),
                     real32, nullptr, n, real32, memoryOf(out.vectors), n, real32);
        return out;
#else
        throw std::runtime_error("cuSOLVER has geev only from CUDA 12.6.2");
#endif
    }

    void fft(const af::array& out, const af::array& in, int rank, Direction direction) override {
        Transforms batch(out, in, rank);
        const auto planFor = [&](cufftType type) {
            const cufftHandle plan =
                handles_.make(cufftPlanMany, cufftDestroy, rank, batch.lengths.data(), nullptr, 1,
                              batch.inDistance, nullptr, 1, batch.outDistance, type, batch.count);
            check(cufftSetStream(plan, stream_));
            return plan;
        };
        if (!in.iscomplex()) {
            appendCall(cufftExecR2C, planFor(CUFFT_R2C), memoryOf(in), memoryOf<cufftComplex>(out));
        } else if (!out.iscomplex()) {
            appendCall(cufftExecC2R, planFor(CUFFT_C2R), memoryOf<cufftComplex>(in), memoryOf(out));
        } else {
            appendCall(cufftExecC2C, planFor(CUFFT_C2C), memoryOf<cufftComplex>(in),
                       memoryOf<cufftComplex>(out),
                       direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE);
        }
    }

    af::array sparseProduct(const Csr& a, af::matProp option, const af::array& dense) override {
        const Extents size(dense);
        const int n = size.rows;
        af::array product(dense.dims());
        const cusparseOperation_t op =
            option == AF_MAT_NONE ? CUSPARSE_OPERATION_NON_TRANSPOSE : CUSPARSE_OPERATION_TRANSPOSE;
        auto* const matrix =
            handles_.make(cusparseCreateCsr, cusparseDestroySpMat, n, n, a.values.elements(),
                          memoryOf<int>(a.offsets), memoryOf<int>(a.columns), memoryOf(a.values),
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, real32);
        const auto asVector = [&](const af::array& array) {
            return handles_.make(cusparseCreateDnVec, cusparseDestroyDnVec, n, memoryOf(array), real32);
        };
        const auto asMatrix = [&](const af::array& array) {
            return handles_.make(cusparseCreateDnMat, cusparseDestroyDnMat, n, size.columns, n,
                                 memoryOf(array), real32, CUSPARSE_ORDER_COL);
        };
        if (size.columns == 1) {
            appendSparse(cusparseSpMV_bufferSize, cusparseSpMV, op, &one, matrix, asVector(dense), &zero,
                         asVector(product), real32, CUSPARSE_SPMV_ALG_DEFAULT);
        } else {
            appendSparse(cusparseSpMM_bufferSize, cusparseSpMM, op, CUSPARSE_OPERATION_NON_TRANSPOSE, &one,
                         matrix, asMatrix(dense), &zero, asMatrix(product), real32,
                         CUSPARSE_SPMM_ALG_DEFAULT);
        }
        return product;
    }

private:
    struct Bytes {
        std::size_t device = 0;
        std::size_t host = 0;
    };

    void copy(void* to, const void* from, std::size_t bytes) override {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_));
    }

    /// The address of each matrix of a batch, on the device.
    float** pointersTo(const af::array& batch) {
        const auto [m, n, matrices] = Extents(batch);
        float* first = memoryOf(batch);
        std::vector<unsigned long long> addresses(matrices);
        for (dim_t i = 0; i < matrices; ++i)
            addresses[i] = reinterpret_cast<std::uintptr_t>(first + i * m * n);
        return memoryOf<float*>(af::array(matrices, addresses.data()));
    }

    template <class Routine, class... Arguments>
    void appendCall(Routine routine, Arguments... arguments) {
        append([=] { check(routine(arguments...)); });
    }

    /// For cuSOLVER's X routines.
    template <class Routine, class... Arguments>
    void appendWithWorkspaces(Bytes bytes, Routine routine, Arguments... arguments) {
        void* onHost = handles_.make(cudaMallocHost, cudaFreeHost, bytes.host + 1);
        appendCall(routine, solver_, parameters_, arguments..., workspace<char>(bytes.device), bytes.device,
                   onHost, bytes.host, workspace<int>(1));
    }

    // Each of these appends a routine, with the workspace that its query asks for given the same arguments.

    template <class Query, class Routine, class... Arguments>
    void appendSolver(Query query, Routine routine, Arguments... arguments) {
        Bytes bytes;
        check(query(solver_, parameters_, arguments..., &bytes.device, &bytes.host));
        appendWithWorkspaces(bytes, routine, arguments...);
    }

    template <class Query, class Routine, class... Arguments>
    void appendLegacySolver(Query query, Routine routine, Arguments... arguments) {
        int length = 0;
        check(query(solver_, arguments..., &length));
        appendCall(routine, solver_, arguments..., workspace(length), length, workspace<int>(1));
    }

    template <class Query, class Routine, class Settings, class... Arguments>
    void appendJacobiSolver(Query query, Routine routine, Settings settings, int matrices,
                            Arguments... arguments) {
        int length = 0;
        check(query(solver_, CUSOLVER_EIG_MODE_VECTOR, arguments..., &length, settings, matrices));
        appendCall(routine, solver_, CUSOLVER_EIG_MODE_VECTOR, arguments..., workspace(length), length,
                   workspace<int>(matrices), settings, matrices);
    }

    template <class Query, class Routine, class... Arguments>
    void appendSparse(Query query, Routine routine, Arguments... arguments) {
        std::size_t bytes = 0;
        check(query(sparse_, arguments..., &bytes));
        appendCall(routine, sparse_, arguments..., workspace<char>(bytes));
    }

    cudaStream_t stream_;
    Handles handles_;
    cublasHandle_t blas_ = nullptr;
    cusolverDnHandle_t solver_ = nullptr;
    cusolverDnParams_t parameters_ = nullptr;
    cusparseHandle_t sparse_ = nullptr;
};

}  // namespace

std::unique_ptr<Peer> makeCudaPeer() { return std::make_unique<CudaPeer>(); }

}  // namespace kiln::bench
