// LU, Cholesky and substitution.
#pragma once

#include "backend/cuda/kernels/small/matrix.cuh"

namespace kiln::cuda::small {

template <class Crew, class T>
void getrf(Matrix<T> a, Matrix<s32> swaps) {
    for (int k = 0; k < swaps.rows; ++k) {
        const Matrix<T> rest = a.from(k, k);
        const Real<T> largest = largestOf<Crew>(rest.rows, [&](int i) { return sizeOf(rest(i)); });
        // Counted from the end, the first of equals is the largest.
        const int last = rest.rows - 1;
        const int pivot = k + last - largestOf<Crew>(rest.rows, [&](int i) {
                              return sizeOf(rest(i)) == largest ? last - i : 0;
                          });
        once<Crew>([&] { swaps(k) = pivot + 1; });
        if (largest == 0) continue;

        forEach<Crew>(a.columns, [&](int j) { exchange(a(k, j), a(pivot, j)); });
        const T divisor = rest(0);
        forEach<Crew>(last, [&](int below) {
            const int i = below + 1;
            const T factor = rest(i) = rest(i) / divisor;
            setRow(rest, i, 1, [&](int j) { return rest(i, j) - factor * rest(0, j); });
        });
    }
}

template <class Crew, class T, bool upper>
void potrf(Matrix<T> a, Matrix<s32> outcome) {
    // The transpose of U is the L of the transpose.
    const auto lower = [&](int i, int j) -> T& { return upper ? a(j, i) : a(i, j); };
    for (int j = 0; j < a.rows; ++j) {
        forEach<Crew>(a.rows - j, [&](int below) {
            T value = lower(j + below, j);
            for (int k = 0; k < j; ++k) value = value - lower(j + below, k) * conjugate(lower(j, k));
            lower(j + below, j) = value;
        });
        const Real<T> pivot = realPart(a(j, j));
        if (!(pivot > 0)) return once<Crew>([&] { outcome(0) = j + 1; });
        const Real<T> root = scalar::sqrt(pivot);
        Crew::sync();
        forEach<Crew>(a.rows - j, [&](int below) {
            lower(j + below, j) = below == 0 ? number<T>(root) : lower(j + below, j) / root;
        });
    }
    once<Crew>([&] { outcome(0) = 0; });
}

template <class Crew, class T, bool upper, bool unitDiagonal, bool isTransposed, bool isConjugate>
void trsm(Matrix<T> a, Matrix<T> b) {
    const auto element = [&](int i, int j) {
        const T value = isTransposed ? a(j, i) : a(i, j);
        return isConjugate ? conjugate(value) : value;
    };
    const auto rowAt = [&](int step) { return upper != isTransposed ? a.rows - 1 - step : step; };
    for (int step = 0; step < a.rows; ++step) {
        const int k = rowAt(step);
        if (!unitDiagonal) forEach<Crew>(b.columns, [&](int j) { b(k, j) = b(k, j) / element(k, k); });
        forEach<Crew>(a.rows - 1 - step, [&](int later) {
            const int i = rowAt(step + 1 + later);
            const T factor = element(i, k);
            for (int j = 0; j < b.columns; ++j) b(i, j) = b(i, j) - factor * b(k, j);
        });
    }
}

}  // namespace kiln::cuda::small
