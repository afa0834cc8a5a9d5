// af/features.h
#include <utility>

#include "api/cpp/call.hpp"

namespace af {

features::features() : features(size_t{0}) {}
features::features(size_t n) : feat(QUERY(af_create_features, static_cast<dim_t>(n))) {}
features::features(af_features f) : feat(f) {}
features::features(const features& other) : feat(QUERY(af_retain_features, other.feat)) {}
features::features(features&& other) noexcept : feat(std::exchange(other.feat, nullptr)) {}
features::~features() { af_release_features(feat); }

features& features::operator=(const features& other) { return *this = features(other); }

features& features::operator=(features&& other) noexcept {
    std::swap(feat, other.feat);
    return *this;
}

size_t features::getNumFeatures() const { return static_cast<size_t>(QUERY(af_get_features_num, feat)); }
af_features features::get() const { return feat; }

// C only lends the handles.
array features::getX() const { return MAKE(af_retain_array, QUERY(af_get_features_xpos, feat)); }
array features::getY() const { return MAKE(af_retain_array, QUERY(af_get_features_ypos, feat)); }
array features::getScore() const { return MAKE(af_retain_array, QUERY(af_get_features_score, feat)); }
array features::getSize() const { return MAKE(af_retain_array, QUERY(af_get_features_size, feat)); }

array features::getOrientation() const {
    return MAKE(af_retain_array, QUERY(af_get_features_orientation, feat));
}

}  // namespace af
