// af/array.h, af/index.h and af/seq.h
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <functional>

#include "api/c/call.hpp"
#include "api/lent_handle.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"

using namespace kiln;
using namespace kiln::api;
using core::Kind;

namespace {

thread_local bool manualEval = false;

bool isVector(const Dims& dims) { return dims.elements() > 1 && std::ranges::count(dims.extents, 1) == 3; }

/// In C, one index always gives a column.
Array readPart(const Array& in, const ops::Selection& selection) {
    const Array part = ops::pick(in, selection);
    return selection.size() == 1 && part.dims().rank() > 1 ? ops::flat(part) : part;
}

void writePart(af_array* out, af_array lhs, const ops::Selection& selection, af_array rhs) {
    if (*REQUIRED(out) == lhs) return ops::assign(ARRAY(lhs), selection, ARRAY(rhs));
    Array changed = ARRAY(lhs);
    ops::assign(changed, selection, ARRAY(rhs));
    *out = newHandle(asResult(std::move(changed)));
}

af_index_t sequenceIndex(const af_seq& sequence, bool isBatch) { return {{.seq = sequence}, true, isBatch}; }

void setIndexer(af_index_t* indexer, dim_t dim, const af_index_t& index) {
    REQUIRED(indexer)[ops::checkAxis(dim)] = index;
}

}  // namespace

af_err af_create_array(af_array* arr, const void* data, unsigned ndims, const dim_t* dims, af_dtype type) {
    return PRODUCE(arr, ops::fromHost(typeOf(type), dimsOf(ndims, dims), data));
}

af_err af_create_handle(af_array* arr, unsigned ndims, const dim_t* dims, af_dtype type) {
    return PRODUCE(arr, ops::uninitialized(typeOf(type), dimsOf(ndims, dims)));
}

af_err af_copy_array(af_array* arr, af_array in) {
    return PRODUCE(arr, HANDLE(in).map(std::mem_fn(&Array::copy)));
}
af_err af_retain_array(af_array* out, af_array in) { return GUARD(Output(out, "out").set(HANDLE(in))); }
af_err af_release_array(af_array arr) { return GUARD(releaseUnlessLent(static_cast<Handle*>(arr))); }
af_err af_get_data_ref_count(int* use_count, af_array in) {
    return PRODUCE(use_count, ARRAY(in).bufferUses());
}

af_err af_write_array(af_array arr, const void* data, size_t bytes, af_source src) {
    return GUARD(ops::write(ARRAY(arr), data, bytes, transferFrom(src)));
}

af_err af_get_data_ptr(void* data, af_array arr) {
    return GUARD(if (!ARRAY(arr).isEmpty()) ARRAY(arr).copyToHost(REQUIRED(data)));
}

af_err af_get_scalar(void* output_value, af_array arr) {
    return guard(__func__, [&] {
        const Scalar first = ops::firstElement(ARRAY(arr));
        std::memcpy(REQUIRED(output_value), first.data(), sizeOf(first.type()));
    });
}

af_err af_eval(af_array in) { return GUARD(core::evaluateForUser({&HANDLE(in).values(), 1})); }

af_err af_eval_multiple(int num, af_array* arrays) {
    return guard(__func__, [&] {
        if (num < 0) fail(Status::argument, "num is ", num, "; it must not be negative");
        boost::container::small_vector<Array, 8> values;
        for (int i = 0; i < num; ++i)
            values.push_back(handleOf(REQUIRED(arrays)[i], "one of arrays").values());
        core::evaluateForUser({values.data(), values.size()});
    });
}

af_err af_set_manual_eval_flag(bool flag) { return GUARD(manualEval = flag); }
af_err af_get_manual_eval_flag(bool* flag) { return PRODUCE(flag, manualEval); }

af_err af_get_elements(dim_t* elems, af_array arr) { return PRODUCE(elems, HANDLE(arr).elements()); }
af_err af_get_type(af_dtype* type, af_array arr) { return PRODUCE(type, HANDLE(arr).type()); }
af_err af_get_numdims(unsigned* result, af_array arr) { return PRODUCE(result, HANDLE(arr).dims().rank()); }

af_err af_get_dims(dim_t* d0, dim_t* d1, dim_t* d2, dim_t* d3, af_array arr) {
    return guard(__func__, [&] {
        const std::array outputs{REQUIRED(d0), REQUIRED(d1), REQUIRED(d2), REQUIRED(d3)};
        const Dims& dims = HANDLE(arr).dims();
        for (int axis = 0; axis < core::maxDims; ++axis) *outputs[axis] = dims[axis];
    });
}

#define PREDICATE(name, test)                                                                        \
    af_err af_is_##name(bool* result, af_array arr) {                                                \
        return PRODUCE(result, []([[maybe_unused]] const Handle& in) { return test; }(HANDLE(arr))); \
    }
PREDICATE(empty, in.elements() == 0)
PREDICATE(scalar, in.elements() == 1)
PREDICATE(vector, isVector(in.dims()))
PREDICATE(column, isVector(in.dims()) && in.dims()[0] > 1)
PREDICATE(row, isVector(in.dims()) && in.dims()[1] > 1)
PREDICATE(complex, isComplex(in.type()))
PREDICATE(real, !isComplex(in.type()))
PREDICATE(double, info(in.type()).part == Type::f64)
PREDICATE(single, info(in.type()).part == Type::f32)
PREDICATE(half, in.type() == Type::f16)
PREDICATE(realfloating, info(in.type()).kind == Kind::real)
PREDICATE(floating, isFloating(in.type()))
PREDICATE(integer, info(in.type()).kind == Kind::integer)
PREDICATE(bool, in.type() == Type::b8)
PREDICATE(sparse, in.isSparse())

af_seq af_make_seq(double begin, double end, double step) { return {begin, end, step}; }

af_err af_index(af_array* out, af_array in, unsigned ndims, const af_seq* index) {
    return PRODUCE(out, readPart(ARRAY(in), selectionOf(ndims, REQUIRED(index))));
}

af_err af_index_gen(af_array* out, af_array in, dim_t ndims, const af_index_t* indices) {
    return PRODUCE(out, readPart(ARRAY(in), selectionOf(ndims, indices, false)));
}

af_err af_lookup(af_array* out, af_array in, af_array indices, unsigned dim) {
    return PRODUCE(out, ops::lookup(ARRAY(in), ARRAY(indices), dim));
}

af_err af_assign_seq(af_array* out, af_array lhs, unsigned ndims, const af_seq* indices, af_array rhs) {
    return GUARD(writePart(out, lhs, selectionOf(ndims, indices), rhs));
}

af_err af_assign_gen(af_array* out, af_array lhs, dim_t ndims, const af_index_t* indices, af_array rhs) {
    return GUARD(writePart(out, lhs, selectionOf(ndims, indices, false), rhs));
}

af_err af_create_indexers(af_index_t** indexers) {
    const af_index_t whole = sequenceIndex(af_span, false);
    return PRODUCE(indexers, new af_index_t[AF_MAX_DIMS]{whole, whole, whole, whole});
}

af_err af_release_indexers(af_index_t* indexers) { return GUARD(delete[] indexers); }

af_err af_set_array_indexer(af_index_t* indexer, af_array idx, dim_t dim) {
    return GUARD(setIndexer(indexer, dim, {{.arr = REQUIRED(idx)}, false, false}));
}

af_err af_set_seq_indexer(af_index_t* indexer, const af_seq* idx, dim_t dim, bool is_batch) {
    return GUARD(setIndexer(indexer, dim, sequenceIndex(*REQUIRED(idx), is_batch)));
}

af_err af_set_seq_param_indexer(af_index_t* indexer, double begin, double end, double step, dim_t dim,
                                bool is_batch) {
    return GUARD(setIndexer(indexer, dim, sequenceIndex({begin, end, step}, is_batch)));
}
