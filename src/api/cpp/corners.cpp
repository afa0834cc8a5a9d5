// The corner detectors of af/vision.h, with dog and matchTemplate
#include "api/cpp/call.hpp"

namespace af {

features fast(const array& in, float thr, unsigned arc_length, bool non_max, float feature_ratio,
              unsigned edge) {
    return QUERY(af_fast, in, thr, arc_length, non_max, feature_ratio, edge);
}

features harris(const array& in, unsigned max_corners, float min_response, float sigma, unsigned block_size,
                float k_thr) {
    return QUERY(af_harris, in, max_corners, min_response, sigma, block_size, k_thr);
}

features susan(const array& in, unsigned radius, float diff_thr, float geom_thr, float feature_ratio,
               unsigned edge) {
    return QUERY(af_susan, in, radius, diff_thr, geom_thr, feature_ratio, edge);
}

void orb(features& feat, array& desc, const array& image, float fast_thr, unsigned max_feat, float scl_fctr,
         unsigned levels, bool blur_img) {
    af_array descriptors = nullptr;
    feat = features(QUERY(af_orb, &descriptors, image, fast_thr, max_feat, scl_fctr, levels, blur_img));
    desc.set(descriptors);
}

array dog(const array& in, int radius1, int radius2) { return MAKE(af_dog, in, radius1, radius2); }

array matchTemplate(const array& searchImg, const array& templateImg, matchType mType) {
    return MAKE(af_match_template, searchImg, templateImg, mType);
}

}  // namespace af
