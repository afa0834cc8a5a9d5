// The Fourier transforms of af/signal.h
#include "api/cpp/call.hpp"

using namespace kiln::api;

// NOLINTBEGIN(performance-unnecessary-value-param): the signatures are ArrayFire's
namespace af {
namespace {

/// The number of points of a transform along the first `rank` axes.
double pointsOf(const dim4& dims, int rank) {
    double points = 1;
    for (int axis = 0; axis < rank; ++axis) points *= static_cast<double>(dims[axis]);
    return points;
}

/// The sizes count only if all are given.
double inverseFactor(const array& in, const dim4& sizes, int rank) {
    return 1 / pointsOf(pointsOf(sizes, rank) > 0 ? sizes : in.dims(), rank);
}

/// Along all the axes of `in`.
template <auto one, auto two, auto three>
array transformAll(const char* name, const array& in, double factor, const dim4& sizes) {
    switch (in.numdims()) {
        case 0:
        case 1: return array(query(name, one, in, factor, sizes[0]));
        case 2: return array(query(name, two, in, factor, sizes[0], sizes[1]));
        case 3: return array(query(name, three, in, factor, sizes[0], sizes[1], sizes[2]));
        default:
            return computed(name, [&]() -> Array {
                fail(Status::notSupported, "in is ", contentsOf(in).dims(),
                     ", but four axes are not supported");
            });
    }
}

}  // namespace

array fft(const array& in, dim_t odim0) { return MAKE(af_fft, in, 1.0, odim0); }
array fft2(const array& in, dim_t odim0, dim_t odim1) { return MAKE(af_fft2, in, 1.0, odim0, odim1); }
array fft3(const array& in, dim_t odim0, dim_t odim1, dim_t odim2) {
    return MAKE(af_fft3, in, 1.0, odim0, odim1, odim2);
}

array ifft(const array& in, dim_t odim0) { return MAKE(af_ifft, in, inverseFactor(in, odim0, 1), odim0); }
array ifft2(const array& in, dim_t odim0, dim_t odim1) {
    return MAKE(af_ifft2, in, inverseFactor(in, {odim0, odim1}, 2), odim0, odim1);
}
array ifft3(const array& in, dim_t odim0, dim_t odim1, dim_t odim2) {
    return MAKE(af_ifft3, in, inverseFactor(in, {odim0, odim1, odim2}, 3), odim0, odim1, odim2);
}

#define WITH_FACTOR(name, whole)                                                                        \
    array name##Norm(const array& in, double norm_factor, dim_t odim0) {                                \
        return MAKE(af_##name, in, norm_factor, odim0);                                                 \
    }                                                                                                   \
    array name##2Norm(const array& in, double norm_factor, dim_t odim0, dim_t odim1) {                  \
        return MAKE(af_##name##2, in, norm_factor, odim0, odim1);                                       \
    }                                                                                                   \
    array name##3Norm(const array& in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2) {     \
        return MAKE(af_##name##3, in, norm_factor, odim0, odim1, odim2);                                \
    }                                                                                                   \
    array whole(const array& in, double norm_factor, dim4 outDims) {                                    \
        return transformAll<af_##name, af_##name##2, af_##name##3>(__func__, in, norm_factor, outDims); \
    }                                                                                                   \
    array whole(const array& in, dim4 outDims) { return whole(in, 1.0, outDims); }                      \
    array whole(const array& in) { return whole(in, dim4(0, 0, 0, 0)); }
WITH_FACTOR(fft, dft)
WITH_FACTOR(ifft, idft)

#define IN_PLACE(name, rank)                                                                \
    void name##InPlace(array& in, double norm_factor) {                                     \
        CALL(af_##name##_inplace(&handleOf(in), norm_factor));                              \
    }                                                                                       \
    void i##name##InPlace(array& in, double norm_factor) {                                  \
        CALL(af_i##name##_inplace(&handleOf(in), norm_factor / pointsOf(in.dims(), rank))); \
    }
IN_PLACE(fft, 1)
IN_PLACE(fft2, 2)
IN_PLACE(fft3, 3)

template <int rank>
array fftR2C(const array& in, const dim4& dims, double norm_factor) {
    const double factor = norm_factor == 0 ? 1 : norm_factor;
    if (rank == 1) return MAKE(af_fft_r2c, in, factor, dims[0]);
    if (rank == 2) return MAKE(af_fft2_r2c, in, factor, dims[0], dims[1]);
    return MAKE(af_fft3_r2c, in, factor, dims[0], dims[1], dims[2]);
}

template <int rank>
array fftR2C(const array& in, double norm_factor) {
    return fftR2C<rank>(in, in.dims(), norm_factor);
}

template <int rank>
array fftC2R(const array& in, bool is_odd, double norm_factor) {
    dim4 dims = in.dims();
    dims[0] = 2 * (dims[0] - 1) + (is_odd ? 1 : 0);
    const double factor = norm_factor == 0 ? 1 / pointsOf(dims, rank) : norm_factor;
    return MAKE(rank == 1 ? af_fft_c2r : rank == 2 ? af_fft2_c2r : af_fft3_c2r, in, factor, is_odd);
}

#define INSTANTIATE(rank)                                                 \
    template AFAPI array fftR2C<rank>(const array&, const dim4&, double); \
    template AFAPI array fftR2C<rank>(const array&, double);              \
    template AFAPI array fftC2R<rank>(const array&, bool, double);
INSTANTIATE(1)
INSTANTIATE(2)
INSTANTIATE(3)

void setFFTPlanCacheSize(size_t cacheSize) { CALL(af_set_fft_plan_cache_size(cacheSize)); }

}  // namespace af
// NOLINTEND(performance-unnecessary-value-param)
