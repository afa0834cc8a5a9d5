// SIFT and GLOH, of af/vision.h
#include "ops/vision/sift/sift.hpp"

#include "api/features.hpp"

using namespace kiln::ops::sift;

af_err af_sift(af_features* feat, af_array* desc, af_array in, unsigned n_layers, float contrast_thr,
               float edge_thr, float init_sigma, bool double_input, float intensity_scale,
               float feature_ratio) {
    const Settings settings{n_layers,     contrast_thr,    edge_thr,     init_sigma,
                            double_input, intensity_scale, feature_ratio};
    return PRODUCE_DESCRIBED(feat, desc, findAndDescribe(ARRAY(in), settings, Cells::grid));
}

af_err af_gloh(af_features* feat, af_array* desc, af_array in, unsigned n_layers, float contrast_thr,
               float edge_thr, float init_sigma, bool double_input, float intensity_scale,
               float feature_ratio) {
    const Settings settings{n_layers,     contrast_thr,    edge_thr,     init_sigma,
                            double_input, intensity_scale, feature_ratio};
    return PRODUCE_DESCRIBED(feat, desc, findAndDescribe(ARRAY(in), settings, Cells::logPolar));
}
