// QR by reflectors I - tau v v^H. Each is kept as a column that holds v, apart from its first element, which
// is 1.
#pragma once

#include "backend/cuda/kernels/small/matrix.cuh"

namespace kiln::cuda::small {

/// Overwrites the first column of `x` with the reflector whose adjoint turns it into one real number, and its
/// head with that number. Returns tau.
template <class Crew, class T>
T makeReflector(Matrix<T> x) {
    const auto lengthBelow = [&] { return lengthOf<Crew>(x.rows - 1, [&](int i) { return x(i + 1); }); };
    Real<T> below = lengthBelow();
    if (below == 0 && imagPart(x(0)) == 0) return {};

    // Subnormal numbers have too few digits to give a unitary reflector.
    const Real<T> lift = sizeOf(x(0)) + below < tiny<T> ? 1 / tiny<T> : 1;
    if (lift != 1) {
        Crew::sync();
        forEach<Crew>(x.rows, [&](int i) { x(i) = x(i) * lift; });
        below = lengthBelow();
    }
    const T head = x(0);
    const Real<T> image = -::copysign(scalar::hypot(scalar::abs(head), below), realPart(head));
    const T divisor = head - number<T>(image);
    Crew::sync();
    forEach<Crew>(x.rows, [&](int i) { x(i) = i == 0 ? number<T>(image / lift) : x(i) / divisor; });
    return -divisor / image;
}

/// Multiplies `c` by the reflector in the first column of `v`.
template <class Crew, class T>
void reflect(Matrix<T> v, T tau, Matrix<T> c) {
    const auto along = [&](int i) { return i == 0 ? number<T>(1) : v(i); };
    for (int j = 0; j < c.columns; ++j) {
        const T factor = tau * sumOf<Crew>(c.rows, [&](int i) { return conjugate(along(i)) * c(i, j); });
        // Each member changes only the rows that it has read.
        for (int i = Crew::member(); i < c.rows; i += Crew::size()) c(i, j) = c(i, j) - along(i) * factor;
    }
    Crew::sync();
}

/// Step k of a QR factorization. Returns tau.
template <class Crew, class T>
T clearBelowDiagonal(Matrix<T> a, int k) {
    const T tau = makeReflector<Crew>(a.from(k, k));
    reflect<Crew>(a.from(k, k), conjugate(tau), a.from(k, k + 1));
    return tau;
}

template <class Crew, class T>
void geqrf(Matrix<T> a, Matrix<T> tau) {
    for (int k = 0; k < tau.rows; ++k) {
        const T factor = clearBelowDiagonal<Crew>(a, k);
        if (Crew::member() == 0) tau(k) = factor;
    }
}

template <class Crew, class T>
void orgqr(Matrix<T> a, Matrix<T> tau) {
    for (int k = a.columns - 1; k >= 0; --k) {
        const bool hasReflector = k < tau.rows;
        if (hasReflector) reflect<Crew>(a.from(k, k), tau(k), a.from(k, k + 1));
        forEach<Crew>(a.rows, [&](int i) {
            const T unit = number<T>(i == k ? 1 : 0);
            a(i, k) = !hasReflector || i < k ? unit : unit - tau(k) * (i == k ? unit : a(i, k));
        });
    }
}

template <class Crew, class T, bool isAdjoint>
void ormqr(Matrix<T> a, Matrix<T> tau, Matrix<T> c) {
    for (int step = 0; step < tau.rows; ++step) {
        const int k = isAdjoint ? step : tau.rows - 1 - step;
        reflect<Crew>(a.from(k, k), isAdjoint ? conjugate(tau(k)) : tau(k), c.from(k, 0));
    }
}

}  // namespace kiln::cuda::small
