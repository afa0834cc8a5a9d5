// Computer vision. Not built yet: each function gives AF_ERR_NOT_SUPPORTED.
#pragma once

#include <af/defines.h>
#include <af/features.h>

KILN_BEGIN_C

// Finding features.
AFAPI af_err af_fast(af_features* out, af_array in, float thr, unsigned arc_length, bool non_max,
                     float feature_ratio, unsigned edge);
AFAPI af_err af_harris(af_features* out, af_array in, unsigned max_corners, float min_response, float sigma,
                       unsigned block_size, float k_thr);
AFAPI af_err af_orb(af_features* feat, af_array* desc, af_array in, float fast_thr, unsigned max_feat,
                    float scl_fctr, unsigned levels, bool blur_img);
AFAPI af_err af_sift(af_features* feat, af_array* desc, af_array in, unsigned n_layers, float contrast_thr,
                     float edge_thr, float init_sigma, bool double_input, float intensity_scale,
                     float feature_ratio);
AFAPI af_err af_gloh(af_features* feat, af_array* desc, af_array in, unsigned n_layers, float contrast_thr,
                     float edge_thr, float init_sigma, bool double_input, float intensity_scale,
                     float feature_ratio);
AFAPI af_err af_susan(af_features* out, af_array in, unsigned radius, float diff_thr, float geom_thr,
                      float feature_ratio, unsigned edge);
AFAPI af_err af_dog(af_array* out, af_array in, int radius1, int radius2);

// Matching them.
AFAPI af_err af_hamming_matcher(af_array* idx, af_array* dist, af_array query, af_array train, dim_t dist_dim,
                                unsigned n_dist);
AFAPI af_err af_nearest_neighbour(af_array* idx, af_array* dist, af_array query, af_array train,
                                  dim_t dist_dim, unsigned n_dist, af_match_type dist_type);
AFAPI af_err af_match_template(af_array* out, af_array search_img, af_array template_img,
                               af_match_type m_type);
AFAPI af_err af_homography(af_array* H, int* inliers, af_array x_src, af_array y_src, af_array x_dst,
                           af_array y_dst, af_homography_type htype, float inlier_thr, unsigned iterations,
                           af_dtype otype);

KILN_END_C

#ifdef __cplusplus
namespace af {

// Finding features.
AFAPI features fast(const array& in, float thr = 20.0F, unsigned arc_length = 9, bool non_max = true,
                    float feature_ratio = 0.05F, unsigned edge = 3);
AFAPI features harris(const array& in, unsigned max_corners = 500, float min_response = 1e5F,
                      float sigma = 1.0F, unsigned block_size = 0, float k_thr = 0.04F);
AFAPI void orb(features& feat, array& desc, const array& image, float fast_thr = 20.0F,
               unsigned max_feat = 400, float scl_fctr = 1.5F, unsigned levels = 4, bool blur_img = false);
AFAPI void sift(features& feat, array& desc, const array& in, unsigned n_layers = 3,
                float contrast_thr = 0.04F, float edge_thr = 10.0F, float init_sigma = 1.6F,
                bool double_input = true, float intensity_scale = 0.00390625F, float feature_ratio = 0.05F);
AFAPI void gloh(features& feat, array& desc, const array& in, unsigned n_layers = 3,
                float contrast_thr = 0.04F, float edge_thr = 10.0F, float init_sigma = 1.6F,
                bool double_input = true, float intensity_scale = 0.00390625F, float feature_ratio = 0.05F);
AFAPI features susan(const array& in, unsigned radius = 3, float diff_thr = 32.0F, float geom_thr = 10.0F,
                     float feature_ratio = 0.05F, unsigned edge = 3);
AFAPI array dog(const array& in, int radius1, int radius2);

// Matching them.
AFAPI void hammingMatcher(array& idx, array& dist, const array& query, const array& train, dim_t dist_dim = 0,
                          unsigned n_dist = 1);
AFAPI void nearestNeighbour(array& idx, array& dist, const array& query, const array& train,
                            dim_t dist_dim = 0, unsigned n_dist = 1, af_match_type dist_type = AF_SSD);
AFAPI array matchTemplate(const array& searchImg, const array& templateImg, matchType mType = AF_SAD);
AFAPI void homography(array& H, int& inliers, const array& x_src, const array& y_src, const array& x_dst,
                      const array& y_dst, af_homography_type htype = AF_HOMOGRAPHY_RANSAC,
                      float inlier_thr = 3.0F, unsigned iterations = 1000, dtype otype = f32);

}  // namespace af
#endif
