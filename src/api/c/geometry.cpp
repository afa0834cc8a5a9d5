// The functions of af/image.h that move pixels, or sum them by their places
#include "api/c/resample.hpp"
#include "ops/image/patches.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/resize.hpp"
#include "ops/image/sums.hpp"
#include "ops/image/warp.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

Array momentsOf(const Array& in, af_moment_type moment, Type type) {
    const auto flags = static_cast<unsigned>(moment);
    if (flags == 0 || flags > AF_MOMENT_FIRST_ORDER)
        fail(Status::argument, "moment is ", static_cast<int>(moment),
             "; it must be AF_MOMENT_ flags, 1 to 15");
    return ops::cast(ops::moments(in, flags), type);
}

}  // namespace

#define METHOD interpolationOf(method, Methods::ofImages)

af_err af_resize(af_array* out, af_array in, dim_t odim0, dim_t odim1, af_interp_type method) {
    return PRODUCE(out, ops::resize(ARRAY(in), odim0, odim1, METHOD));
}

af_err af_rotate(af_array* out, af_array in, float theta, bool crop, af_interp_type method) {
    return PRODUCE(out, ops::rotate(ARRAY(in), theta, ops::Crop{crop}, METHOD));
}

af_err af_translate(af_array* out, af_array in, float trans0, float trans1, dim_t odim0, dim_t odim1,
                    af_interp_type method) {
    return PRODUCE(out, ops::translate(ARRAY(in), trans0, trans1, {odim0, odim1}, METHOD));
}

af_err af_scale(af_array* out, af_array in, float scale0, float scale1, dim_t odim0, dim_t odim1,
                af_interp_type method) {
    return PRODUCE(out, ops::scale(ARRAY(in), scale0, scale1, {odim0, odim1}, METHOD));
}

af_err af_skew(af_array* out, af_array in, float skew0, float skew1, dim_t odim0, dim_t odim1,
               af_interp_type method, bool inverse) {
    return PRODUCE(out, ops::skew(ARRAY(in), skew0, skew1, {odim0, odim1}, METHOD, ops::Inverse{inverse}));
}

af_err af_transform_coordinates(af_array* out, af_array tf, float d0, float d1) {
    return PRODUCE(out, ops::transformCorners(ARRAY(tf), d0, d1));
}

af_err af_unwrap(af_array* out, af_array in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py,
                 bool is_column) {
    return PRODUCE(out, ops::unwrap(ARRAY(in), {{wx, wy}, {sx, sy}, {px, py}, is_column}));
}

#define WITH_OUTPUT(suffix, reuse)                                                                        \
    af_err af_transform##suffix(af_array* out, af_array in, af_array transform, dim_t odim0, dim_t odim1, \
                                af_interp_type method, bool inverse) {                                    \
        return produceOrReuse(__func__, reuse, out, [&] {                                                 \
            return ops::transform(ARRAY(in), ARRAY(transform), {odim0, odim1}, METHOD,                    \
                                  ops::Inverse{inverse});                                                 \
        });                                                                                               \
    }                                                                                                     \
    af_err af_wrap##suffix(af_array* out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx,  \
                           dim_t sy, dim_t px, dim_t py, bool is_column) {                                \
        return produceOrReuse(__func__, reuse, out, [&] {                                                 \
            return ops::wrap(ARRAY(in), ox, oy, {{wx, wy}, {sx, sy}, {px, py}, is_column});               \
        });                                                                                               \
    }
WITH_OUTPUT(, Reuse::no)
WITH_OUTPUT(_v2, Reuse::yes)

af_err af_sat(af_array* out, af_array in) { return PRODUCE(out, ops::summedAreaTable(ARRAY(in))); }

af_err af_moments(af_array* out, af_array in, af_moment_type moment) {
    return PRODUCE(out, momentsOf(ARRAY(in), moment, Type::f32));
}

af_err af_moments_all(double* out, af_array in, af_moment_type moment) {
    return guard(__func__, [&] {
        REQUIRED(out);
        ops::checkGreyImage(ARRAY(in), Status::size);
        momentsOf(ARRAY(in), moment, Type::f64).copyToHost(out);
    });
}
