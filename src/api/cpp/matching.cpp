// The functions of af/vision.h that relate the features of two images
#include "api/cpp/call.hpp"

namespace af {

void nearestNeighbour(array& idx, array& dist, const array& query, const array& train, dim_t dist_dim,
                      unsigned n_dist, af_match_type dist_type) {
    kiln::api::makeTwo(__func__, af_nearest_neighbour, idx, dist, query, train, dist_dim, n_dist, dist_type);
}

void hammingMatcher(array& idx, array& dist, const array& query, const array& train, dim_t dist_dim,
                    unsigned n_dist) {
    kiln::api::makeTwo(__func__, af_hamming_matcher, idx, dist, query, train, dist_dim, n_dist);
}

void homography(array& H, int& inliers, const array& x_src, const array& y_src, const array& x_dst,
                const array& y_dst, af_homography_type htype, float inlier_thr, unsigned iterations,
                dtype otype) {
    H = MAKE(af_homography, &inliers, x_src, y_src, x_dst, y_dst, htype, inlier_thr, iterations, otype);
}

}  // namespace af
