// The functions of af/image.h that move pixels, or sum them by their places
#include "api/cpp/call.hpp"
#include "ops/image/resize.hpp"

namespace af {

array resize(const array& in, dim_t odim0, dim_t odim1, interpType method) {
    return MAKE(af_resize, in, odim0, odim1, method);
}
array resize(float scale0, float scale1, const array& in, interpType method) {
    const dim_t rows = CHECKED(kiln::ops::wholePixels(static_cast<double>(in.dims(0)) * scale0, "scale0"));
    const dim_t columns = CHECKED(kiln::ops::wholePixels(static_cast<double>(in.dims(1)) * scale1, "scale1"));
    return resize(in, rows, columns, method);
}
array resize(float scale, const array& in, interpType method) { return resize(scale, scale, in, method); }

array rotate(const array& in, float theta, bool crop, interpType method) {
    return MAKE(af_rotate, in, theta, crop, method);
}
array transform(const array& in, const array& transform, dim_t odim0, dim_t odim1, interpType method,
                bool inverse) {
    return MAKE(af_transform, in, transform, odim0, odim1, method, inverse);
}
array transformCoordinates(const array& tf, float d0, float d1) {
    return MAKE(af_transform_coordinates, tf, d0, d1);
}
array translate(const array& in, float trans0, float trans1, dim_t odim0, dim_t odim1, interpType method) {
    return MAKE(af_translate, in, trans0, trans1, odim0, odim1, method);
}
array scale(const array& in, float scale0, float scale1, dim_t odim0, dim_t odim1, interpType method) {
    return MAKE(af_scale, in, scale0, scale1, odim0, odim1, method);
}
array skew(const array& in, float skew0, float skew1, dim_t odim0, dim_t odim1, bool inverse,
           interpType method) {
    return MAKE(af_skew, in, skew0, skew1, odim0, odim1, method, inverse);
}

array unwrap(const array& in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py, bool is_column) {
    return MAKE(af_unwrap, in, wx, wy, sx, sy, px, py, is_column);
}
array wrap(const array& in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py,
           bool is_column) {
    return MAKE(af_wrap, in, ox, oy, wx, wy, sx, sy, px, py, is_column);
}

array sat(const array& in) { return MAKE(af_sat, in); }
array moments(const array& in, momentType moment) { return MAKE(af_moments, in, moment); }
void moments(double* out, const array& in, momentType moment) {
    CALL(af_moments_all(out, kiln::api::toC(in), moment));
}

}  // namespace af
