// The colour spaces of af/image.h
#include "api/cpp/call.hpp"

namespace af {

array rgb2gray(const array& in, float rPercent, float gPercent, float bPercent) {
    return MAKE(af_rgb2gray, in, rPercent, gPercent, bPercent);
}
array gray2rgb(const array& in, float rFactor, float gFactor, float bFactor) {
    return MAKE(af_gray2rgb, in, rFactor, gFactor, bFactor);
}
array hsv2rgb(const array& in) { return MAKE(af_hsv2rgb, in); }
array rgb2hsv(const array& in) { return MAKE(af_rgb2hsv, in); }
array ycbcr2rgb(const array& in, YCCStd standard) { return MAKE(af_ycbcr2rgb, in, standard); }
array rgb2ycbcr(const array& in, YCCStd standard) { return MAKE(af_rgb2ycbcr, in, standard); }
array colorSpace(const array& image, CSpace to, CSpace from) { return MAKE(af_color_space, image, to, from); }

}  // namespace af
