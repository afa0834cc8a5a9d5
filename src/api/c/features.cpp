// af/features.h
#include "api/features.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

FeaturesHandle& featuresOf(af_features feat) { return *static_cast<FeaturesHandle*>(REQUIRED(feat)); }

ops::Features zeroed(dim_t num) {
    ops::checkDims(Dims(num), "num");
    const Array zeros = ops::constant(Scalar(0.0F), Dims(num));
    return {zeros, zeros, zeros, zeros, zeros};
}

}  // namespace

af_err af_create_features(af_features* feat, dim_t num) { return PRODUCE_FEATURES(feat, zeroed(num)); }

af_err af_retain_features(af_features* out, af_features feat) {
    return PRODUCE(out, new FeaturesHandle(featuresOf(feat)));
}

af_err af_release_features(af_features feat) { return GUARD(delete static_cast<FeaturesHandle*>(feat)); }

af_err af_get_features_num(dim_t* num, af_features feat) {
    return PRODUCE(num, featuresOf(feat).x.get()->elements());
}

af_err af_get_features_xpos(af_array* out, af_features feat) {
    return PRODUCE(out, featuresOf(feat).x.get());
}
af_err af_get_features_ypos(af_array* out, af_features feat) {
    return PRODUCE(out, featuresOf(feat).y.get());
}

af_err af_get_features_score(af_array* score, af_features feat) {
    return PRODUCE(score, featuresOf(feat).score.get());
}

af_err af_get_features_orientation(af_array* orientation, af_features feat) {
    return PRODUCE(orientation, featuresOf(feat).orientation.get());
}

af_err af_get_features_size(af_array* size, af_features feat) {
    return PRODUCE(size, featuresOf(feat).size.get());
}
