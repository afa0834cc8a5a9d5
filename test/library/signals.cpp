#include "library/signals.hpp"

#include <algorithm>

namespace kiln::test {

bool hasFft() {
    return !throws(AF_ERR_NOT_SUPPORTED, {"KILN_FFTW=OFF"}, [] { af::fft(af::constant(0, 2)); });
}

void FftTest::SetUp() {
    BackendTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    KILN_NEEDS_FFT();
}

Number stretchedAt(const Host& in, Coordinates at) {
    for (int axis = 0; axis < 4; ++axis) at[axis] %= in.dims()[axis];
    return in[in.indexOf(at)];
}

af::dim4 stretchedDims(const af::dim4& a, const af::dim4& b) {
    return {std::max(a[0], b[0]), std::max(a[1], b[1]), std::max(a[2], b[2]), std::max(a[3], b[3])};
}

Host convolution(const Host& signal, const Host& filter, int rank, af::convMode mode) {
    af::dim4 dims = stretchedDims(signal.dims(), filter.dims());
    for (int axis = 0; axis < rank; ++axis) {
        dims[axis] = signal.dims()[axis] + (mode == AF_CONV_EXPAND ? filter.dims()[axis] - 1 : 0);
    }
    Host out(c64, dims);
    for (dim_t i = 0; i < out.elements(); ++i) {
        // Along each axis, the elements of the two that meet first, and how many pairs follow.
        Coordinates s = out.coordinatesOf(i), f = s, pairs{1, 1, 1, 1};
        for (int axis = 0; axis < rank; ++axis) {
            const dim_t length = signal.dims()[axis], taps = filter.dims()[axis];
            const dim_t expanded = s[axis] + (mode == AF_CONV_EXPAND ? 0 : taps / 2);
            s[axis] = std::min(expanded, length - 1);
            f[axis] = expanded - s[axis];
            pairs[axis] = std::min(s[axis] + 1, taps - f[axis]);
        }
        for (int axis = rank; axis < 4; ++axis) {
            s[axis] %= signal.dims()[axis];
            f[axis] %= filter.dims()[axis];
        }
        Number sum = 0;
        for (dim_t z = 0; z < pairs[2]; ++z) {
            for (dim_t y = 0; y < pairs[1]; ++y) {
                const dim_t sample = signal.indexOf({s[0], s[1] - y, s[2] - z, s[3]});
                const dim_t tap = filter.indexOf({f[0], f[1] + y, f[2] + z, f[3]});
                for (dim_t x = 0; x < pairs[0]; ++x) sum += signal[sample - x] * filter[tap + x];
            }
        }
        out.set(i, sum);
    }
    return out;
}

}  // namespace kiln::test
