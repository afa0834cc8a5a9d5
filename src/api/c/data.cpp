// af/data.h
#include <algorithm>
#include <climits>
#include <vector>

#include "api/c/call.hpp"
#include "api/scalars.hpp"
#include "ops/arith.hpp"
#include "ops/diagonal.hpp"
#include "ops/rearrange.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

Type complexType(af_dtype given) {
    const Type type = typeOf(given);
    if (!isComplex(type)) fail(Status::type, "type is ", type, "; it must be c32 or c64");
    return type;
}

/// A negative int arrives as a huge count.
dim_t tileCount(unsigned count, const char* name) {
    if (count > INT_MAX)
        fail(Status::size, name, " is ", static_cast<int>(count), " as an int; it must be 0 to ", INT_MAX);
    return count;
}

ops::Margins marginsOf(unsigned count, const dim_t* extents, const char* name) {
    if (count < 1 || count > core::maxDims)
        fail(Status::size, name, " has ", count, " extents; it needs 1 to 4");
    ops::Margins margins{};
    std::copy_n(required(extents, name), count, margins.begin());
    for (const dim_t margin : margins) {
        if (margin < 0 || margin > core::maxElements)
            fail(Status::size, name, " holds ", margin, "; each must be 0 to 2^56");
    }
    return margins;
}

ops::Border borderOf(af_border_type border) {
    if (static_cast<unsigned>(border) > AF_PAD_PERIODIC) {
        fail(Status::argument, "pad_fill_type is ", static_cast<int>(border), ", which is no af_border_type");
    }
    return static_cast<ops::Border>(border);
}

void replace(Array& a, const Array& cond, const Array& b) {
    if (cond.isEmpty()) return;
    Array replaced = ops::select(cond, a, b);
    if (replaced.dims() != a.dims()) {
        fail(Status::size, "cond and b must fit a: a is ", a.dims(), ", cond is ", cond.dims(), ", b is ",
             b.dims());
    }
    overwrite(a, std::move(replaced));
}

}  // namespace

af_err af_constant(af_array* arr, double val, unsigned ndims, const dim_t* dims, af_dtype type) {
    return PRODUCE(arr, ops::constant(convert(Scalar(val), typeOf(type)), shapeToFill(ndims, dims)));
}

af_err af_constant_complex(af_array* arr, double real, double imag, unsigned ndims, const dim_t* dims,
                           af_dtype type) {
    const Scalar value(scalar::c64{real, imag});
    return PRODUCE(arr, ops::constant(value.as(complexType(type)), shapeToFill(ndims, dims)));
}

af_err af_constant_long(af_array* arr, long long val, unsigned ndims, const dim_t* dims) {
    return PRODUCE(arr, ops::constant(Scalar(val), shapeToFill(ndims, dims)));
}

af_err af_constant_ulong(af_array* arr, unsigned long long val, unsigned ndims, const dim_t* dims) {
    return PRODUCE(arr, ops::constant(Scalar(val), shapeToFill(ndims, dims)));
}

af_err af_identity(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type) {
    return PRODUCE(out, ops::identity(shapeToFill(ndims, dims), typeOf(type)));
}

af_err af_range(af_array* out, unsigned ndims, const dim_t* dims, int seq_dim, af_dtype type) {
    return PRODUCE(out, ops::range(shapeToFill(ndims, dims), seq_dim == -1 ? 0 : seq_dim, typeOf(type)));
}

af_err af_iota(af_array* out, unsigned ndims, const dim_t* dims, unsigned t_ndims, const dim_t* tdims,
               af_dtype type) {
    return produce(__func__, out, "out", [&] {
        if (t_ndims == 0 && ndims > 0) fail(Status::size, "t_ndims is 0; it must be 1 to 4");
        return ops::iota(shapeToFill(ndims, dims), shapeToFill(t_ndims, tdims, "tdims"), typeOf(type));
    });
}

af_err af_moddims(af_array* out, af_array in, unsigned ndims, const dim_t* dims) {
    return PRODUCE(out, ndims == 0 ? ARRAY(in) : ops::reshape(ARRAY(in), dimsOf(ndims, dims)));
}

af_err af_flat(af_array* out, af_array in) { return PRODUCE(out, ops::flat(ARRAY(in))); }
af_err af_flip(af_array* out, af_array in, unsigned dim) { return PRODUCE(out, ops::flip(ARRAY(in), dim)); }

af_err af_tile(af_array* out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w) {
    return PRODUCE(out, ops::tile(ARRAY(in), Dims{tileCount(x, "x"), tileCount(y, "y"), tileCount(z, "z"),
                                                  tileCount(w, "w")}));
}

af_err af_reorder(af_array* out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w) {
    return PRODUCE(out, ops::reorder(ARRAY(in), {x, y, z, w}));
}

af_err af_shift(af_array* out, af_array in, int x, int y, int z, int w) {
    return PRODUCE(out, ops::shift(ARRAY(in), {x, y, z, w}));
}

af_err af_join(af_array* out, int dim, af_array first, af_array second) {
    return PRODUCE(out, ops::join(dim, std::array{ARRAY(first), ARRAY(second)}));
}

af_err af_join_many(af_array* out, int dim, unsigned n_arrays, const af_array* inputs) {
    return produce(__func__, out, "out", [&] {
        std::vector<Array> parts;
        for (af_array input : std::span(REQUIRED(inputs), n_arrays))
            parts.push_back(arrayOf(input, "one of inputs"));
        return ops::join(dim, parts);
    });
}

af_err af_pad(af_array* out, af_array in, unsigned begin_ndims, const dim_t* begin_dims, unsigned end_ndims,
              const dim_t* end_dims, af_border_type pad_fill_type) {
    return produce(__func__, out, "out", [&] {
        const ops::Margins before = marginsOf(begin_ndims, begin_dims, "begin_dims");
        const ops::Margins after = marginsOf(end_ndims, end_dims, "end_dims");
        return ops::pad(ARRAY(in), before, after, borderOf(pad_fill_type));
    });
}

af_err af_diag_create(af_array* out, af_array in, int num) {
    return PRODUCE(out, ops::diagonalMatrices(ARRAY(in), num));
}

af_err af_diag_extract(af_array* out, af_array in, int num) {
    return PRODUCE(out, ops::diagonalOf(ARRAY(in), num));
}

af_err af_lower(af_array* out, af_array in, bool is_unit_diag) {
    return PRODUCE(out, ops::triangle(ARRAY(in), ops::Triangle::lower, is_unit_diag));
}

af_err af_upper(af_array* out, af_array in, bool is_unit_diag) {
    return PRODUCE(out, ops::triangle(ARRAY(in), ops::Triangle::upper, is_unit_diag));
}

af_err af_select(af_array* out, af_array cond, af_array a, af_array b) {
    return PRODUCE(out, ops::select(ARRAY(cond), ARRAY(a), ARRAY(b)));
}

af_err af_replace(af_array a, af_array cond, af_array b) {
    return GUARD(replace(ARRAY(a), ARRAY(cond), ARRAY(b)));
}

#define WITH_SCALAR(suffix, T)                                                                    \
    af_err af_select_scalar_r##suffix(af_array* out, af_array cond, af_array a, T b) {            \
        return PRODUCE(out, ops::select(ARRAY(cond), ARRAY(a), filledLike(ARRAY(a), Scalar(b)))); \
    }                                                                                             \
    af_err af_select_scalar_l##suffix(af_array* out, af_array cond, T a, af_array b) {            \
        return PRODUCE(out, ops::select(ARRAY(cond), filledLike(ARRAY(b), Scalar(a)), ARRAY(b))); \
    }                                                                                             \
    af_err af_replace_scalar##suffix(af_array a, af_array cond, T b) {                            \
        return GUARD(replace(ARRAY(a), ARRAY(cond), filledLike(ARRAY(a), Scalar(b))));            \
    }
WITH_SCALAR(, double)
WITH_SCALAR(_long, long long)
WITH_SCALAR(_ulong, unsigned long long)
