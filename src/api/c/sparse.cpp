// af/sparse.h
#include "api/c/call.hpp"
#include "core/exchange.hpp"

using namespace kiln;
using namespace kiln::api;

#define SPARSE(handle) HANDLE(handle).sparse(#handle)

namespace {

ops::Format formatOf(af_storage storage, const char* name) {
    if (storage == AF_STORAGE_CSR || storage == AF_STORAGE_CSC || storage == AF_STORAGE_COO)
        return static_cast<ops::Format>(storage);
    fail(Status::argument, name, " is ", static_cast<int>(storage),
         "; it must be AF_STORAGE_CSR, AF_STORAGE_CSC or AF_STORAGE_COO");
}

Handle converted(const Handle& in, af_storage storage) {
    if (storage == AF_STORAGE_DENSE) return in.isSparse() ? ops::toDense(in.sparse("in")) : in;
    const ops::Format format = formatOf(storage, "destStorage");
    return in.isSparse() ? ops::convert(in.sparse("in"), format) : ops::toSparse(in.values(), format);
}

}  // namespace

af_err af_create_sparse_array(af_array* out, dim_t nRows, dim_t nCols, af_array values, af_array rowIdx,
                              af_array colIdx, af_storage stype) {
    return PRODUCE(out, ops::makeSparse(formatOf(stype, "stype"), Dims(nRows, nCols), ARRAY(values),
                                        ARRAY(rowIdx), ARRAY(colIdx)));
}

af_err af_create_sparse_array_from_ptr(af_array* out, dim_t nRows, dim_t nCols, dim_t nNZ, const void* values,
                                       const int* rowIdx, const int* colIdx, af_dtype type, af_storage stype,
                                       af_source src) {
    return PRODUCE(out, ops::makeSparse(formatOf(stype, "stype"), Dims(nRows, nCols), typeOf(type), nNZ,
                                        values, rowIdx, colIdx, transferFrom(src)));
}

af_err af_create_sparse_array_from_dense(af_array* out, af_array dense, af_storage stype) {
    return PRODUCE(out, ops::toSparse(ARRAY(dense), formatOf(stype, "stype")));
}

af_err af_sparse_convert_to(af_array* out, af_array in, af_storage destStorage) {
    return PRODUCE(out, converted(HANDLE(in), destStorage));
}
af_err af_sparse_to_dense(af_array* out, af_array sparse) {
    return PRODUCE(out, ops::toDense(SPARSE(sparse)));
}

af_err af_sparse_get_info(af_array* values, af_array* rowIdx, af_array* colIdx, af_storage* stype,
                          af_array in) {
    return guard(__func__, [&] {
        const ops::Sparse& matrix = SPARSE(in);
        if (values) *values = newHandle(frozen(matrix.values));
        if (rowIdx) *rowIdx = newHandle(frozen(matrix.rows));
        if (colIdx) *colIdx = newHandle(frozen(matrix.columns));
        if (stype) *stype = static_cast<af_storage>(matrix.format);
    });
}

af_err af_sparse_get_values(af_array* out, af_array in) { return PRODUCE(out, frozen(SPARSE(in).values)); }
af_err af_sparse_get_row_idx(af_array* out, af_array in) { return PRODUCE(out, frozen(SPARSE(in).rows)); }
af_err af_sparse_get_col_idx(af_array* out, af_array in) { return PRODUCE(out, frozen(SPARSE(in).columns)); }
af_err af_sparse_get_nnz(dim_t* out, af_array in) { return PRODUCE(out, SPARSE(in).values.elements()); }
af_err af_sparse_get_storage(af_storage* out, af_array in) { return PRODUCE(out, SPARSE(in).format); }
