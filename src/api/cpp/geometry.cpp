// The functions of af/image.h that move pixels
#include "api/cpp/call.hpp"

namespace af {

array resize(const array& in, dim_t odim0, dim_t odim1, interpType method) {
    return MAKE(af_resize, in, odim0, odim1, method);
}
array resize(float scale0, float scale1, const array& in, interpType method) {
    return resize(in, in.dims(0) * scale0, in.dims(1) * scale1, method);
}
array resize(float scale, const array& in, interpType method) { return resize(scale, scale, in, method); }

}  // namespace af
