// Singular values, and eigenvalues of Hermitian matrices, by sweeps of Jacobi rotations.
#pragma once

#include "backend/cuda/kernels/small/householder.cuh"

namespace kiln::cuda::small {

/// Diagonalizes the Hermitian matrix that has `first` and `second` on its diagonal and `above`, not 0, above
/// it.
template <class T>
struct Diagonalizer {
    Rotation<T> rotation;
    /// What the first element of the diagonal loses, and the second gains.
    Real<T> transfer;

    Diagonalizer(Real<T> first, Real<T> second, T above) {
        const Real<T> size = scalar::abs(above);
        const Real<T> ratio = (second - first) / (2 * size);
        const Real<T> tangent =
            ::copysign(Real<T>{1}, ratio) / (scalar::abs(ratio) + scalar::hypot(Real<T>{1}, ratio));
        const Real<T> cosine = 1 / scalar::sqrt(1 + tangent * tangent);
        rotation = {number<T>(cosine), conjugate(above) * (-cosine * tangent / size)};
        transfer = tangent * size;
    }
};

/// Visits all pairs of columns until `rotate` finds nothing to do for any, and returns whether that came.
template <class Rotate>
bool sweep(int columns, Rotate rotate) {
    constexpr int mostSweeps = 60;  // Ten are usual.
    for (int round = 0; round < mostSweeps; ++round) {
        bool hasRotated = false;
        for (int p = 0; p < columns; ++p) {
            for (int q = p + 1; q < columns; ++q) hasRotated |= rotate(p, q);
        }
        if (!hasRotated) return true;
    }
    return false;
}

/// Sorts `values`, and the columns of the matrices with them.
template <class Crew, bool descending, class R, class... Matrices>
void sortColumns(Matrix<R> values, Matrices... matrices) {
    for (int k = 0; k < values.rows; ++k) {
        int best = k;
        for (int j = k + 1; j < values.rows; ++j) {
            if (descending ? values(j) > values(best) : values(j) < values(best)) best = j;
        }
        if (best == k) continue;
        once<Crew>([&] { exchange(values(k), values(best)); });
        const auto follow = [&](auto a) {
            if (a.isWanted()) forEach<Crew>(a.rows, [&](int i) { exchange(a(i, k), a(i, best)); });
        };
        (follow(matrices), ...);
    }
}

/// Turns the columns of `a`, which is normalized, until they are orthogonal, and `v` with them.
template <class Crew, class T>
bool orthogonalize(Matrix<T> a, Matrix<T> v) {
    constexpr Real<T> negligible = epsilon<T> * epsilon<T> / 256;
    return sweep(a.columns, [&](int p, int q) {
        const Real<T> first = sumOf<Crew>(a.rows, [&](int i) { return squared(a(i, p)); });
        const Real<T> second = sumOf<Crew>(a.rows, [&](int i) { return squared(a(i, q)); });
        const T overlap = sumOf<Crew>(a.rows, [&](int i) { return conjugate(a(i, p)) * a(i, q); });
        if (first < negligible || second < negligible ||
            sizeOf(overlap) <= 4 * epsilon<T> * scalar::sqrt(first * second)) {
            return false;
        }
        const Rotation<T> rotation = Diagonalizer<T>(first, second, overlap).rotation;
        rotation.template turnColumns<Crew>(a, p, q);
        rotation.template turnColumns<Crew>(v, p, q);
        return true;
    });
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

/// `work` has the shape of `a`.
template <class Crew, class T>
void heevd(Matrix<T> a, Matrix<Real<T>> values, Matrix<T> vectors, Matrix<s32> outcome, Matrix<T> work) {
    forEachElement<Crew>(a, [&](int i, int j) {
        work(i, j) = i > j ? a(i, j) : i < j ? conjugate(a(j, i)) : number<T>(realPart(a(i, i)));
    });
    const Real<T> scale = normalize<Crew>(work);
    setIdentity<Crew>(vectors);
    const bool hasConverged = sweep(a.columns, [&](int p, int q) {
        if (sizeOf(work(p, q)) <= epsilon<T> / 4) return false;
        const Diagonalizer<T> step(realPart(work(p, p)), realPart(work(q, q)), work(p, q));
        Crew::sync();
        forEach<Crew>(a.rows, [&](int i) {
            if (i == p || i == q) {
                work(i, i) = work(i, i) + number<T>(i == p ? -step.transfer : step.transfer);
                work(i, p + q - i) = {};
                return;
            }
            step.rotation.turn(work(i, p), work(i, q));
            work(p, i) = conjugate(work(i, p));
            work(q, i) = conjugate(work(i, q));
        });
        step.rotation.template turnColumns<Crew>(vectors, p, q);
        return true;
    });
    once<Crew>([&] { outcome(0) = hasConverged ? 0 : 1; });
    forEach<Crew>(a.rows, [&](int i) { values(i) = realPart(work(i, i)) * scale; });
    sortColumns<Crew, false>(values, vectors);
}

}  // namespace kiln::cuda::small
