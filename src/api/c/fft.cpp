// The Fourier transforms of af/signal.h
#include "ops/fft.hpp"

#include "api/c/call.hpp"

using namespace kiln;
using ops::Direction;

namespace {

template <std::size_t rank>
using Sizes = std::array<core::Index, rank>;

core::Array toReal(const core::Array& in, double factor, int rank, bool isOdd) {
    return ops::fftToReal(in, factor, rank, 2 * (in.dims()[0] - 1) + (isOdd ? 1 : 0));
}

}  // namespace

#define COMPLEX_TRANSFORMS(name, direction)                                                                  \
    af_err name(af_array* out, af_array in, double norm_factor, dim_t odim0) {                               \
        return PRODUCE(out, ops::fft(ARRAY(in), direction, norm_factor, Sizes<1>{odim0}));                   \
    }                                                                                                        \
    af_err name##2(af_array * out, af_array in, double norm_factor, dim_t odim0, dim_t odim1) {              \
        return PRODUCE(out, ops::fft(ARRAY(in), direction, norm_factor, Sizes<2>{odim0, odim1}));            \
    }                                                                                                        \
    af_err name##3(af_array * out, af_array in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2) { \
        return PRODUCE(out, ops::fft(ARRAY(in), direction, norm_factor, Sizes<3>{odim0, odim1, odim2}));     \
    }
COMPLEX_TRANSFORMS(af_fft, Direction::forward)
COMPLEX_TRANSFORMS(af_ifft, Direction::inverse)

#define UNPADDED_TRANSFORMS(name, rank)                                                   \
    af_err af_##name##_inplace(af_array in, double norm_factor) {                         \
        return GUARD(ops::fftInPlace(ARRAY(in), Direction::forward, norm_factor, rank));  \
    }                                                                                     \
    af_err af_i##name##_inplace(af_array in, double norm_factor) {                        \
        return GUARD(ops::fftInPlace(ARRAY(in), Direction::inverse, norm_factor, rank));  \
    }                                                                                     \
    af_err af_##name##_c2r(af_array* out, af_array in, double norm_factor, bool is_odd) { \
        return PRODUCE(out, toReal(ARRAY(in), norm_factor, rank, is_odd));                \
    }
UNPADDED_TRANSFORMS(fft, 1)
UNPADDED_TRANSFORMS(fft2, 2)
UNPADDED_TRANSFORMS(fft3, 3)

af_err af_fft_r2c(af_array* out, af_array in, double norm_factor, dim_t pad0) {
    return PRODUCE(out, ops::fftOfReal(ARRAY(in), norm_factor, Sizes<1>{pad0}));
}

af_err af_fft2_r2c(af_array* out, af_array in, double norm_factor, dim_t pad0, dim_t pad1) {
    return PRODUCE(out, ops::fftOfReal(ARRAY(in), norm_factor, Sizes<2>{pad0, pad1}));
}

af_err af_fft3_r2c(af_array* out, af_array in, double norm_factor, dim_t pad0, dim_t pad1, dim_t pad2) {
    return PRODUCE(out, ops::fftOfReal(ARRAY(in), norm_factor, Sizes<3>{pad0, pad1, pad2}));
}

af_err af_set_fft_plan_cache_size(size_t cache_size) { return GUARD(ops::keepFftPlans(cache_size)); }
