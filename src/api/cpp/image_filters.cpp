// The filters and histograms of af/image.h that take a fixed number of passes
#include "api/cpp/call.hpp"
#include "ops/image/derivatives.hpp"
#include "ops/image/histogram.hpp"

namespace af {

using kiln::api::makeTwo;
using kiln::api::valueOf;

array dilate(const array& in, const array& mask) { return MAKE(af_dilate, in, mask); }
array dilate3(const array& in, const array& mask) { return MAKE(af_dilate3, in, mask); }
array erode(const array& in, const array& mask) { return MAKE(af_erode, in, mask); }
array erode3(const array& in, const array& mask) { return MAKE(af_erode3, in, mask); }

array minfilt(const array& in, dim_t wind_length, dim_t wind_width, borderType edge_pad) {
    return MAKE(af_minfilt, in, wind_length, wind_width, edge_pad);
}
array maxfilt(const array& in, dim_t wind_length, dim_t wind_width, borderType edge_pad) {
    return MAKE(af_maxfilt, in, wind_length, wind_width, edge_pad);
}

void grad(array& dx, array& dy, const array& in) { makeTwo(__func__, af_gradient, dx, dy, in); }

void sobel(array& dx, array& dy, const array& img, unsigned ker_size) {
    makeTwo(__func__, af_sobel_operator, dx, dy, img, ker_size);
}
array sobel(const array& img, unsigned ker_size, bool isFast) {
    array dx;
    array dy;
    sobel(dx, dy, img, ker_size);
    return COMPUTE(kiln::ops::magnitude({valueOf(dx), valueOf(dy)}, isFast));
}

array gaussianKernel(int rows, int cols, double sig_r, double sig_c) {
    return MAKE(af_gaussian_kernel, rows, cols, sig_r, sig_c);
}

array histogram(const array& in, unsigned nbins, double minval, double maxval) {
    return MAKE(af_histogram, in, nbins, minval, maxval);
}
array histogram(const array& in, unsigned nbins) { return COMPUTE(kiln::ops::histogram(valueOf(in), nbins)); }
array histEqual(const array& in, const array& hist) { return MAKE(af_hist_equal, in, hist); }

}  // namespace af
