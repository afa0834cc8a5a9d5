// The filters and histograms of af/image.h that take a fixed number of passes
#include "api/c/call.hpp"
#include "ops/image/derivatives.hpp"
#include "ops/image/gaussian.hpp"
#include "ops/image/histogram.hpp"
#include "ops/image/morphology.hpp"

using namespace kiln;
using namespace kiln::api;
using ops::Reduction;

namespace {

Array extremeInBox(Reduction extreme, const Array& in, dim_t rows, dim_t columns, af_border_type border) {
    if (border != AF_PAD_ZERO && border != AF_PAD_SYM && border != AF_PAD_CLAMP_TO_EDGE) {
        fail(Status::argument, "edge_pad is ", static_cast<int>(border),
             "; it must be AF_PAD_ZERO, AF_PAD_SYM or AF_PAD_CLAMP_TO_EDGE");
    }
    return ops::extremeInBox(extreme, in, rows, columns);
}

std::pair<Array, Array> sobel(const Array& image, unsigned size) {
    if (size != 3) fail(Status::argument, "ker_size is ", size, ", but must be 3");
    return ops::sobel(image);
}

}  // namespace

#define MORPHOLOGY(name, extreme, rank)                                                           \
    af_err name(af_array* out, af_array in, af_array mask) {                                      \
        return PRODUCE(out, ops::extremeUnder(Reduction::extreme, ARRAY(in), ARRAY(mask), rank)); \
    }
MORPHOLOGY(af_dilate, max, 2)
MORPHOLOGY(af_dilate3, max, 3)
MORPHOLOGY(af_erode, min, 2)
MORPHOLOGY(af_erode3, min, 3)

af_err af_minfilt(af_array* out, af_array in, dim_t wind_length, dim_t wind_width, af_border_type edge_pad) {
    return PRODUCE(out, extremeInBox(Reduction::min, ARRAY(in), wind_length, wind_width, edge_pad));
}

af_err af_maxfilt(af_array* out, af_array in, dim_t wind_length, dim_t wind_width, af_border_type edge_pad) {
    return PRODUCE(out, extremeInBox(Reduction::max, ARRAY(in), wind_length, wind_width, edge_pad));
}

af_err af_gradient(af_array* dx, af_array* dy, af_array in) {
    return PRODUCE_BOTH(dx, dy, ops::gradient(ARRAY(in)));
}

af_err af_sobel_operator(af_array* dx, af_array* dy, af_array img, unsigned ker_size) {
    return PRODUCE_BOTH(dx, dy, sobel(ARRAY(img), ker_size));
}

af_err af_gaussian_kernel(af_array* out, int rows, int cols, double sigma_r, double sigma_c) {
    return PRODUCE(out, ops::gaussianKernel(rows, cols, sigma_r, sigma_c));
}

af_err af_histogram(af_array* out, af_array in, unsigned nbins, double minval, double maxval) {
    return PRODUCE(out, ops::histogram(ARRAY(in), nbins, minval, maxval));
}

af_err af_hist_equal(af_array* out, af_array in, af_array hist) {
    return PRODUCE(out, ops::equalized(ARRAY(in), ARRAY(hist)));
}
