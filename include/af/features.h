// The points that the functions of af/vision.h find.
#pragma once

#include <af/defines.h>

/// Five f32 columns of one length: x, y, score, orientation and size.
typedef void* af_features;

KILN_BEGIN_C

/// `num` features, all zero.
AFAPI af_err af_create_features(af_features* feat, dim_t num);
/// A second list with the same values. Each is released on its own.
AFAPI af_err af_retain_features(af_features* out, af_features feat);

AFAPI af_err af_get_features_num(dim_t* num, af_features feat);
/// These lend an array, which lives until `feat` is released. Do not release it; af_retain_array keeps it
/// longer.
AFAPI af_err af_get_features_xpos(af_array* out, af_features feat);
AFAPI af_err af_get_features_ypos(af_array* out, af_features feat);
AFAPI af_err af_get_features_score(af_array* score, af_features feat);
AFAPI af_err af_get_features_orientation(af_array* orientation, af_features feat);
AFAPI af_err af_get_features_size(af_array* size, af_features feat);
/// Takes null too.
AFAPI af_err af_release_features(af_features feat);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// A list of points in an image.
class AFAPI features {
public:
    features();
    /// `n` features, all zero.
    features(size_t n);
    /// Takes over the handle.
    features(af_features f);

    features(const features& other);
    features(features&& other) noexcept;
    features& operator=(const features& other);
    features& operator=(features&& other) noexcept;
    ~features();

    size_t getNumFeatures() const;
    /// An f32 column, with an element for each feature. The function that found them gives the units.
    array getX() const;
    array getY() const;
    array getScore() const;
    array getOrientation() const;
    array getSize() const;
    /// Lends the handle.
    af_features get() const;

private:
    af_features feat = nullptr;
};

}  // namespace af
#endif
