// Sparse matrices of f32, f64, c32 or c64, as CSR, CSC or COO with s32 indices that count from 0.
//
// Beyond the functions here, a sparse array can be asked for its shape and type, and be copied, cast,
// evaluated, printed, transposed, moved by kiln::to, and multiplied by `matmul` with a dense array on either
// side. With another of its shape, the operators +, - and * give a sparse array in the storage of the left
// one. With a dense array or a number, + and - give a dense array, and so does negation, while * and division
// by it give a sparse one with the same entries. Division by a sparse array is AF_ERR_NOT_SUPPORTED, and any
// other use AF_ERR_ARG.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

/// In CSR `rowIdx` holds nRows + 1 offsets, and in CSC `colIdx` holds nCols + 1. They run from 0 to the
/// number of values and never fall. Offsets that do otherwise, or an index outside the matrix, give
/// AF_ERR_ARG. Entries may stand in any order, and those at one place add up. The `get` functions return them
/// as they were given. The matrix may share the memory of `values`, so af_gemm into that array shows in it.
AFAPI af_err af_create_sparse_array(af_array* out, dim_t nRows, dim_t nCols, af_array values, af_array rowIdx,
                                    af_array colIdx, af_storage stype);
/// With afDevice, it takes over the three blocks if it succeeds.
AFAPI af_err af_create_sparse_array_from_ptr(af_array* out, dim_t nRows, dim_t nCols, dim_t nNZ,
                                             const void* values, const int* rowIdx, const int* colIdx,
                                             af_dtype type, af_storage stype, af_source src);
/// Keeps the elements that are not zero: row after row in CSR, and column after column otherwise.
AFAPI af_err af_create_sparse_array_from_dense(af_array* out, af_array dense, af_storage stype);
/// Gives one entry for each place, and on a change of storage that same order. `in` may be dense, and
/// `destStorage` may be AF_STORAGE_DENSE.
AFAPI af_err af_sparse_convert_to(af_array* out, af_array in, af_storage destStorage);

AFAPI af_err af_sparse_to_dense(af_array* out, af_array sparse);
/// Any of the outputs may be null.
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

/// From its entries and their indices, or in CSR and CSC offsets. See af_create_sparse_array.
AFAPI array sparse(dim_t nRows, dim_t nCols, array values, array rowIdx, array colIdx,
                   storage stype = AF_STORAGE_CSR);
/// The same from `nNZ` entries in host memory, which is copied, or device memory, which is taken over.
AFAPI array sparse(dim_t nRows, dim_t nCols, dim_t nNZ, const void* values, const int* rowIdx,
                   const int* colIdx, dtype type = f32, storage stype = AF_STORAGE_CSR, source src = afHost);
/// Keeps the elements that are not zero.
AFAPI array sparse(array dense, storage stype = AF_STORAGE_CSR);
/// In another storage, with one entry for each place.
AFAPI array sparseConvertTo(array in, storage destStorage);
/// With zeros where `in` has no entry.
AFAPI array dense(array in);
/// The parts of a sparse matrix, as they are stored.
AFAPI void sparseGetInfo(array& values, array& rowIdx, array& colIdx, storage& stype, array in);
AFAPI array sparseGetValues(array in);
AFAPI array sparseGetRowIdx(array in);
AFAPI array sparseGetColIdx(array in);
/// The number of entries.
AFAPI dim_t sparseGetNNZ(array in);

AFAPI storage sparseGetStorage(array in);

}  // namespace af
#endif
