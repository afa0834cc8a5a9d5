#include <af/array.h>
#include <af/sparse.h>

#include "api/unbuilt/unbuilt.hpp"

af_err af_create_sparse_array(af_array*, dim_t, dim_t, af_array, af_array, af_array, af_storage) {
    return UNBUILT_ERROR;
}
af_err af_create_sparse_array_from_ptr(af_array*, dim_t, dim_t, dim_t, const void*, const int*, const int*,
                                       af_dtype, af_storage, af_source) {
    return UNBUILT_ERROR;
}
af_err af_create_sparse_array_from_dense(af_array*, af_array, af_storage) { return UNBUILT_ERROR; }
af_err af_sparse_convert_to(af_array*, af_array, af_storage) { return UNBUILT_ERROR; }
af_err af_sparse_to_dense(af_array*, af_array) { return UNBUILT_ERROR; }
af_err af_sparse_get_info(af_array*, af_array*, af_array*, af_storage*, af_array) { return UNBUILT_ERROR; }
af_err af_sparse_get_values(af_array*, af_array) { return UNBUILT_ERROR; }
af_err af_sparse_get_row_idx(af_array*, af_array) { return UNBUILT_ERROR; }
af_err af_sparse_get_col_idx(af_array*, af_array) { return UNBUILT_ERROR; }
af_err af_sparse_get_nnz(dim_t*, af_array) { return UNBUILT_ERROR; }
af_err af_sparse_get_storage(af_storage*, af_array) { return UNBUILT_ERROR; }

namespace af {

array sparse(dim_t, dim_t, array, array, array, storage) { THROW_UNBUILT; }
array sparse(dim_t, dim_t, dim_t, const void*, const int*, const int*, dtype, storage, source) {
    THROW_UNBUILT;
}
array sparse(array, storage) { THROW_UNBUILT; }
array sparseConvertTo(array, storage) { THROW_UNBUILT; }
array dense(array) { THROW_UNBUILT; }
void sparseGetInfo(array&, array&, array&, storage&, array) { THROW_UNBUILT; }
array sparseGetValues(array) { THROW_UNBUILT; }
array sparseGetRowIdx(array) { THROW_UNBUILT; }
array sparseGetColIdx(array) { THROW_UNBUILT; }
dim_t sparseGetNNZ(array) { THROW_UNBUILT; }
storage sparseGetStorage(array) { THROW_UNBUILT; }

}  // namespace af
