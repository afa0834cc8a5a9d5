// The corner detectors of af/vision.h, with af_dog and af_match_template
#include "api/features.hpp"
#include "ops/vision/dog.hpp"
#include "ops/vision/fast.hpp"
#include "ops/vision/harris.hpp"
#include "ops/vision/match_template.hpp"
#include "ops/vision/orb.hpp"
#include "ops/vision/susan.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

Array matchTemplate(const Array& image, const Array& pattern, af_match_type type) {
    using ops::Fit;
    using ops::Measure;
    switch (type) {
        case AF_SAD: return ops::matchTemplate(image, pattern, Measure::absolute, Fit::none);
        case AF_ZSAD: return ops::matchTemplate(image, pattern, Measure::absolute, Fit::offset);
        case AF_LSAD: return ops::matchTemplate(image, pattern, Measure::absolute, Fit::gain);
        case AF_SSD: return ops::matchTemplate(image, pattern, Measure::squared, Fit::none);
        case AF_ZSSD: return ops::matchTemplate(image, pattern, Measure::squared, Fit::offset);
        case AF_LSSD: return ops::matchTemplate(image, pattern, Measure::squared, Fit::gain);
        case AF_NCC: return ops::matchTemplate(image, pattern, Measure::correlation, Fit::none);
        case AF_ZNCC: return ops::matchTemplate(image, pattern, Measure::correlation, Fit::offset);
        case AF_SHD: return ops::matchTemplate(image, pattern, Measure::hamming, Fit::none);
    }
    fail(Status::argument, "m_type is ", static_cast<int>(type), ", which is no af_match_type");
}

}  // namespace

af_err af_fast(af_features* out, af_array in, float thr, unsigned arc_length, bool non_max,
               float feature_ratio, unsigned edge) {
    return PRODUCE_FEATURES(out, ops::fast(ARRAY(in), {thr, arc_length, non_max, edge}, feature_ratio));
}

af_err af_harris(af_features* out, af_array in, unsigned max_corners, float min_response, float sigma,
                 unsigned block_size, float k_thr) {
    return PRODUCE_FEATURES(out, ops::harris(ARRAY(in), max_corners, min_response, sigma, block_size, k_thr));
}

af_err af_susan(af_features* out, af_array in, unsigned radius, float diff_thr, float geom_thr,
                float feature_ratio, unsigned edge) {
    return PRODUCE_FEATURES(out, ops::susan(ARRAY(in), radius, diff_thr, geom_thr, feature_ratio, edge));
}

af_err af_orb(af_features* feat, af_array* desc, af_array in, float fast_thr, unsigned max_feat,
              float scl_fctr, unsigned levels, bool blur_img) {
    return PRODUCE_DESCRIBED(feat, desc, ops::orb(ARRAY(in), fast_thr, max_feat, scl_fctr, levels, blur_img));
}

af_err af_dog(af_array* out, af_array in, int radius1, int radius2) {
    return PRODUCE(out, ops::differenceOfGaussians(ARRAY(in), radius1, radius2));
}

af_err af_match_template(af_array* out, af_array search_img, af_array template_img, af_match_type m_type) {
    return PRODUCE(out, matchTemplate(ARRAY(search_img), ARRAY(template_img), m_type));
}
