// Eigenvalues of general matrices, by Francis's QR steps with two shifts.
#pragma once

#include "backend/cuda/kernels/small/matrix.cuh"

namespace kiln::cuda::small {

/// Makes `h` upper triangular by unitary similarities, which accumulate in `z`. The arithmetic is complex,
/// but what is still to be reduced of a real matrix stays exactly real. So its eigenvalues are real or in
/// pairs.
template <class Crew, class C, bool isReal>
struct Schur {
    using R = Real<C>;

    Matrix<C> h;
    Matrix<C> z;

    /// Returns whether it has converged. `h` is normalized.
    bool run() const {
        constexpr int mostSteps = 300;  // For one eigenvalue. Three are usual.
        for (int j = 0; j + 2 < h.rows; ++j) clearColumn(j, h.rows - 1);
        for (int last = h.rows - 1, steps = 0; last >= 0;) {
            const int first = splitAbove(last);
            if (last - first >= 2) {
                if (++steps > mostSteps) return false;
                step(first, last, steps % 10 == 0);
                continue;
            }
            if (first < last) splitPair(first);
            last = first - 1;
            steps = 0;
        }
        return true;
    }

private:
    /// The similarity in rows and columns k and k + 1 that would turn the column (f, g) into (length, 0),
    /// which it returns.
    C rotate(int k, C f, C g) const {
        if (sizeOf(g) < tiny<C>) return f;
        const R length = scalar::hypot(scalar::abs(f), scalar::abs(g));
        const Rotation<C> columns{f / length, g / length};
        const Rotation<C> rows{conjugate(columns.a), conjugate(columns.b)};
        Crew::sync();
        forEach<Crew>(h.columns, [&](int j) { rows.turn(h(k, j), h(k + 1, j)); });
        columns.template turnColumns<Crew>(h, k, k + 1);
        columns.template turnColumns<Crew>(z, k, k + 1);
        return number<C>(length);
    }

    /// Below the subdiagonal, where nothing lies beyond row `last`.
    void clearColumn(int j, int last) const {
        for (int i = last; i > j + 1; --i) {
            rotate(i - 1, h(i - 1, j), h(i, j));
            once<Crew>([&] { h(i, j) = {}; });
        }
    }

    /// The first row of the block that ends with `last` and has nothing negligible on its subdiagonal.
    int splitAbove(int last) const {
        for (int k = last; k > 0; --k) {
            const R neighbours = scalar::max(sizeOf(h(k, k)) + sizeOf(h(k - 1, k - 1)), R{epsilon<C>});
            if (sizeOf(h(k, k - 1)) > epsilon<C> * neighbours) continue;
            once<Crew>([&] { h(k, k - 1) = {}; });
            return k;
        }
        return 0;
    }

    /// The two eigenvalues of the 2 x 2 block at k, as distances from its last element.
    struct Roots {
        C farther;
        C nearer;
        bool areConjugate;
    };

    Roots rootsAt(int k) const {
        const C half = (h(k, k) - h(k + 1, k + 1)) / R{2};
        const C product = h(k, k + 1) * h(k + 1, k);
        const C root = scalar::sqrt(half * half + product);
        if (isReal && root.im != 0)
            return {{half.re, scalar::abs(root.im)}, {half.re, -scalar::abs(root.im)}, true};
        const C farther = realPart(conjugate(half) * root) < 0 ? half - root : half + root;
        return {farther, sizeOf(farther) == 0 ? farther : -product / farther, false};
    }

    void splitPair(int k) const {
        const Roots roots = rootsAt(k);
        const C corner = h(k + 1, k + 1);
        rotate(k, roots.farther, h(k + 1, k));
        once<Crew>([&] {
            h(k, k) = corner + roots.farther;
            h(k + 1, k + 1) = corner + roots.nearer;
            h(k + 1, k) = {};
        });
    }

    /// An odd shift now and then breaks the cycles that the usual ones can fall into.
    void step(int first, int last, bool takesOddShift) const {
        const Roots roots = rootsAt(last - 1);
        const R spread = sizeOf(h(last, last - 1)) + sizeOf(h(last - 1, last - 2));
        const C shift =
            h(last, last) + (takesOddShift ? C{R{0.75} * spread, R{0.625} * spread} : roots.nearer);
        const C second = isReal ? conjugate(shift) : shift;

        // The first column of (h - shift)(h - second).
        const Matrix<C> top = h.from(first, first);
        const auto kept = [](C value) { return isReal ? number<C>(value.re) : value; };
        const C x = kept((top(0, 0) - shift) * (top(0, 0) - second) + top(0, 1) * top(1, 0));
        const C y = kept(top(1, 0) * ((top(0, 0) - shift) + (top(1, 1) - second)));
        rotate(first, x, rotate(first + 1, y, top(1, 0) * top(2, 1)));
        for (int j = first; j + 2 <= last; ++j) clearColumn(j, scalar::min(j + 3, last));
    }
};

/// Brings each row and its column to like lengths by a similarity, whose diagonal goes into `scales`.
/// Otherwise the rounding errors of large elements could swamp the eigenvalues.
template <class Crew, class C>
void balance(Matrix<C> h, Matrix<C> scales) {
    constexpr int mostRounds = 40;
    forEach<Crew>(h.rows, [&](int i) { scales(i) = number<C>(1); });
    for (int round = 0, changes = 1; round < mostRounds && changes > 0; ++round) {
        changes = 0;
        for (int k = 0; k < h.rows; ++k) {
            const Real<C> column = lengthOf<Crew>(h.rows, h.column(k));
            const Real<C> row = lengthOf<Crew>(h.rows, [&](int j) { return h(k, j); });
            if (column == 0 || row == 0) continue;
            const Real<C> factor = ::ldexp(Real<C>{1}, (::ilogb(row) - ::ilogb(column)) / 2);
            const Real<C> scale = scales(k).re * factor;
            if (column * factor + row / factor >= Real<C>{0.95} * (column + row) || scale < tiny<C> ||
                scale > 1 / tiny<C>)
                continue;
            ++changes;
            once<Crew>([&] { scales(k) = number<C>(scale); });
            forEach<Crew>(h.rows, [&](int i) {
                if (i == k) return;
                h(i, k) = h(i, k) * factor;
                h(k, i) = h(k, i) / factor;
            });
        }
    }
}

/// Eigenvector k of the normalized triangle `t`, in the first k + 1 rows of `x`. One member computes it.
template <class C>
void substitute(Matrix<C> t, int k, Matrix<C> x) {
    const Real<C> leastGap = epsilon<C> * scalar::max(sizeOf(t(k, k)), Real<C>{epsilon<C>});
    x(k) = number<C>(1);
    for (int i = k - 1; i >= 0; --i) {
        C sum{};
        for (int j = i + 1; j <= k; ++j) sum = sum + t(i, j) * x(j);
        const C gap = t(k, k) - t(i, i);
        x(i) = sum / (sizeOf(gap) < leastGap ? number<C>(leastGap) : gap);
        // A repeated eigenvalue makes it grow so fast that it would overflow.
        const Real<C> size = sizeOf(x(i));
        for (int j = i; size > 1 && j <= k; ++j) x(j) = x(j) / size;
    }
}

/// Row i of z x, where x ends at row k.
template <class C>
C componentOf(Matrix<C> z, int i, int k, Matrix<C> x) {
    C sum{};
    for (int m = 0; m <= k; ++m) sum = sum + z(i, m) * x(m);
    return sum;
}

/// A real matrix's vector for a real eigenvalue is the real part of z x. This turns x so that it is no small
/// part.
template <class C>
void turnTowardsReal(Matrix<C> z, int k, Matrix<C> x) {
    C largest{};
    for (int i = 0; i < z.rows; ++i) {
        const C component = componentOf(z, i, k, x);
        if (sizeOf(component) > sizeOf(largest)) largest = component;
    }
    for (int m = 0; m <= k; ++m) x(m) = x(m) * conjugate(largest);
}

/// `work` has the rows of `a`, and three times its columns.
template <class Crew, class T>
void geev(Matrix<T> a, Matrix<Complex<Real<T>>> values, Matrix<T> vectors, Matrix<s32> outcome,
          Matrix<Complex<Real<T>>> work) {
    using C = Complex<Real<T>>;
    const int n = a.rows;
    const Matrix<C> h{&work(0, 0), n, n, work.leading};
    const Matrix<C> z{vectors.isWanted() ? &work(0, n) : nullptr, n, n, work.leading};
    const Matrix<C> x = work.from(0, 2 * n);
    const Matrix<C> scales = values;

    forEachElement<Crew>(a, [&](int i, int j) { h(i, j) = scalar::convert<C>(a(i, j)); });
    balance<Crew>(h, scales);
    const Real<T> scale = normalize<Crew>(h);
    setIdentity<Crew>(z);
    const bool hasConverged = Schur<Crew, C, !scalar::isComplex<T>>{h, z}.run();
    once<Crew>([&] { outcome(0) = hasConverged ? 0 : 1; });

    if (vectors.isWanted()) {
        forEach<Crew>(n, [&](int k) {
            substitute(h, k, x.column(k));
            if (!scalar::isComplex<T> && h(k, k).im == 0) turnTowardsReal(z, k, x.column(k));
        });
        forEachElement<Crew>(vectors, [&](int i, int j) {
            const bool isImaginaryPart = !scalar::isComplex<T> && h(j, j).im < 0;
            const int k = isImaginaryPart ? j - 1 : j;
            const C sum = componentOf(z, i, k, x.column(k));
            vectors(i, j) = (isImaginaryPart ? number<T>(sum.im) : scalar::convert<T>(sum)) * scales(i).re;
        });
    }
    forEach<Crew>(n, [&](int k) { values(k) = h(k, k) * scale; });
}

}  // namespace kiln::cuda::small
