// Singular values and eigenvalues. The sizes of the extra work spaces are those of LAPACK's documentation.
#include <algorithm>

#include "backend/cpu/library/algebra.hpp"
#include "backend/cpu/library/lapack.hpp"

namespace kiln::cpu {
namespace {

/// These routines take about this many times the steps of a direct factorization.
constexpr Index relativeCost = 16;

/// A query for a larger work space than LAPACK can count overflows without a word.
void checkWorkFits(Index elements) { core::narrow<lapack_int>(elements, "the work space of LAPACK"); }

}  // namespace

void Algebra::gesvd(const Matrices& a, const Matrices& s, const Matrices& u, const Matrices& vt,
                    const Matrices& outcomes) {
    const Index m = a.rows;
    const Index n = a.columns;
    const char job = u.data == nullptr ? 'N' : u.columns == m ? 'A' : 'S';
    if (job != 'N') checkWorkFits(4 * n * n + 7 * n + m);
    const Index reals =
        job == 'N' ? 7 * n : std::max(5 * n * n + 5 * n, m >= 2 * n ? 0 : 2 * m * n + 2 * n * n + n);
    core::dispatchBlas(a.type, [&]<class T>(T) {
        // Given a row, the complex gemv of OpenBLAS 0.3.21 reads one element past its end, which for `a` and
        // `vt` lies a whole column outside. So gesdd works on copies of those two, with a spare column behind
        // them.
        const auto call = [&](Index i, const Work<T>& work) {
            const auto gesdd = [&](T* matrix, T* rightVectors) {
                const auto with = [&](auto... more) {
                    return KILN_LAPACKE(gesdd, gesdd)(LAPACK_COL_MAJOR, job, narrow(m), narrow(n), matrix,
                                                      narrow(m), s.at<RealOf<T>>(i), u.at<T>(i),
                                                      narrow(u.leading), rightVectors, narrow(n), work.data,
                                                      work.size, more..., work.integers);
                };
                if constexpr (scalar::isComplex<T>) {
                    return with(work.reals);
                } else {
                    return with();
                }
            };
            if (work.size < 0) return gesdd(nullptr, nullptr);
            T* const rightVectors = work.data + work.size;
            T* const matrix = rightVectors + n * vt.columns;
            std::copy_n(a.at<T>(i), m * n, matrix);
            const lapack_int info = *outcomes.at<lapack_int>(i) = gesdd(matrix, rightVectors);
            std::copy_n(rightVectors, n * vt.columns, vt.at<T>(i));
            return info;
        };
        forEachWithWorkspace<T>(services_, "gesdd", a, relativeCost * n, call,
                                {scalar::isComplex<T> ? reals : 0, 8 * n, n * vt.columns + m * (n + 1)});
    });
}

void Algebra::heevd(const Matrices& a, const Matrices& values, const Matrices& vectors,
                    const Matrices& outcomes) {
    const Index n = a.rows;
    const char job = vectors.data != nullptr ? 'V' : 'N';
    const Index reals = job == 'V' ? 2 * n * n + 5 * n + 1 : n;
    const Index integers = 5 * n + 3;
    checkWorkFits(reals + n);
    core::dispatchBlas(a.type, [&]<class T>(T) {
        const auto call = [&](Index i, const Work<T>& work) {
            const auto with = [&](auto... more) {
                return KILN_LAPACKE(syevd, heevd)(LAPACK_COL_MAJOR, job, 'L', narrow(n), a.at<T>(i),
                                                  narrow(a.leading), values.at<RealOf<T>>(i), work.data,
                                                  work.size, more..., work.integers, narrow(integers));
            };
            if constexpr (scalar::isComplex<T>) {
                return *outcomes.at<lapack_int>(i) = with(work.reals, narrow(reals));
            } else {
                return *outcomes.at<lapack_int>(i) = with();
            }
        };
        forEachWithWorkspace<T>(services_, "syevd", a, relativeCost * n, call,
                                {scalar::isComplex<T> ? reals : 0, integers});
    });
}

void Algebra::geev(const Matrices& a, const Matrices& values, const Matrices& vectors,
                   const Matrices& outcomes) {
    const Index n = a.rows;
    const char job = vectors.data != nullptr ? 'V' : 'N';
    core::dispatchBlas(a.type, [&]<class T>(T) {
        const auto call = [&](Index i, const Work<T>& work) {
            auto* const found = values.at<scalar::Complex<RealOf<T>>>(i);
            lapack_int& info = *outcomes.at<lapack_int>(i);
            const auto with = [&](auto... more) {
                return KILN_LAPACKE(geev, geev)(LAPACK_COL_MAJOR, 'N', job, narrow(n), a.at<T>(i),
                                                narrow(a.leading), more...);
            };
            if constexpr (scalar::isComplex<T>) {
                info = with(found, nullptr, 1, vectors.at<T>(i), narrow(vectors.leading), work.data,
                            work.size, work.reals);
            } else {
                const bool isQuery = work.size < 0;
                T* const imaginary = isQuery ? work.reals : work.reals + n;
                info = with(work.reals, imaginary, nullptr, 1, vectors.at<T>(i), narrow(vectors.leading),
                            work.data, work.size);
                for (Index k = 0; k < n && !isQuery; ++k) found[k] = {work.reals[k], imaginary[k]};
            }
            return info;
        };
        forEachWithWorkspace<T>(services_, "geev", a, relativeCost * n, call, {.reals = 2 * n});
    });
}

}  // namespace kiln::cpu
