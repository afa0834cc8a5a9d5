// af/data.h
#include "api/cpp/call.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"

using namespace kiln;
using namespace kiln::api;

namespace af {
namespace {

array filled(const Scalar& value, const dim4& dims, dtype type) {
    return computed("constant", [&] {
        return ops::constant(convert(value, typeOf(type)), dimsOf(AF_MAX_DIMS, dims.get()));
    });
}

template <class... Arrays>
array joinAll(int dim, const Arrays&... parts) {
    const af_array handles[] = {toC(parts)...};
    return array(query("join", af_join_many, dim, unsigned{sizeof...(parts)}, +handles));
}

}  // namespace

template <class T>
array constant(T val, const dim4& dims, dtype ty) {
    return filled(toScalar(val), dims, ty);
}
template <class T>
array constant(T val, dim_t d0, dtype ty) {
    return constant(val, dim4(d0), ty);
}
template <class T>
array constant(T val, dim_t d0, dim_t d1, dtype ty) {
    return constant(val, dim4(d0, d1), ty);
}
template <class T>
array constant(T val, dim_t d0, dim_t d1, dim_t d2, dtype ty) {
    return constant(val, dim4(d0, d1, d2), ty);
}
template <class T>
array constant(T val, dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty) {
    return constant(val, dim4(d0, d1, d2, d3), ty);
}

#define INSTANTIATE(T)                                            \
    template AFAPI array constant(T, const dim4&, dtype);         \
    template AFAPI array constant(T, dim_t, dtype);               \
    template AFAPI array constant(T, dim_t, dim_t, dtype);        \
    template AFAPI array constant(T, dim_t, dim_t, dim_t, dtype); \
    template AFAPI array constant(T, dim_t, dim_t, dim_t, dim_t, dtype);
NUMBER_TYPES(INSTANTIATE)

GENERATOR(identity)

array range(const dim4& dims, int seq_dim, dtype ty) {
    return MAKE(af_range, countToFill(__func__, dims), dims.get(), seq_dim, ty);
}
array range(dim_t d0, dim_t d1, dim_t d2, dim_t d3, int seq_dim, dtype ty) {
    return range(dim4(d0, d1, d2, d3), seq_dim, ty);
}

array iota(const dim4& dims, const dim4& tile_dims, dtype ty) {
    return computed(__func__, [&] {
        const Dims shape = dimsOf(AF_MAX_DIMS, dims.get());
        const Dims repeats = dimsOf(AF_MAX_DIMS, tile_dims.get(), "tile_dims");
        if (repeats.elements() == 0 && shape.elements() > 0)
            fail(Status::size, "tile_dims is ", repeats, "; each count must be at least 1");
        return ops::iota(shape, repeats, typeOf(ty));
    });
}

array moddims(const array& in, unsigned ndims, const dim_t* dims) {
    return MAKE(af_moddims, in, ndims, dims);
}
array moddims(const array& in, const dim4& dims) {
    // The default dim4 names no shape, so `in` keeps its own.
    return moddims(in, dims == dim4() ? 0 : AF_MAX_DIMS, dims.get());
}
array moddims(const array& in, dim_t d0, dim_t d1, dim_t d2, dim_t d3) {
    return moddims(in, AF_MAX_DIMS, dim4(d0, d1, d2, d3).get());
}
array flat(const array& in) { return MAKE(af_flat, in); }
array flip(const array& in, unsigned dim) { return MAKE(af_flip, in, dim); }
array shift(const array& in, int x, int y, int z, int w) { return MAKE(af_shift, in, x, y, z, w); }
array reorder(const array& in, unsigned x, unsigned y, unsigned z, unsigned w) {
    return MAKE(af_reorder, in, x, y, z, w);
}
array tile(const array& in, unsigned x, unsigned y, unsigned z, unsigned w) {
    return MAKE(af_tile, in, x, y, z, w);
}
array tile(const array& in, const dim4& dims) {
    return COMPUTE(ops::tile(valueOf(in), dimsOf(AF_MAX_DIMS, dims.get())));
}

array join(int dim, const array& first, const array& second) { return MAKE(af_join, dim, first, second); }
array join(int dim, const array& first, const array& second, const array& third) {
    return joinAll(dim, first, second, third);
}
array join(int dim, const array& first, const array& second, const array& third, const array& fourth) {
    return joinAll(dim, first, second, third, fourth);
}

array pad(const array& in, const dim4& beginPadding, const dim4& endPadding, borderType padFillType) {
    return MAKE(af_pad, in, AF_MAX_DIMS, beginPadding.get(), AF_MAX_DIMS, endPadding.get(), padFillType);
}

array diag(const array& in, int num, bool extract) {
    return MAKE(extract ? af_diag_extract : af_diag_create, in, num);
}
array lower(const array& in, bool is_unit_diag) { return MAKE(af_lower, in, is_unit_diag); }
array upper(const array& in, bool is_unit_diag) { return MAKE(af_upper, in, is_unit_diag); }

array select(const array& cond, const array& a, const array& b) { return MAKE(af_select, cond, a, b); }
void replace(array& a, const array& cond, const array& b) {
    CALL(af_replace(&handleOf(a), toC(cond), toC(b)));
}

#define WITH_SCALAR(suffix, T)                                       \
    array select(const array& cond, const array& a, T b) {           \
        return MAKE(af_select_scalar_r##suffix, cond, a, b);         \
    }                                                                \
    array select(const array& cond, T a, const array& b) {           \
        return MAKE(af_select_scalar_l##suffix, cond, a, b);         \
    }                                                                \
    void replace(array& a, const array& cond, T b) {                 \
        CALL(af_replace_scalar##suffix(&handleOf(a), toC(cond), b)); \
    }
WITH_SCALAR(, const double&)
WITH_SCALAR(_long, long long)
WITH_SCALAR(_ulong, unsigned long long)

}  // namespace af
