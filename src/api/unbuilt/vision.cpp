#include <af/array.h>
#include <af/features.h>
#include <af/vision.h>

#include "api/unbuilt/unbuilt.hpp"

[[gnu::weak]] af_err af_fast(af_features*, af_array, float, unsigned, bool, float, unsigned) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_harris(af_features*, af_array, unsigned, float, float, unsigned, float) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_orb(af_features*, af_array*, af_array, float, unsigned, float, unsigned, bool) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_sift(af_features*, af_array*, af_array, unsigned, float, float, float, bool, float,
                             float) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_gloh(af_features*, af_array*, af_array, unsigned, float, float, float, bool, float,
                             float) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_hamming_matcher(af_array*, af_array*, af_array, af_array, dim_t, unsigned) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_nearest_neighbour(af_array*, af_array*, af_array, af_array, dim_t, unsigned,
                                          af_match_type) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_match_template(af_array*, af_array, af_array, af_match_type) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_susan(af_features*, af_array, unsigned, float, float, float, unsigned) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_dog(af_array*, af_array, int, int) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_homography(af_array*, int*, af_array, af_array, af_array, af_array,
                                   af_homography_type, float, unsigned, af_dtype) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_create_features(af_features*, dim_t) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_retain_features(af_features*, af_features) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_get_features_num(dim_t*, af_features) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_get_features_xpos(af_array*, af_features) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_get_features_ypos(af_array*, af_features) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_get_features_score(af_array*, af_features) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_get_features_orientation(af_array*, af_features) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_get_features_size(af_array*, af_features) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_release_features(af_features) { return UNBUILT_ERROR; }

namespace af {

[[gnu::weak]] features fast(const array&, float, unsigned, bool, float, unsigned) { THROW_UNBUILT; }
[[gnu::weak]] features harris(const array&, unsigned, float, float, unsigned, float) { THROW_UNBUILT; }
[[gnu::weak]] void orb(features&, array&, const array&, float, unsigned, float, unsigned, bool) {
    THROW_UNBUILT;
}
[[gnu::weak]] void sift(features&, array&, const array&, unsigned, float, float, float, bool, float, float) {
    THROW_UNBUILT;
}
[[gnu::weak]] void gloh(features&, array&, const array&, unsigned, float, float, float, bool, float, float) {
    THROW_UNBUILT;
}
[[gnu::weak]] void hammingMatcher(array&, array&, const array&, const array&, dim_t, unsigned) {
    THROW_UNBUILT;
}
[[gnu::weak]] void nearestNeighbour(array&, array&, const array&, const array&, dim_t, unsigned,
                                    af_match_type) {
    THROW_UNBUILT;
}
[[gnu::weak]] array matchTemplate(const array&, const array&, matchType) { THROW_UNBUILT; }
[[gnu::weak]] features susan(const array&, unsigned, float, float, float, unsigned) { THROW_UNBUILT; }
[[gnu::weak]] array dog(const array&, int, int) { THROW_UNBUILT; }
[[gnu::weak]] void homography(array&, int&, const array&, const array&, const array&, const array&,
                              af_homography_type, float, unsigned, dtype) {
    THROW_UNBUILT;
}

[[gnu::weak]] features::features() { THROW_UNBUILT; }
[[gnu::weak]] features::features(size_t) { THROW_UNBUILT; }
[[gnu::weak]] features::features(af_features) { THROW_UNBUILT; }
[[gnu::weak]] features::features(const features&) = default;
[[gnu::weak]] features::features(features&&) noexcept = default;
[[gnu::weak]] features& features::operator=(const features&) = default;
[[gnu::weak]] features& features::operator=(features&&) noexcept = default;
[[gnu::weak]] features::~features() = default;
[[gnu::weak]] size_t features::getNumFeatures() const { THROW_UNBUILT; }
[[gnu::weak]] array features::getX() const { THROW_UNBUILT; }
[[gnu::weak]] array features::getY() const { THROW_UNBUILT; }
[[gnu::weak]] array features::getScore() const { THROW_UNBUILT; }
[[gnu::weak]] array features::getOrientation() const { THROW_UNBUILT; }
[[gnu::weak]] array features::getSize() const { THROW_UNBUILT; }
[[gnu::weak]] af_features features::get() const { return feat; }

}  // namespace af
