// What the backends' convolutions and recursive filters share.
#pragma once

#include "core/scalar/complex.hpp"

namespace kiln::scalar {

/// Output i is the sum, over the taps k, of filter[k] signal[i + first - k], with zeros beyond the samples.
/// An axis of the batch has one tap, and as many samples as outputs.
struct ConvolutionAxis {
    s64 outputs = 1;
    s64 samples = 1;
    s64 taps = 1;
    s64 first = 0;
    /// From one sample to the next: 1 along axis 0.
    s64 signalStride = 0;
    /// From one output's filter to the next one's: 0 along axis 0.
    s64 filterStride = 0;

    /// The taps that meet a sample for this output run from `firstTap` up to `endTap`.
    KILN_INLINE s64 firstTap(s64 output) const { return max(output + first - samples + 1, s64{0}); }
    KILN_INLINE s64 endTap(s64 output) const { return min(output + first + 1, taps); }
};

/// Each filter is dense, and so is the result. The last axis is one of the batch.
struct Convolution {
    ConvolutionAxis x, y, z, w;
    const void* signal;
    const void* filter;
    void* out;
};

/// For each i in turn, y[i] -= feedback[0] y[i - 1] + feedback[1] y[i - 2] + ... The latest `held` results,
/// 1 to `order` of them, stay in registers.
template <int held, class T>
KILN_INLINE void recur(const T* feedback, s64 order, T* y, s64 length) {
    // Loading several at once hides the wait for memory, which nothing else in a serial loop can.
    constexpr int ahead = 8;
    T nearest[held];
    T latest[held] = {};
    for (int k = 0; k < held; ++k) nearest[k] = feedback[k];
    for (s64 start = 0; start < length; start += ahead) {
        T inputs[ahead];
        for (int n = 0; n < ahead; ++n) inputs[n] = y[min(start + n, length - 1)];
        for (int n = 0; n < ahead; ++n) {
            const s64 i = start + n;
            if (i >= length) break;
            T value = inputs[n];
            for (s64 k = min(order, i) - 1; k >= held; --k)
                value = sub(value, mul(feedback[k], y[i - 1 - k]));
            for (int k = held - 1; k >= 0; --k) value = sub(value, mul(nearest[k], latest[k]));
            for (int k = held - 1; k > 0; --k) latest[k] = latest[k - 1];
            y[i] = latest[0] = value;
        }
    }
}

}  // namespace kiln::scalar
