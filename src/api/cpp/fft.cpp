// The Fourier transforms of af/signal.h
#include "api/cpp/call.hpp"

namespace af {

array fft(const array& in, dim_t odim0) { return MAKE(af_fft, in, 1.0, odim0); }
array fft2(const array& in, dim_t odim0, dim_t odim1) { return MAKE(af_fft2, in, 1.0, odim0, odim1); }
array fft3(const array& in, dim_t odim0, dim_t odim1, dim_t odim2) {
    return MAKE(af_fft3, in, 1.0, odim0, odim1, odim2);
}

array fftNorm(const array& in, double norm_factor, dim_t odim0) {
    return MAKE(af_fft, in, norm_factor, odim0);
}
array fft2Norm(const array& in, double norm_factor, dim_t odim0, dim_t odim1) {
    return MAKE(af_fft2, in, norm_factor, odim0, odim1);
}
array fft3Norm(const array& in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2) {
    return MAKE(af_fft3, in, norm_factor, odim0, odim1, odim2);
}

}  // namespace af
