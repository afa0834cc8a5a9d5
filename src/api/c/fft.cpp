// The Fourier transforms of af/signal.h
#include "ops/fft.hpp"

#include "api/c/call.hpp"

using namespace kiln;

af_err af_fft(af_array* out, af_array in, double norm_factor, dim_t odim0) {
    return PRODUCE(out, ops::fft(ARRAY(in), norm_factor, {odim0}));
}

af_err af_fft2(af_array* out, af_array in, double norm_factor, dim_t odim0, dim_t odim1) {
    return PRODUCE(out, ops::fft(ARRAY(in), norm_factor, {odim0, odim1}));
}

af_err af_fft3(af_array* out, af_array in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2) {
    return PRODUCE(out, ops::fft(ARRAY(in), norm_factor, {odim0, odim1, odim2}));
}
