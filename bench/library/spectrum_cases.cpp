// Singular values and eigenvalues. Rounding can turn the vectors of close values a long way, so vectors are
// compared by what they add up to.
#include <kiln/linalg.h>

#include <cmath>
#include <memory>

#include "cases.hpp"

namespace kiln::bench {
namespace {

/// left diag(values) op(right)
af::array recompose(const af::array& left, const af::array& values, const af::array& right,
                    af::matProp option) {
    return af::matmul(left * values.T(), right, AF_MAT_NONE, option);
}

template <Vectors vectors>
Contest svd(Peer& peer, const af::dim4& shape) {
    const af::array a = gaussian(shape);
    const Svd bare = peer.svd(peer.copyOf(a), vectors);
    return {[=] {
                Results out(3);
                (vectors == Vectors::full ? af::svd : thinSvd)(out[0], out[1], out[2], a);
                return out;
            },
            [=](const Results& out) {
                return relativeDistance(out[1], bare.s) +
                       relativeDistance(recompose(out[0], out[1], out[2], AF_MAT_NONE),
                                        recompose(bare.u, bare.s, bare.vt, bare.vtOption));
            }};
}

Contest singularValues(Peer& peer, const af::dim4& shape) {
    const af::array a = gaussian(shape);
    return expecting(peer.svd(peer.copyOf(a), Vectors::none).s, [=] { return kiln::singularValues(a); });
}

/// The peer is spared the counting.
Contest rank(Peer& peer, const af::dim4& shape) {
    static constexpr double threshold = 0.01;
    const af::array half = nearIdentity({shape[0], shape[1] / 2});
    const af::array a = stored(af::matmulNT(half, half));
    const af::array values = peer.svd(peer.copyOf(a), Vectors::none).s;
    const auto found = std::make_shared<double>();
    return {[=] {
                *found = af::rank(a, threshold);
                return Results{};
            },
            [=](const Results&) { return std::abs(*found - af::count<unsigned>(values > threshold)); }};
}

/// The peer is given the reciprocals of the singular values, for which the libraries have no call.
Contest pinverse(Peer& peer, const af::dim4& shape) {
    const af::array a = nearIdentity(shape);
    const Svd bare = peer.svd(peer.copyOf(a), Vectors::thin);
    peer.scaleColumns(bare.u, 1 / kiln::singularValues(a));
    const af::array inverse(shape[1], shape[0]);
    peer.gemm(inverse, bare.vt, bare.u, {.transposeBoth = true});
    return expecting(inverse, [=] { return af::pinverse(a); });
}

Contest eigh(Peer& peer, const af::dim4& shape) {
    const af::array noise = gaussian(shape);
    const af::array a = stored(noise + noise.T());
    const af::array vectors = peer.copyOf(a);
    const af::array values = peer.eigh(vectors);
    return {[=] {
                Results out(2);
                kiln::eigh(out[0], out[1], a);
                return out;
            },
            [=](const Results& out) {
                return relativeDistance(out[0], values) +
                       relativeDistance(recompose(out[1], out[0], out[1], AF_MAT_TRANS),
                                        recompose(vectors, values, vectors, AF_MAT_TRANS));
            }};
}

/// The peer neither sorts its results nor unpacks them into complex numbers.
Contest eig(Peer& peer, const af::dim4& shape) {
    const af::array a = gaussian(shape);
    const PackedEigenpairs bare = peer.geev(peer.copyOf(a));
    return {[=] {
                Results out(2);
                kiln::eig(out[0], out[1], a);
                return out;
            },
            [=](const Results& out) {
                const af::array parts = af::join(1, af::real(out[0]), af::imag(out[0]));
                // V V^H depends on neither order nor phases. The columns of a packed pair count twice in it.
                const af::array weights = 1 + (bare.values.col(1) != 0).as(f32);
                return relativeDistance(af::sort(parts), af::sort(bare.values)) +
                       relativeDistance(af::real(af::matmul(out[1], out[1], AF_MAT_NONE, AF_MAT_CTRANS)),
                                        recompose(bare.vectors, weights, bare.vectors, AF_MAT_TRANS));
            }};
}

}  // namespace

std::vector<LibraryCase> spectrumCases() {
    using af::dim4;
    return {
        {"svd", svd<Vectors::full>, square(512), square(1024)},
        {"svd_batch", svd<Vectors::full>, std::nullopt, smallBatch},
        {"thin_svd", svd<Vectors::thin>, dim4(100'000, 64), dim4(1'000'000, 64)},
        {"thin_svd", svd<Vectors::thin>, dim4(16'384, 128), dim4(65'536, 256)},
        {"singular_values", singularValues, square(1024), square(2048)},
        {"rank", rank, square(1024), square(2048)},
        {"pinverse", pinverse, dim4(1024, 512), dim4(2048, 1024)},
        {"eigh", eigh, square(1024), square(4096)},
        {"eigh_batch", eigh, std::nullopt, smallBatch},
        {"eig", eig, square(512), square(1024)},
    };
}

}  // namespace kiln::bench
