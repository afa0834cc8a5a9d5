#include "backend/cuda/library/sparse.hpp"

#include "backend/cuda/status.hpp"

namespace kiln::cuda {
namespace {

using core::Matrices;
using core::MatrixForm;
using core::Status;

void checkSparse(cusparseStatus_t status, const char* routine) {
    if (status == CUSPARSE_STATUS_SUCCESS) return;
    const Status kind = takeFailure(status, CUSPARSE_STATUS_ALLOC_FAILED, CUSPARSE_STATUS_NOT_SUPPORTED);
    core::fail(kind, "cuSPARSE's ", routine, " failed: ", cusparseGetErrorString(status));
}

template <auto destroy, class Description, class... Parameters, class... Arguments>
Owned<Description, destroy> describe(cusparseStatus_t (*create)(Description*, Parameters...),
                                     Arguments... arguments) {
    Description description = nullptr;
    checkSparse(create(&description, arguments...), "description of an operand");
    return Owned<Description, destroy>(description);
}

auto asVector(const Matrices& column) {
    return describe<cusparseDestroyDnVec>(cusparseCreateDnVec, column.rows, column.data,
                                          dataType(column.type));
}

auto asMatrix(const Matrices& matrix) {
    return describe<cusparseDestroyDnMat>(cusparseCreateDnMat, matrix.rows, matrix.columns, matrix.leading,
                                          matrix.data, dataType(matrix.type), CUSPARSE_ORDER_COL);
}

/// Sizes the routine's buffer by its own query on the same arguments.
template <class Query, class Call, class... Arguments>
void run(const Context& context, const char* routine, Query query, Call call, Arguments... arguments) {
    std::size_t bytes = 0;
    checkSparse(query(arguments..., &bytes), routine);
    const core::Workspace buffer = context.services.workspace(bytes);
    checkSparse(call(arguments..., buffer.get()), routine);
}

}  // namespace

Sparse::Sparse(const Context& context) : context_(context) {
    cusparseHandle_t handle = nullptr;
    checkSparse(context.retrying([&] { return cusparseCreate(&handle); }), "start");
    handle_.reset(handle);
    checkSparse(cusparseSetStream(handle, context.stream), "choice of stream");
}

void Sparse::multiply(MatrixForm form, const core::SparseRows& a, const Matrices& b, const Matrices& c) {
    const cudaDataType type = dataType(a.type);
    const auto matrix = describe<cusparseDestroySpMat>(cusparseCreateConstCsr, a.rows, a.columns, a.entries,
                                                       a.offsets, a.indices, a.values, CUSPARSE_INDEX_32I,
                                                       CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type);
    const cusparseOperation_t op = form == MatrixForm::plain ? CUSPARSE_OPERATION_NON_TRANSPOSE
                                   : operation(form, a.type) == CUBLAS_OP_T
                                       ? CUSPARSE_OPERATION_TRANSPOSE
                                       : CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
    const core::Scalar one = factor(a.type, core::Scalar(1));
    const core::Scalar zero = factor(a.type, core::Scalar(0));
    if (b.columns == 1) {
        run(context_, "SpMV", cusparseSpMV_bufferSize, cusparseSpMV, handle_.get(), op, one.data(),
            matrix.get(), asVector(b).get(), zero.data(), asVector(c).get(), type, CUSPARSE_SPMV_ALG_DEFAULT);
    } else {
        run(context_, "SpMM", cusparseSpMM_bufferSize, cusparseSpMM, handle_.get(), op,
            CUSPARSE_OPERATION_NON_TRANSPOSE, one.data(), matrix.get(), asMatrix(b).get(), zero.data(),
            asMatrix(c).get(), type, CUSPARSE_SPMM_ALG_DEFAULT);
    }
}

}  // namespace kiln::cuda
