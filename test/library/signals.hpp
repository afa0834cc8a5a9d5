// What the tests of transforms, convolutions and filters share.
#pragma once

#include "library/matrices.hpp"

namespace kiln::test {

/// False for a CPU plug-in that was built without FFTW.
bool hasFft();

#define KILN_NEEDS_FFT() \
    if (!kiln::test::hasFft()) GTEST_SKIP() << "built with KILN_FFTW=OFF"

/// Skips a backend that has no Fourier transforms.
class FftTest : public BackendTest {
protected:
    void SetUp() override;
};

/// The element at `at`, where extents of 1 stretch.
Number stretchedAt(const Host& in, Coordinates at);
/// The larger extent along each axis.
af::dim4 stretchedDims(const af::dim4& a, const af::dim4& b);

/// Along the first `rank` axes, as c64.
Host convolution(const Host& signal, const Host& filter, int rank, af::convMode mode);

}  // namespace kiln::test
