// af/sparse.h
#include "api/cpp/call.hpp"

// NOLINTBEGIN(performance-unnecessary-value-param): the signatures are ArrayFire's
namespace af {

array sparse(dim_t nRows, dim_t nCols, array values, array rowIdx, array colIdx, storage stype) {
    return MAKE(af_create_sparse_array, nRows, nCols, values, rowIdx, colIdx, stype);
}

array sparse(dim_t nRows, dim_t nCols, dim_t nNZ, const void* values, const int* rowIdx, const int* colIdx,
             dtype type, storage stype, source src) {
    return MAKE(af_create_sparse_array_from_ptr, nRows, nCols, nNZ, values, rowIdx, colIdx, type, stype, src);
}

array sparse(array dense, storage stype) { return MAKE(af_create_sparse_array_from_dense, dense, stype); }
array sparseConvertTo(array in, storage destStorage) { return MAKE(af_sparse_convert_to, in, destStorage); }
array dense(array in) { return MAKE(af_sparse_to_dense, in); }

void sparseGetInfo(array& values, array& rowIdx, array& colIdx, storage& stype, array in) {
    kiln::api::makeThree(__func__, af_sparse_get_info, values, rowIdx, colIdx, &stype, in);
}

array sparseGetValues(array in) { return MAKE(af_sparse_get_values, in); }
array sparseGetRowIdx(array in) { return MAKE(af_sparse_get_row_idx, in); }
array sparseGetColIdx(array in) { return MAKE(af_sparse_get_col_idx, in); }
dim_t sparseGetNNZ(array in) { return QUERY(af_sparse_get_nnz, in); }
storage sparseGetStorage(array in) { return QUERY(af_sparse_get_storage, in); }

}  // namespace af
// NOLINTEND(performance-unnecessary-value-param)
