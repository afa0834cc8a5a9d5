// Sparse matrices. Not built yet: each function gives AF_ERR_NOT_SUPPORTED.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

AFAPI af_err af_create_sparse_array(af_array* out, dim_t nRows, dim_t nCols, af_array values, af_array rowIdx,
                                    af_array colIdx, af_storage stype);
AFAPI af_err af_create_sparse_array_from_ptr(af_array* out, dim_t nRows, dim_t nCols, dim_t nNZ,
                                             const void* values, const int* rowIdx, const int* colIdx,
                                             af_dtype type, af_storage stype, af_source src);
AFAPI af_err af_create_sparse_array_from_dense(af_array* out, af_array dense, af_storage stype);
AFAPI af_err af_sparse_convert_to(af_array* out, af_array in, af_storage destStorage);
AFAPI af_err af_sparse_to_dense(af_array* out, af_array sparse);
AFAPI af_err af_sparse_get_info(af_array* values, af_array* rowIdx, af_array* colIdx, af_storage* stype,
                                af_array in);
AFAPI af_err af_sparse_get_values(af_array* out, af_array in);
AFAPI af_err af_sparse_get_row_idx(af_array* out, af_array in);
AFAPI af_err af_sparse_get_col_idx(af_array* out, af_array in);
AFAPI af_err af_sparse_get_nnz(dim_t* out, af_array in);
AFAPI af_err af_sparse_get_storage(af_storage* out, af_array in);

KILN_END_C

#ifdef __cplusplus
namespace af {

AFAPI array sparse(dim_t nRows, dim_t nCols, array values, array rowIdx, array colIdx,
                   storage stype = AF_STORAGE_CSR);
AFAPI array sparse(dim_t nRows, dim_t nCols, dim_t nNZ, const void* values, const int* rowIdx,
                   const int* colIdx, dtype type = f32, storage stype = AF_STORAGE_CSR, source src = afHost);
AFAPI array sparse(array dense, storage stype = AF_STORAGE_CSR);
AFAPI array sparseConvertTo(array in, storage destStorage);
AFAPI array dense(array in);
AFAPI void sparseGetInfo(array& values, array& rowIdx, array& colIdx, storage& stype, array in);
AFAPI array sparseGetValues(array in);
AFAPI array sparseGetRowIdx(array in);
AFAPI array sparseGetColIdx(array in);
AFAPI dim_t sparseGetNNZ(array in);
AFAPI storage sparseGetStorage(array in);

}  // namespace af
#endif
