// The functions of af/vision.h that relate the features of two images
#include "api/c/call.hpp"
#include "ops/vision/homography.hpp"
#include "ops/vision/nearest.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

ops::Distance distanceOf(af_match_type type) {
    if (type == AF_SAD) return ops::Distance::absolute;
    if (type == AF_SSD) return ops::Distance::squared;
    if (type == AF_SHD) return ops::Distance::hamming;
    fail(Status::argument, "dist_type is ", static_cast<int>(type), "; it must be AF_SAD, AF_SSD or AF_SHD");
}

ops::Estimator estimatorOf(af_homography_type type) {
    if (type == AF_HOMOGRAPHY_RANSAC) return ops::Estimator::consensus;
    if (type == AF_HOMOGRAPHY_LMEDS) return ops::Estimator::leastMedian;
    fail(Status::argument, "htype is ", static_cast<int>(type), ", which is no af_homography_type");
}

}  // namespace

af_err af_nearest_neighbour(af_array* idx, af_array* dist, af_array query, af_array train, dim_t dist_dim,
                            unsigned n_dist, af_match_type dist_type) {
    return PRODUCE_BOTH(
        idx, dist,
        ops::nearestNeighbours(ARRAY(query), ARRAY(train), dist_dim, n_dist, distanceOf(dist_type)));
}

af_err af_hamming_matcher(af_array* idx, af_array* dist, af_array query, af_array train, dim_t dist_dim,
                          unsigned n_dist) {
    return PRODUCE_BOTH(
        idx, dist,
        ops::nearestNeighbours(ARRAY(query), ARRAY(train), dist_dim, n_dist, ops::Distance::hamming));
}

af_err af_homography(af_array* H, int* inliers, af_array x_src, af_array y_src, af_array x_dst,
                     af_array y_dst, af_homography_type htype, float inlier_thr, unsigned iterations,
                     af_dtype otype) {
    return guard(__func__, [&] {
        Output matrix(H, "H");
        REQUIRED(inliers);
        const ops::Homography found =
            ops::findHomography({ARRAY(x_src), ARRAY(y_src)}, {ARRAY(x_dst), ARRAY(y_dst)},
                                estimatorOf(htype), inlier_thr, iterations, typeOf(otype));
        matrix.set(found.matrix);
        *inliers = static_cast<int>(found.inliers);
    });
}
