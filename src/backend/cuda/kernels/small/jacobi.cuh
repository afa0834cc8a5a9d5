// Singular values, by one-sided Jacobi rotations.
#pragma once

#include "backend/cuda/kernels/small/householder.cuh"

namespace kiln::cuda::small {

/// Turns columns p and q of `a`, and of `v`, so that those of `a` are orthogonal. Returns false if they
/// already are, or if one is negligible in a normalized matrix. One member does this alone.
template <class T>
bool turnApart(Matrix<T> a, Matrix<T> v, int p, int q, Real<T> tolerance) {
    using R = Real<T>;
    constexpr R negligible = epsilon<T> * epsilon<T> / 256;
    R first = 0;
    R second = 0;
    T overlap{};
    for (int i = 0; i < a.rows; ++i) {
        first += squared(a(i, p));
        second += squared(a(i, q));
        overlap = overlap + conjugate(a(i, p)) * a(i, q);
    }
    const R size = scalar::abs(overlap);
    if (first < negligible || second < negligible || size <= tolerance * scalar::sqrt(first * second))
        return false;

    const R ratio = (second - first) / (2 * size);
    const R tangent = ::copysign(R{1}, ratio) / (scalar::abs(ratio) + scalar::hypot(R{1}, ratio));
    const R cosine = 1 / scalar::sqrt(1 + tangent * tangent);
    const Rotation<T> rotation{number<T>(cosine), conjugate(overlap) * (-cosine * tangent / size)};
    for (int i = 0; i < a.rows; ++i) rotation.turn(a(i, p), a(i, q));
    for (int i = 0; v.isWanted() && i < v.rows; ++i) rotation.turn(v(i, p), v(i, q));
    return true;
}

/// Sweeps over all pairs of columns until they are orthogonal, and returns whether that came. The columns
/// meet as the teams of a league do, so that the pairs of one round have none in common.
template <class Crew, class T>
bool orthogonalize(Matrix<T> a, Matrix<T> v) {
    constexpr int mostSweeps = 60;  // Ten are usual.
    const Real<T> tolerance =
        epsilon<T> * scalar::max(Real<T>{4}, scalar::sqrt(static_cast<Real<T>>(a.rows)));
    const int rounds = (a.columns - 1) | 1;
    for (int sweep = 0; sweep < mostSweeps; ++sweep) {
        int turns = 0;
        for (int round = 0; round < rounds; ++round) {
            forEach<Crew>((rounds + 1) / 2, [&](int pair) {
                const int p = (round + pair) % rounds;
                const int q = pair == 0 ? rounds : (round + rounds - pair) % rounds;
                if (q < a.columns) turns += turnApart(a, v, scalar::min(p, q), scalar::max(p, q), tolerance);
            });
        }
        if (Crew::combine(turns, [](int some, int others) { return some + others; }) == 0) return true;
    }
    return false;
}

template <class Crew, class T>
void gesvd(Matrix<T> a, Matrix<Real<T>> s, Matrix<T> u, Matrix<T> vt, Matrix<s32> outcome) {
    const Matrix<T> v = vt;
    const Real<T> scale = normalize<Crew>(a);
    setIdentity<Crew>(v);
    const bool hasConverged = orthogonalize<Crew>(a, v);
    once<Crew>([&] { outcome(0) = hasConverged ? 0 : 1; });
    for (int j = 0; j < a.columns; ++j) {
        const Real<T> length = lengthOf<Crew>(a.rows, a.column(j));
        once<Crew>([&] { s(j) = length * scale; });
    }
    sortColumns<Crew, true>(s, a, v);
    if (!u.isWanted()) return;

    // Dividing the columns by their lengths would give no U for a singular value of 0. Their Q is always
    // unitary.
    for (int k = 0; k < a.columns; ++k) {
        const T tau = clearBelowDiagonal<Crew>(a, k);
        if (realPart(a(k, k)) < 0) forEach<Crew>(v.rows, [&](int i) { v(i, k) = -v(i, k); });
        once<Crew>([&] { a(k, k) = tau; });
    }
    setIdentity<Crew>(u);
    for (int k = a.columns - 1; k >= 0; --k) reflect<Crew>(a.from(k, k), a(k, k), u.from(k, k));
    forEachElement<Crew>(v, [&](int i, int j) {
        if (i < j) return;
        const T below = v(i, j);
        vt(i, j) = conjugate(v(j, i));
        vt(j, i) = conjugate(below);
    });
}

}  // namespace kiln::cuda::small
