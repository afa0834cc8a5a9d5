// This folder factorizes one small matrix with a crew of threads, so that one launch serves a whole batch.
// The routines mean what those of core::Library do. All members of a crew call them, and take the same
// branches.
//
// A Crew has `size()`, `member()`, `sync()`, and `combine(value, function)`, which gives every member the
// result. On a GPU it is a block. The tests' oracle is a crew of one, so nothing here may need a GPU's
// compiler.
#pragma once

#include "core/scalar/complex.hpp"

namespace kiln::cuda::small {

using scalar::Complex;
using scalar::s32;
using scalar::s64;

template <class T>
struct Matrix {
    T* data;
    int rows;
    int columns;
    s64 leading;

    T& operator()(int row, int column = 0) const { return data[row + column * leading]; }
    /// What lies below and to the right of an element, and that element.
    Matrix from(int row, int column) const {
        return {data + row + column * leading, rows - row, columns - column, leading};
    }
    Matrix column(int which) const { return {data + which * leading, rows, 1, leading}; }
    bool isWanted() const { return data != nullptr; }
};

/// A matrix of a type that its reader knows.
struct AnyMatrix {
    void* data;
    int rows;
    int columns;
    s64 leading;

    template <class T>
    operator Matrix<T>() const {
        return {static_cast<T*>(data), rows, columns, leading};
    }
};

// clang-format off
#define KILN_OF(...) template <class R> KILN_INLINE __VA_ARGS__
KILN_OF(R) realPart(R x) { return x; }
KILN_OF(R) realPart(Complex<R> z) { return z.re; }
KILN_OF(R) imagPart(R) { return 0; }
KILN_OF(R) imagPart(Complex<R> z) { return z.im; }
KILN_OF(R) conjugate(R x) { return x; }
KILN_OF(Complex<R>) conjugate(Complex<R> z) { return scalar::conj(z); }
KILN_OF(Complex<R>) operator+(Complex<R> a, Complex<R> b) { return scalar::add(a, b); }
KILN_OF(Complex<R>) operator-(Complex<R> a, Complex<R> b) { return scalar::sub(a, b); }
KILN_OF(Complex<R>) operator*(Complex<R> a, Complex<R> b) { return scalar::mul(a, b); }
KILN_OF(Complex<R>) operator/(Complex<R> a, Complex<R> b) { return scalar::div(a, b); }
KILN_OF(Complex<R>) operator*(Complex<R> z, R factor) { return {z.re * factor, z.im * factor}; }
KILN_OF(Complex<R>) operator/(Complex<R> z, R divisor) { return {z.re / divisor, z.im / divisor}; }
KILN_OF(Complex<R>) operator-(Complex<R> z) { return scalar::negate(z); }
#undef KILN_OF
// clang-format on

template <class T>
using Real = decltype(realPart(T{}));

template <class T>
inline constexpr Real<T> epsilon = sizeof(Real<T>) == 4 ? 0x1p-23 : 0x1p-52;
/// Digits of a number above this are not lost to underflow.
template <class T>
inline constexpr Real<T> tiny = sizeof(Real<T>) == 4 ? 0x1p-100 : 0x1p-960;

template <class T>
T number(Real<T> value) {
    return scalar::convert<T>(value);
}

template <class T>
Real<T> squared(T value) {
    return realPart(conjugate(value) * value);
}

/// Within a factor of 1.5 of the magnitude, and quicker.
template <class T>
Real<T> sizeOf(T value) {
    return scalar::abs(realPart(value)) + scalar::abs(imagPart(value));
}

template <class T>
void exchange(T& a, T& b) {
    const T first = a;
    a = b;
    b = first;
}

/// Shares out the numbers below `count`, and waits for all of them.
template <class Crew, class Body>
void forEach(int count, Body body) {
    for (int i = Crew::member(); i < count; i += Crew::size()) body(i);
    Crew::sync();
}

template <class Crew, class T, class Body>
void forEachElement(Matrix<T> a, Body body) {
    for (int j = 0; j < a.columns; ++j) {
        for (int i = Crew::member(); i < a.rows; i += Crew::size()) body(i, j);
    }
    Crew::sync();
}

/// Sets row i to `valueAt(j)` from column `first` on. The compiler may move no load before a store, so this
/// finds several values at a time, whose waits for memory then overlap.
template <class T, class ValueAt>
void setRow(Matrix<T> a, int i, int first, ValueAt valueAt) {
    int j = first;
    for (; j + 4 <= a.columns; j += 4) {
        const T values[] = {valueAt(j), valueAt(j + 1), valueAt(j + 2), valueAt(j + 3)};
        for (int n = 0; n < 4; ++n) a(i, j + n) = values[n];
    }
    for (; j < a.columns; ++j) a(i, j) = valueAt(j);
}

/// Runs `body`, which may overwrite what the others have read, on one member.
template <class Crew, class Body>
void once(Body body) {
    Crew::sync();
    forEach<Crew>(1, [&](int) { body(); });
}

template <class Crew, class Term>
auto sumOf(int count, Term term) {
    decltype(term(0)) sum{};
    for (int i = Crew::member(); i < count; i += Crew::size()) sum = sum + term(i);
    return Crew::combine(sum, [](auto a, auto b) { return a + b; });
}

/// A crew combines by it only numbers that are at least 0.
struct Larger {
    template <class R>
    R operator()(R a, R b) const {
        return b > a ? b : a;
    }
};

/// Skips NaN, and is at least 0.
template <class Crew, class Term>
auto largestOf(int count, Term term) {
    constexpr Larger larger;
    decltype(term(0)) largest = 0;
    for (int i = Crew::member(); i < count; i += Crew::size()) largest = larger(largest, term(i));
    return Crew::combine(largest, larger);
}

/// The 2-norm of `count` numbers, whose squares may overflow or underflow.
template <class Crew, class Element>
auto lengthOf(int count, Element element) {
    auto sum = sumOf<Crew>(count, [&](int i) { return squared(element(i)); });
    if (sum > tiny<decltype(sum)> && !scalar::isInf(sum)) return scalar::sqrt(sum);
    const auto largest = largestOf<Crew>(count, [&](int i) { return sizeOf(element(i)); });
    if (largest == 0) return sum;
    return largest * scalar::sqrt(sumOf<Crew>(count, [&](int i) { return squared(element(i) / largest); }));
}

/// Divides by the power of two that brings the largest element near 1, and returns it.
template <class Crew, class T>
Real<T> normalize(Matrix<T> a) {
    const Real<T> largest =
        largestOf<Crew>(a.rows * a.columns, [&](int i) { return sizeOf(a(i % a.rows, i / a.rows)); });
    const Real<T> scale = largest > 0 ? ::ldexp(Real<T>{1}, ::ilogb(largest)) : 1;
    Crew::sync();
    forEachElement<Crew>(a, [&](int i, int j) { a(i, j) = a(i, j) / scale; });
    return scale;
}

template <class Crew, class T>
void setIdentity(Matrix<T> a) {
    if (a.isWanted()) forEachElement<Crew>(a, [&](int i, int j) { a(i, j) = number<T>(i == j ? 1 : 0); });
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

/// The unitary matrix whose first column is (a, b).
template <class T>
struct Rotation {
    T a;
    T b;

    /// Multiplies the row (x, y) by it.
    void turn(T& x, T& y) const {
        const T first = x;
        const T second = y;
        x = a * first + b * second;
        y = conjugate(a) * second - conjugate(b) * first;
    }

    template <class Crew>
    void turnColumns(Matrix<T> matrix, int p, int q) const {
        if (matrix.isWanted()) forEach<Crew>(matrix.rows, [&](int i) { turn(matrix(i, p), matrix(i, q)); });
    }
};

}  // namespace kiln::cuda::small
