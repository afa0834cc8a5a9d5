// Eigenvalues of Hermitian matrices: reflectors leave a real tridiagonal matrix, and QL steps diagonalize
// that.
#pragma once

#include "backend/cuda/kernels/small/householder.cuh"

namespace kiln::cuda::small {

/// Leaves the result on the diagonal and subdiagonal of `h`, which holds both triangles, and the reflectors
/// below.
template <class Crew, class T>
void tridiagonalize(Matrix<T> h, Matrix<T> tau, Matrix<T> w) {
    for (int k = 0; k + 1 < h.rows; ++k) {
        const Matrix<T> below = h.from(k + 1, k);
        const Matrix<T> rest = h.from(k + 1, k + 1);
        const T factor = makeReflector<Crew>(below);
        const auto v = [&](int i) { return i == 0 ? number<T>(1) : below(i); };
        // Reflecting on both sides subtracts v w^H + w v^H.
        forEach<Crew>(rest.rows, [&](int i) {
            T sum{};
            for (int j = 0; j < rest.rows; ++j) sum = sum + rest(i, j) * v(j);
            w(i) = factor * sum;
            if (i == 0) tau(k) = factor;
        });
        const T along =
            factor * sumOf<Crew>(rest.rows, [&](int i) { return conjugate(w(i)) * v(i); }) / Real<T>{2};
        forEach<Crew>(rest.rows, [&](int i) { w(i) = w(i) - along * v(i); });
        forEach<Crew>(rest.rows, [&](int i) {
            const T ownV = v(i);
            const T ownW = w(i);
            setRow(rest, i, 0,
                   [&](int j) { return rest(i, j) - (ownV * conjugate(w(j)) + ownW * conjugate(v(j))); });
        });
    }
}

/// A real symmetric tridiagonal matrix, normalized, in two columns. Its rotations accumulate in `z`.
template <class Crew, class T>
struct Tridiagonal {
    using R = Real<T>;

    Matrix<R> diagonal;
    Matrix<R> beside;
    Matrix<T> z;

    /// Returns whether it has converged.
    bool diagonalize() const {
        constexpr int mostSteps = 60;  // For one eigenvalue. Two are usual.
        for (int first = 0, steps = 0; first < diagonal.rows;) {
            int last = first;
            while (last + 1 < diagonal.rows && !isNegligible(last)) ++last;
            if (last == first) {
                ++first;
                steps = 0;
            } else if (++steps > mostSteps) {
                return false;
            } else {
                step(first, last);
            }
        }
        return true;
    }

private:
    bool isNegligible(int i) const {
        const R around = scalar::abs(diagonal(i)) + scalar::abs(diagonal(i + 1));
        return scalar::abs(beside(i)) <= epsilon<T> / 2 * scalar::max(R{1}, around);
    }

    /// Chases a bulge from the last row to the first. The shift is Wilkinson's.
    void step(int first, int last) const {
        const R ratio = (diagonal(first + 1) - diagonal(first)) / (2 * beside(first));
        const R shift =
            diagonal(first) - beside(first) / (ratio + ::copysign(scalar::hypot(ratio, R{1}), ratio));
        R lower = diagonal(last);
        R kept = lower - shift;
        R sine = 1;
        R cosine = 1;
        for (int i = last - 1; i >= first; --i) {
            const R bulge = sine * beside(i);
            const R between = cosine * beside(i);
            const R upper = diagonal(i);
            const R square = bulge * bulge + kept * kept;
            const R length = square > tiny<T> ? scalar::sqrt(square) : scalar::hypot(bulge, kept);
            const bool isFlat = length < tiny<T>;
            const R reciprocal = 1 / length;
            sine = isFlat ? 0 : bulge * reciprocal;
            cosine = isFlat ? 1 : kept * reciprocal;
            const R mixed = (upper - lower) * sine + 2 * cosine * between;
            once<Crew>([&] {
                diagonal(i + 1) = lower + sine * mixed;
                beside(i + 1) = i + 1 == last ? 0 : length;
            });
            lower = upper - sine * mixed;
            kept = cosine * mixed - between;
            Rotation<T>{number<T>(cosine), number<T>(-sine)}.template turnColumns<Crew>(z, i, i + 1);
        }
        once<Crew>([&] {
            diagonal(first) = lower;
            beside(first) = kept;
        });
    }
};

/// `work` has the rows of `a`, and two more columns.
template <class Crew, class T>
void heevd(Matrix<T> a, Matrix<Real<T>> values, Matrix<T> vectors, Matrix<s32> outcome, Matrix<T> work) {
    const int n = a.rows;
    const Matrix<T> h{work.data, n, n, work.leading};
    const Matrix<T> tau = work.column(n);
    forEachElement<Crew>(a, [&](int i, int j) {
        h(i, j) = i > j ? a(i, j) : i < j ? conjugate(a(j, i)) : number<T>(realPart(a(i, i)));
    });
    const Real<T> scale = normalize<Crew>(h);
    tridiagonalize<Crew>(h, tau, work.column(n + 1));
    setIdentity<Crew>(vectors);
    for (int k = n - 2; vectors.isWanted() && k >= 0; --k)
        reflect<Crew>(h.from(k + 1, k), tau(k), vectors.from(k + 1, k + 1));

    const Matrix<Real<T>> beside = AnyMatrix{&work(0, n + 1), n, 1, n};
    forEach<Crew>(n, [&](int i) {
        values(i) = realPart(h(i, i));
        beside(i) = i + 1 < n ? realPart(h(i + 1, i)) : 0;
    });
    const bool hasConverged = Tridiagonal<Crew, T>{values, beside, vectors}.diagonalize();
    once<Crew>([&] { outcome(0) = hasConverged ? 0 : 1; });
    forEach<Crew>(n, [&](int i) { values(i) *= scale; });
    sortColumns<Crew, false>(values, vectors);
}

}  // namespace kiln::cuda::small
