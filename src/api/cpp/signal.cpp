// af/ml.h, and af/signal.h but for its Fourier transforms
#include "api/cpp/call.hpp"

// NOLINTBEGIN(performance-unnecessary-value-param): the signatures are ArrayFire's
namespace af {

#define CONVOLUTIONS(rank)                                                                             \
    array convolve##rank(const array& signal, const array& filter, convMode mode, convDomain domain) { \
        return MAKE(af_convolve##rank, signal, filter, mode, domain);                                  \
    }                                                                                                  \
    array fftConvolve##rank(const array& signal, const array& filter, convMode mode) {                 \
        return MAKE(af_fft_convolve##rank, signal, filter, mode);                                      \
    }
CONVOLUTIONS(1)
CONVOLUTIONS(2)
CONVOLUTIONS(3)

// af_convolve3 itself drops to the axes that both operands have.
array convolve(const array& signal, const array& filter, convMode mode, convDomain domain) {
    return MAKE(af_convolve3, signal, filter, mode, domain);
}
array fftConvolve(const array& signal, const array& filter, convMode mode) {
    return MAKE(af_convolve3, signal, filter, mode, AF_CONV_FREQ);
}

array convolve(const array& col_filter, const array& row_filter, const array& signal, convMode mode) {
    return MAKE(af_convolve2_sep, col_filter, row_filter, signal, mode);
}

array convolve2NN(const array& signal, const array& filter, dim4 stride, dim4 padding, dim4 dilation) {
    return MAKE(af_convolve2_nn, signal, filter, 2U, stride.get(), 2U, padding.get(), 2U, dilation.get());
}

array convolve2GradientNN(const array& incoming_gradient, const array& original_signal,
                          const array& original_filter, const array& convolved_output, dim4 stride,
                          dim4 padding, dim4 dilation, convGradientType grad_type) {
    return MAKE(af_convolve2_gradient_nn, incoming_gradient, original_signal, original_filter,
                convolved_output, 2U, stride.get(), 2U, padding.get(), 2U, dilation.get(), grad_type);
}

array fir(const array& b, const array& x) { return MAKE(af_fir, b, x); }
array iir(const array& b, const array& a, const array& x) { return MAKE(af_iir, b, a, x); }

array medfilt(const array& in, dim_t wind_length, dim_t wind_width, borderType edge_pad) {
    return MAKE(af_medfilt, in, wind_length, wind_width, edge_pad);
}
array medfilt1(const array& in, dim_t wind_width, borderType edge_pad) {
    return MAKE(af_medfilt1, in, wind_width, edge_pad);
}
array medfilt2(const array& in, dim_t wind_length, dim_t wind_width, borderType edge_pad) {
    return MAKE(af_medfilt2, in, wind_length, wind_width, edge_pad);
}

array approx1(const array& in, const array& pos, interpType method, float off_grid) {
    return MAKE(af_approx1, in, pos, method, off_grid);
}

array approx2(const array& in, const array& pos0, const array& pos1, interpType method, float off_grid) {
    return MAKE(af_approx2, in, pos0, pos1, method, off_grid);
}

array approx1(const array& in, const array& pos, int interp_dim, double idx_start, double idx_step,
              interpType method, float off_grid) {
    return MAKE(af_approx1_uniform, in, pos, interp_dim, idx_start, idx_step, method, off_grid);
}

array approx2(const array& in, const array& pos0, int interp_dim0, double idx_start_dim0,
              double idx_step_dim0, const array& pos1, int interp_dim1, double idx_start_dim1,
              double idx_step_dim1, interpType method, float off_grid) {
    return MAKE(af_approx2_uniform, in, pos0, interp_dim0, idx_start_dim0, idx_step_dim0, pos1, interp_dim1,
                idx_start_dim1, idx_step_dim1, method, off_grid);
}

}  // namespace af
// NOLINTEND(performance-unnecessary-value-param)
