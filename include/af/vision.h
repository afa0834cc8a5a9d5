// Computer vision: finding points and patterns in images, and matching them.
#pragma once

#include <af/defines.h>
#include <af/features.h>

KILN_BEGIN_C

// Finding features. The detectors take one grey image of any real type. x counts along axis 1 and y along
// axis 0. An image that is empty, or too small for the window, has no features. Those of af_fast, af_harris
// and af_susan have an orientation of 0 and a size of 1, and come in the order of memory; if a limit cuts the
// list, the strongest are kept, best first.
/// Pixels that have, on a ring of 16 at radius 3, `arc_length` (9 to 16) in a row all brighter or all darker
/// by more than `thr`. The score is the sum of the ring's excess over `thr`, on the brighter or the darker
/// side, whichever is larger. `edge` pixels, at least 3, are left out on each side. `non_max` keeps those
/// that score above their 8 neighbours, and leaves out 2 more rows and columns at the start and 1 at the end.
/// The limit is `feature_ratio` of the pixels.
AFAPI af_err af_fast(af_features* out, af_array in, float thr, unsigned arc_length, bool non_max,
                     float feature_ratio, unsigned edge);
/// Peaks of det - `k_thr` trace^2 of the slopes' products, averaged over a window: a Gaussian if `sigma` is
/// at least 0.5, else a box. It is `block_size` wide, or about 6 `sigma` if that is 0. Gives up to
/// `max_corners` peaks that are not negative, or, only if that is 0, all that reach `min_response`.
AFAPI af_err af_harris(af_features* out, af_array in, unsigned max_corners, float min_response, float sigma,
                       unsigned block_size, float k_thr);
/// Up to `max_feat` FAST corners, ranked by Harris's measure, from up to `levels` images, each `scl_fctr`
/// times smaller than the last. The orientation, in radians from x towards y, points to the centroid of a
/// patch of 31 x 31, and the size is that patch's side in `in`. `desc` is u32, 8 x features: 256 comparisons
/// of pixels, smoothed first if `blur_img`, for af_hamming_matcher. Kiln compares other pixels than ArrayFire
/// or OpenCV, so do not mix their descriptors. No feature is within 22 pixels of its level's edge, and a NaN
/// in a patch gives an orientation of NaN and a meaningless descriptor.
AFAPI af_err af_orb(af_features* feat, af_array* desc, af_array in, float fast_thr, unsigned max_feat,
                    float scl_fctr, unsigned levels, bool blur_img);
/// Lowe's keypoints of one grey image, and a column of 128 whole numbers from 0 to 255 (f32) for each. The
/// image is multiplied by `intensity_scale`, doubled in size if `double_input`, and blurred to `init_sigma`
/// (above 0.5, at most 32). An octave has `n_layers` scales (1 to 64).
///
/// A keypoint's score is its difference of Gaussians, at least `contrast_thr / n_layers`; its principal
/// curvatures have a ratio below `edge_thr`. Its size is twice the blur of its layer. Its orientation is the
/// way in which the image darkens, in degrees from the x axis towards y; it appears once for each strong one.
/// At most `feature_ratio` times the pixels of all octaves are kept, the strongest. With none, all outputs
/// are empty.
AFAPI af_err af_sift(af_features* feat, af_array* desc, af_array in, unsigned n_layers, float contrast_thr,
                     float edge_thr, float init_sigma, bool double_input, float intensity_scale,
                     float feature_ratio);
/// The keypoints of af_sift, each described by 272 numbers: 16 directions in a disc and two rings of 8
/// sectors.
AFAPI af_err af_gloh(af_features* feat, af_array* desc, af_array in, unsigned n_layers, float contrast_thr,
                     float edge_thr, float init_sigma, bool double_input, float intensity_scale,
                     float feature_ratio);
/// Peaks of `geom_thr` - n, where that is positive: n sums exp(-(d / `diff_thr`)^6) over the differences d to
/// the pixels nearer than `radius`, which is at most `edge`. The limit is `feature_ratio` of the pixels. Here
/// alone, as in ArrayFire, x counts along axis 0 and y along axis 1.
AFAPI af_err af_susan(af_features* out, af_array in, unsigned radius, float diff_thr, float geom_thr,
                      float feature_ratio, unsigned edge);
/// Each plane smoothed by af_gaussian_kernel of side 2 `radius1` + 1, less the same for `radius2`, with zeros
/// beyond the edges. A lone column is refused. f64 for f64 and 64-bit integers, else f32.
AFAPI af_err af_dog(af_array* out, af_array in, int radius1, int radius2);

// Matching them.
/// af_nearest_neighbour with AF_SHD.
AFAPI af_err af_hamming_matcher(af_array* idx, af_array* dist, af_array query, af_array train, dim_t dist_dim,
                                unsigned n_dist);
/// For each descriptor of `query`, the `n_dist` nearest in `train`, by exhaustive search. A descriptor lies
/// along `dist_dim`, 0 or 1, of a matrix; both have one real type. `idx` (u32) and `dist` have a column for
/// each query, nearest first, and of equals the earlier first. A distance of NaN counts as infinite.
///
/// AF_SAD and AF_SSD sum absolute and squared differences in the type of a sum, where integers may wrap.
/// AF_SHD counts the bits in which integers differ, as u32.
AFAPI af_err af_nearest_neighbour(af_array* idx, af_array* dist, af_array query, af_array train,
                                  dim_t dist_dim, unsigned n_dist, af_match_type dist_type);
/// Compares the template with the window that starts at each pixel of each plane, with zeros beyond the
/// edges. Both have one real type; the result is f64 for f64 and 64-bit integers, else f32. SAD and SSD sum
/// absolute and squared differences: with Z after removing both means, with L after scaling the template to
/// the window's mean, for which its own must not be 0. NCC and ZNCC are correlations from -1 to 1, largest at
/// the best match, and 0 where either side is all zero (NCC) or flat (ZNCC). SHD counts the bits in which
/// integers differ.
AFAPI af_err af_match_template(af_array* out, af_array search_img, af_array template_img,
                               af_match_type m_type);
/// The projective map that takes most of the points (x_src, y_src) to (x_dst, y_dst): four real vectors of
/// one length. `H` is 3x3, of `otype` (f32 or f64), and the row (x, y, 1) times `H` is the mapped point, up
/// to a factor. Its last element is 1, unless that has to be 0. It is the best of the maps through up to
/// `iterations` samples of four matches: sampling stops once more would almost surely not help.
///
/// RANSAC takes the map that brings most points within `inlier_thr`. LMedS takes the least median error,
/// needs half the matches to be true, and sets its own threshold. If no sample determines a map, `H` and
/// `inliers` are 0. The samples are the same at each call, and use no random engine.
AFAPI af_err af_homography(af_array* H, int* inliers, af_array x_src, af_array y_src, af_array x_dst,
                           af_array y_dst, af_homography_type htype, float inlier_thr, unsigned iterations,
                           af_dtype otype);

KILN_END_C

#ifdef __cplusplus
namespace af {

// Finding features in C++.
/// Corners, where an arc of the ring around a pixel is all brighter or all darker. See af_fast.
AFAPI features fast(const array& in, float thr = 20.0F, unsigned arc_length = 9, bool non_max = true,
                    float feature_ratio = 0.05F, unsigned edge = 3);
/// Corners, by Harris's measure of the slopes around a pixel. See af_harris.
AFAPI features harris(const array& in, unsigned max_corners = 500, float min_response = 1e5F,
                      float sigma = 1.0F, unsigned block_size = 0, float k_thr = 0.04F);
/// Oriented corners at several scales, and 256 bits that describe each. See af_orb.
AFAPI void orb(features& feat, array& desc, const array& image, float fast_thr = 20.0F,
               unsigned max_feat = 400, float scl_fctr = 1.5F, unsigned levels = 4, bool blur_img = false);
/// Lowe's keypoints, and a column of 128 numbers that describes each. See af_sift.
AFAPI void sift(features& feat, array& desc, const array& in, unsigned n_layers = 3,
                float contrast_thr = 0.04F, float edge_thr = 10.0F, float init_sigma = 1.6F,
                bool double_input = true, float intensity_scale = 0.00390625F, float feature_ratio = 0.05F);
/// The same keypoints, each described by 272 numbers. See af_gloh.
AFAPI void gloh(features& feat, array& desc, const array& in, unsigned n_layers = 3,
                float contrast_thr = 0.04F, float edge_thr = 10.0F, float init_sigma = 1.6F,
                bool double_input = true, float intensity_scale = 0.00390625F, float feature_ratio = 0.05F);
/// Corners, where few of the pixels nearby are like the centre. See af_susan.
AFAPI features susan(const array& in, unsigned radius = 3, float diff_thr = 32.0F, float geom_thr = 10.0F,
                     float feature_ratio = 0.05F, unsigned edge = 3);
/// The difference of two Gaussian blurs. See af_dog.
AFAPI array dog(const array& in, int radius1, int radius2);

// Matching them in C++.
/// `nearestNeighbour`, by the number of bits that differ.
AFAPI void hammingMatcher(array& idx, array& dist, const array& query, const array& train, dim_t dist_dim = 0,
                          unsigned n_dist = 1);
/// For each descriptor of `query`, the positions and distances of the `n_dist` nearest in `train`. See
/// af_nearest_neighbour.
AFAPI void nearestNeighbour(array& idx, array& dist, const array& query, const array& train,
                            dim_t dist_dim = 0, unsigned n_dist = 1, af_match_type dist_type = AF_SSD);
/// How the template differs from, or is like, the window that starts at each pixel. See af_match_template.
AFAPI array matchTemplate(const array& searchImg, const array& templateImg, matchType mType = AF_SAD);
/// The projective map that takes most source points to their matches. See af_homography.
AFAPI void homography(array& H, int& inliers, const array& x_src, const array& y_src, const array& x_dst,
                      const array& y_dst, af_homography_type htype = AF_HOMOGRAPHY_RANSAC,
                      float inlier_thr = 3.0F, unsigned iterations = 1000, dtype otype = f32);

}  // namespace af
#endif
