// The colour spaces of af/image.h
#include "ops/image/colour.hpp"

#include "api/c/call.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

ops::PerChannel lumaOf(af_ycc_std standard) {
    if (standard == AF_YCC_601) return ops::bt601;
    if (standard == AF_YCC_709) return ops::bt709;
    if (standard == AF_YCC_2020) return ops::bt2020;
    fail(Status::argument, "standard is ", static_cast<int>(standard), ", which is no af_ycc_std");
}

void checkSpace(af_cspace_t space, const char* name) {
    if (static_cast<unsigned>(space) > AF_YCbCr)
        fail(Status::argument, name, " is ", static_cast<int>(space), ", which is no af_cspace_t");
}

Array throughRgb(const Array& in, af_cspace_t to, af_cspace_t from) {
    checkSpace(to, "to");
    checkSpace(from, "from");
    if (to == from) return in;
    const Array rgb = from == AF_GRAY    ? ops::grayToRgb(in, {1, 1, 1})
                      : from == AF_HSV   ? ops::hsvToRgb(in)
                      : from == AF_YCbCr ? ops::yCbCrToRgb(in, ops::bt601)
                                         : in;
    return to == AF_GRAY    ? ops::rgbToGray(rgb, ops::bt709)
           : to == AF_HSV   ? ops::rgbToHsv(rgb)
           : to == AF_YCbCr ? ops::rgbToYCbCr(rgb, ops::bt601)
                            : rgb;
}

}  // namespace

af_err af_rgb2gray(af_array* out, af_array in, float rPercent, float gPercent, float bPercent) {
    return PRODUCE(out, ops::rgbToGray(ARRAY(in), {rPercent, gPercent, bPercent}));
}

af_err af_gray2rgb(af_array* out, af_array in, float rFactor, float gFactor, float bFactor) {
    return PRODUCE(out, ops::grayToRgb(ARRAY(in), {rFactor, gFactor, bFactor}));
}

af_err af_hsv2rgb(af_array* out, af_array in) { return PRODUCE(out, ops::hsvToRgb(ARRAY(in))); }
af_err af_rgb2hsv(af_array* out, af_array in) { return PRODUCE(out, ops::rgbToHsv(ARRAY(in))); }

af_err af_ycbcr2rgb(af_array* out, af_array in, af_ycc_std standard) {
    return PRODUCE(out, ops::yCbCrToRgb(ARRAY(in), lumaOf(standard)));
}

af_err af_rgb2ycbcr(af_array* out, af_array in, af_ycc_std standard) {
    return PRODUCE(out, ops::rgbToYCbCr(ARRAY(in), lumaOf(standard)));
}

af_err af_color_space(af_array* out, af_array image, af_cspace_t to, af_cspace_t from) {
    return PRODUCE(out, throughRgb(ARRAY(image), to, from));
}
