// The regions and edges of af/image.h
#include "api/c/call.hpp"
#include "ops/image/canny.hpp"
#include "ops/image/components.hpp"
#include "ops/image/confidence.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

ops::Connectivity connectivityOf(af_connectivity connectivity) {
    if (connectivity == AF_CONNECTIVITY_4) return ops::Connectivity::four;
    if (connectivity == AF_CONNECTIVITY_8) return ops::Connectivity::eight;
    fail(Status::argument, "connectivity is ", static_cast<int>(connectivity), ", but must be 4 or 8");
}

Array edgesOf(const Array& in, af_canny_threshold kind, float low, float high, unsigned window, bool isFast) {
    if (kind != AF_CANNY_THRESHOLD_MANUAL && kind != AF_CANNY_THRESHOLD_AUTO_OTSU)
        fail(Status::argument, "threshold_type is ", static_cast<int>(kind),
             ", which is no af_canny_threshold");
    if (window != 3) fail(Status::argument, "sobel_window is ", window, ", but must be 3");
    return ops::canny(in, low, kind == AF_CANNY_THRESHOLD_MANUAL ? std::optional<double>(high) : std::nullopt,
                      isFast);
}

}  // namespace

af_err af_regions(af_array* out, af_array in, af_connectivity connectivity, af_dtype ty) {
    return PRODUCE(out, ops::regions(ARRAY(in), connectivityOf(connectivity), typeOf(ty)));
}

af_err af_confidence_cc(af_array* out, af_array in, af_array seedx, af_array seedy, unsigned radius,
                        unsigned multiplier, int iter, double segmented_value) {
    return PRODUCE(out, ops::confidenceConnected(ARRAY(in), ARRAY(seedx), ARRAY(seedy), radius, multiplier,
                                                 iter, segmented_value));
}

af_err af_canny(af_array* out, af_array in, af_canny_threshold threshold_type, float low_threshold_ratio,
                float high_threshold_ratio, unsigned sobel_window, bool is_fast) {
    return PRODUCE(out, edgesOf(ARRAY(in), threshold_type, low_threshold_ratio, high_threshold_ratio,
                                sobel_window, is_fast));
}
