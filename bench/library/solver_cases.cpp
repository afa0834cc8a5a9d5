// LU, Cholesky and QR, and what is solved with them.
#include <kiln/linalg.h>

#include <cmath>
#include <memory>

#include "cases.hpp"

namespace kiln::bench {
namespace {

Contest lu(Peer& peer, const af::dim4& shape) {
    const af::array a = shuffledNearIdentity(shape);
    const af::array factors = peer.copyOf(a);
    const af::array pivots = peer.getrf(factors);
    return {[=] {
                Results out(2);
                af::lu(out[0], out[1], a);
                return out;
            },
            [=](const Results& out) {
                return relativeDistance(out[0], factors) + relativeDistance(out[1].as(f32), pivots.as(f32));
            }};
}

/// The peer is spared the product of the diagonal.
Contest det(Peer& peer, const af::dim4& shape) {
    const af::array a = shuffledNearIdentity(shape);
    const af::array factors = peer.copyOf(a);
    const af::array pivots = peer.getrf(factors);
    const auto found = std::make_shared<double>();
    return {[=] {
                *found = af::det<double>(a);
                return Results{};
            },
            [=](const Results&) {
                const auto swaps = af::count<unsigned>(pivots != af::range(pivots.dims(), 0, s32) + 1);
                const auto product = af::product<double>(af::diag(factors).as(f64));
                return std::abs(*found / (swaps % 2 == 0 ? product : -product) - 1);
            }};
}

Contest inverse(Peer& peer, const af::dim4& shape) {
    const af::array a = shuffledNearIdentity(shape);
    return expecting(peer.inverseOf(a), [=] { return af::inverse(a); });
}

// In the next three, `shape` is that of the right-hand sides.

Contest solve(Peer& peer, const af::dim4& shape) {
    const af::array a = shuffledNearIdentity(square(shape[0]));
    const af::array b = gaussian(shape);
    const af::array factors = peer.copyOf(a);
    const af::array x = peer.copyOf(b);
    peer.getrs(factors, peer.getrf(factors), x);
    return expecting(x, [=] { return af::solve(a, b); });
}

Contest solveLu(Peer& peer, const af::dim4& shape) {
    const af::array factors = peer.copyOf(shuffledNearIdentity(square(shape[0])));
    const af::array pivots = peer.getrf(factors);
    peer.runBeforehand();
    const af::array b = gaussian(shape);
    const af::array x = peer.copyOf(b);
    peer.getrs(factors, pivots, x);
    return expecting(x, [=, swaps = stored(pivots.as(s32))] { return af::solveLU(factors, swaps, b); });
}

Contest solveTriangular(Peer& peer, const af::dim4& shape) {
    const af::array a = nearIdentity(square(shape[0]));
    const af::array b = gaussian(shape);
    const af::array x = peer.copyOf(b);
    peer.trsm(a, x);
    return expecting(x, [=] { return af::solve(a, b, AF_MAT_UPPER); });
}

template <Triangle triangle>
Contest cholesky(Peer& peer, const af::dim4& shape) {
    constexpr bool isUpper = triangle == Triangle::upper;
    const af::array a = positiveDefinite(shape);
    const af::array factor = peer.triangleOf(a, triangle);
    peer.potrf(factor, triangle);
    return {[=] {
                Results out(1);
                af::cholesky(out[0], a, isUpper);
                return out;
            },
            [=](const Results& out) {
                return relativeDistance(out[0], isUpper ? af::upper(factor) : af::lower(factor));
            }};
}

/// `call` gives Q and R first. Their signs are open.
Contest againstQr(Peer& peer, const af::array& a, const std::function<Results()>& call) {
    const af::array q = peer.copyOf(a);
    const af::array tau = peer.geqrf(q);
    const af::array r = peer.triangleOf(q, Triangle::upper);
    peer.orgqr(q, tau);
    return {call, [=](const Results& out) {
                return relativeDistance(af::abs(out[0]), af::abs(q)) +
                       relativeDistance(af::abs(out[1]), af::abs(af::upper(r)));
            }};
}

Contest qr(Peer& peer, const af::dim4& shape) {
    const af::array a = shuffledNearIdentity(shape);
    return againstQr(peer, a, [=] {
        Results out(3);
        af::qr(out[0], out[1], out[2], a);
        return out;
    });
}

Contest thinQr(Peer& peer, const af::dim4& shape) {
    const af::array a = gaussian(shape);
    return againstQr(peer, a, [=] {
        Results out(2);
        kiln::thinQr(out[0], out[1], a);
        return out;
    });
}

/// `solver` gives the solution first. The peer finds no rank, and does not sum up its residual.
template <Results (*solver)(const af::array& a, const af::array& b)>
Contest leastSquares(Peer& peer, const af::dim4& shape) {
    const af::array a = gaussian(shape);
    const af::array b = stored(af::matmul(a, gaussian(shape[1])) + gaussian(shape[0]));
    const af::array packed = peer.copyOf(a);
    const af::array x = peer.copyOf(b);
    peer.ormqr(packed, peer.geqrf(packed), x);
    peer.trsm(packed, x);
    return {[=] { return solver(a, b); },
            [=](const Results& out) { return relativeDistance(out[0], x(af::seq(Extents(a).columns))); }};
}

Results bySolve(const af::array& a, const af::array& b) { return {af::solve(a, b)}; }

Results byLstsq(const af::array& a, const af::array& b) {
    Results out(3);
    lstsq(out[0], out[1], out[2], a, b);
    return out;
}

}  // namespace

std::vector<LibraryCase> solverCases() {
    using af::dim4;
    const dim4 cpuTall(100'000, 64);
    const dim4 cudaTall(1'000'000, 64);
    return {
        {"lu", lu, square(2048), square(8192)},
        {"lu_batch", lu, std::nullopt, smallBatch},
        {"det", det, square(2048), square(8192)},
        {"inverse", inverse, square(2048), square(4096)},
        {"solve", solve, dim4(2048), dim4(8192)},
        {"solve_lu", solveLu, dim4(2048, 512), dim4(8192, 2048)},
        {"solve_lu_vector", solveLu, dim4(2048), std::nullopt},
        {"solve_lu_vector", solveLu, dim4(8192), dim4(8192)},
        {"solve_upper", solveTriangular, dim4(2048, 512), dim4(8192, 2048)},
        {"solve_upper_vector", solveTriangular, dim4(2048), std::nullopt},
        {"solve_upper_vector", solveTriangular, dim4(8192), dim4(8192)},
        {"cholesky_upper", cholesky<Triangle::upper>, square(2048), square(8192)},
        {"cholesky_lower", cholesky<Triangle::lower>, square(2048), square(8192)},
        {"cholesky_batch", cholesky<Triangle::lower>, std::nullopt, smallBatch},
        {"qr", qr, square(1536), square(4096)},
        {"thin_qr", thinQr, cpuTall, cudaTall},
        {"solve_tall", leastSquares<bySolve>, cpuTall, cudaTall},
        {"lstsq", leastSquares<byLstsq>, cpuTall, cudaTall},
    };
}

}  // namespace kiln::bench
