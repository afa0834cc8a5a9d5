// SIFT and GLOH, of af/vision.h
#include "api/cpp/call.hpp"

namespace af {

#define DETECTOR(name)                                                                                   \
    void name(features& feat, array& desc, const array& in, unsigned n_layers, float contrast_thr,       \
              float edge_thr, float init_sigma, bool double_input, float intensity_scale,                \
              float feature_ratio) {                                                                     \
        af_array descriptors = nullptr;                                                                  \
        feat = features(QUERY(af_##name, &descriptors, in, n_layers, contrast_thr, edge_thr, init_sigma, \
                              double_input, intensity_scale, feature_ratio));                            \
        desc.set(descriptors);                                                                           \
    }
DETECTOR(sift)
DETECTOR(gloh)

}  // namespace af
