// Fourier transforms and convolution.
#include <array>

#include "cases.hpp"

namespace kiln::bench {
namespace {

template <int rank>
Contest fft(Peer& peer, const af::dim4& shape) {
    const af::array signal = gaussian(shape, c32);
    const af::array spectrum(shape, c32);
    peer.fft(spectrum, signal, rank, Direction::forward);
    return expecting(spectrum, [=] {
        if (rank == 1) return af::fft(signal);
        return rank == 2 ? af::fft2(signal) : af::fft3(signal);
    });
}

Contest ifft2(Peer& peer, const af::dim4& shape) {
    const af::array spectrum = gaussian(shape, c32);
    const af::array signal(shape, c32);
    peer.fft(signal, spectrum, 2, Direction::backward);
    peer.scale(signal, 1.0F / shape.elements());
    return expecting(signal, [=] { return af::ifft2(spectrum); });
}

Contest fft2InPlace(Peer& peer, const af::dim4& shape) {
    // This makes the transform unitary, so that repeating it does not overflow.
    const float factor = 1.0F / shape[0];
    const af::array initial = gaussian(shape, c32);
    const af::array bare = peer.copyOf(initial);
    peer.runBeforehand();
    peer.fft(bare, bare, 2, Direction::forward);
    peer.scale(bare, factor);
    return expecting(bare, [factor, data = initial.copy()]() mutable {
        af::fft2InPlace(data, factor);
        return data;
    });
}

template <int rank>
Contest fftR2C(Peer& peer, const af::dim4& shape) {
    const af::array signal = gaussian(shape);
    const af::array spectrum(shape[0] / 2 + 1, shape[1], c32);
    peer.fft(spectrum, signal, rank, Direction::forward);
    return expecting(spectrum, [=] { return af::fftR2C<rank>(signal); });
}

Contest fft2C2R(Peer& peer, const af::dim4& shape) {
    const af::array spectrum = stored(af::fftR2C<2>(gaussian(shape)));
    const af::array signal(shape);
    peer.fft(signal, peer.copyOf(spectrum), 2, Direction::backward);
    return expecting(signal, [=] { return af::fftC2R<2>(spectrum); });
}

constexpr int filterSide = 5;

/// Only where the whole filter lies inside the image.
af::array convolveBySlices(const af::array& image, const af::array& filter) {
    std::array<float, filterSide * filterSide> weights{};
    filter.host(weights.data());
    const auto under = [](int tap) { return af::seq(filterSide - 1 - tap, af::end - tap); };
    af::array sum = af::constant(0, 1);
    for (int j = 0; j < filterSide; ++j) {
        for (int i = 0; i < filterSide; ++i)
            sum = sum + weights[i + filterSide * j] * image(under(i), under(j));
    }
    return sum;
}

/// The peer only copies the image, which is the least that a convolution can cost.
Contest convolve2(Peer& peer, const af::dim4& shape) {
    const af::array image = gaussian(shape);
    const af::array filter = gaussian(square(filterSide));
    const af::array copy = peer.copyOf(image);
    return {[=] { return Results{af::convolve2(image, filter)}; },
            [=](const Results& out) {
                constexpr int margin = filterSide / 2;
                const af::seq inside(margin, af::end - margin);
                return relativeDistance(out[0](inside, inside), convolveBySlices(copy, filter));
            }};
}

}  // namespace

std::vector<LibraryCase> signalCases() {
    using af::dim4;
    std::vector<LibraryCase> cases{
        {"fft", fft<1>, dim4(1 << 22), dim4(1 << 26)},
        {"fft_batch", fft<1>, dim4(1024, 4096), dim4(1024, 65'536)},
        {"fft2", fft<2>, square(2048), square(8192)},
        {"fft3", fft<3>, dim4(256, 128, 128), dim4(512, 512, 256)},
        {"ifft2", ifft2, square(2048), square(8192)},
        {"fft2_in_place", fft2InPlace, square(2048), square(8192)},
        {"fft_r2c", fftR2C<1>, dim4(1 << 22), dim4(1 << 26)},
        {"fft2_r2c", fftR2C<2>, square(2048), square(8192)},
        {"fft2_c2r", fft2C2R, square(2048), square(8192)},
    };
#ifndef KILN_FFTW
    for (LibraryCase& transform : cases) transform.cpuShape.reset();
#endif
    cases.push_back({"convolve2_5x5", convolve2, square(4096), square(4096)});
    return cases;
}

}  // namespace kiln::bench
