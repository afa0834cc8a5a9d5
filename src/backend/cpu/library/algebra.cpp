#include "backend/cpu/library/algebra.hpp"

#include <cblas.h>

#include <algorithm>
#include <numeric>

#include "backend/cpu/library/lapack.hpp"
#include "backend/cpu/parallel.hpp"
#include "core/scalar/complex.hpp"

// Null with any other BLAS.
extern "C" [[gnu::weak]] char* openblas_get_corename();

#define KILN_CBLAS(name) core::versionFor<T>(cblas_s##name, cblas_d##name, cblas_c##name, cblas_z##name)

namespace kiln::cpu {
namespace {

using core::MatrixForm;

static_assert(sizeof(lapack_int) == sizeof(scalar::s32), "getrf's pivots are handed on as they are");

CBLAS_TRANSPOSE operation(MatrixForm form) {
    return form == MatrixForm::plain        ? CblasNoTrans
           : form == MatrixForm::transposed ? CblasTrans
                                            : CblasConjTrans;
}

/// CBLAS takes a real factor by value and a complex one by address.
template <class T>
auto byCblas(const T& factor) {
    if constexpr (scalar::isComplex<T>) {
        return &factor;
    } else {
        return factor;
    }
}

/// For so few unknowns in all, a call of BLAS costs more than the work.
constexpr Index fewUnknowns = 64;

/// Overwrites `x` with the vector that `a` takes to it.
template <class T>
void substitute(core::Triangle triangle, const T* a, Index order, Index leading, T* x) {
    for (Index step = 0; step < order; ++step) {
        const Index k = triangle.upper ? order - 1 - step : step;
        const T* column = a + k * leading;
        const T known = x[k] = triangle.unitDiagonal ? x[k] : scalar::div(x[k], column[k]);
        for (Index i = triangle.upper ? 0 : k + 1; i < (triangle.upper ? k : order); ++i)
            x[i] = scalar::sub(x[i], scalar::mul(known, column[i]));
    }
}

}  // namespace

Algebra::Algebra(core::Services& services) : services_(services) {}

void Algebra::gemm(MatrixForm formA, const Matrices& a, MatrixForm formB, const Matrices& b,
                   const Matrices& c, const core::Blend& blend) {
    const Index inner = formA == MatrixForm::plain ? a.columns : a.rows;
    core::dispatchBlas(c.type, [&]<class T>(T) {
        const T alpha = blend.alpha.as<T>();
        const T beta = blend.beta.as<T>();
        forEach(c, inner, [&](Index i) {
            if (c.columns == 1 && formB == MatrixForm::plain) {
                // gemm would first copy `a`, which takes longer than the product. Some versions of gemv read
                // `c` whatever beta is.
                if (!blend.readsTarget()) std::fill_n(c.at<T>(i), c.rows, T{});
                KILN_CBLAS(gemv)
                (CblasColMajor, operation(formA), narrow(a.rows), narrow(a.columns), byCblas(alpha),
                 a.at<T>(i), narrow(a.leading), b.at<T>(i), 1, byCblas(beta), c.at<T>(i), 1);
            } else {
                KILN_CBLAS(gemm)
                (CblasColMajor, operation(formA), operation(formB), narrow(c.rows), narrow(c.columns),
                 narrow(inner), byCblas(alpha), a.at<T>(i), narrow(a.leading), b.at<T>(i), narrow(b.leading),
                 byCblas(beta), c.at<T>(i), narrow(c.leading));
            }
        });
    });
}

void Algebra::geqrf(const Matrices& a, const Matrices& tau) {
    core::dispatchBlas(a.type, [&]<class T>(T) {
        forEachWithWorkspace<T>(services_, "geqrf", a, tau.rows, [&](Index i, const Work<T>& work) {
            return KILN_LAPACKE(geqrf, geqrf)(LAPACK_COL_MAJOR, narrow(a.rows), narrow(a.columns), a.at<T>(i),
                                              narrow(a.leading), tau.at<T>(i), work.data, work.size);
        });
    });
}

void Algebra::orgqr(const Matrices& a, const Matrices& tau) {
    core::dispatchBlas(a.type, [&]<class T>(T) {
        forEachWithWorkspace<T>(services_, "orgqr", a, tau.rows, [&](Index i, const Work<T>& work) {
            return KILN_LAPACKE(orgqr, ungqr)(LAPACK_COL_MAJOR, narrow(a.rows), narrow(a.columns),
                                              narrow(tau.rows), a.at<T>(i), narrow(a.leading), tau.at<T>(i),
                                              work.data, work.size);
        });
    });
}

void Algebra::ormqr(MatrixForm form, const Matrices& a, const Matrices& tau, const Matrices& c) {
    const char transposition = form == MatrixForm::plain ? 'N' : isComplex(a.type) ? 'C' : 'T';
    core::dispatchBlas(a.type, [&]<class T>(T) {
        forEachWithWorkspace<T>(services_, "ormqr", c, tau.rows, [&](Index i, const Work<T>& work) {
            return KILN_LAPACKE(ormqr, unmqr)(LAPACK_COL_MAJOR, 'L', transposition, narrow(c.rows),
                                              narrow(c.columns), narrow(tau.rows), a.at<T>(i),
                                              narrow(a.leading), tau.at<T>(i), c.at<T>(i), narrow(c.leading),
                                              work.data, work.size);
        });
    });
}

void Algebra::trsm(core::Triangle triangle, MatrixForm form, const Matrices& a, const Matrices& b) {
    const CBLAS_UPLO side = triangle.upper ? CblasUpper : CblasLower;
    const CBLAS_DIAG diagonal = triangle.unitDiagonal ? CblasUnit : CblasNonUnit;
    core::dispatchBlas(a.type, [&]<class T>(T) {
        if (form == MatrixForm::plain && a.rows * b.columns <= fewUnknowns) {
            return parallelFor(b.count, 64, [&](Index first, Index last) {
                for (Index i = first; i < last; ++i) {
                    for (Index j = 0; j < b.columns; ++j)
                        substitute(triangle, a.at<T>(i), a.rows, a.leading, b.at<T>(i) + j * b.leading);
                }
            });
        }
        forEach(b, a.rows, [&](Index i) {
            if (b.columns == 1) {  // As with gemm, the copy of `a` would take longer than the work.
                KILN_CBLAS(trsv)
                (CblasColMajor, side, operation(form), diagonal, narrow(b.rows), a.at<T>(i),
                 narrow(a.leading), b.at<T>(i), 1);
            } else {
                KILN_CBLAS(trsm)
                (CblasColMajor, CblasLeft, side, operation(form), diagonal, narrow(b.rows), narrow(b.columns),
                 byCblas(core::Scalar(1).as<T>()), a.at<T>(i), narrow(a.leading), b.at<T>(i),
                 narrow(b.leading));
            }
        });
    });
}

void Algebra::getrf(const Matrices& a, const Matrices& swaps) {
    core::dispatchBlas(a.type, [&]<class T>(T) {
        forEach(a, swaps.rows, [&](Index i) {
            check(KILN_LAPACKE(getrf, getrf)(LAPACK_COL_MAJOR, narrow(a.rows), narrow(a.columns), a.at<T>(i),
                                             narrow(a.leading), swaps.at<lapack_int>(i)),
                  "getrf");
        });
    });
}

void Algebra::orderRows(const Matrices& swaps, const Matrices& order) {
    for (Index i = 0; i < order.count; ++i) {
        auto* rows = order.at<scalar::s32>(i);
        std::iota(rows, rows + order.rows, 0);
        for (Index step = 0; step < swaps.rows; ++step)
            std::swap(rows[step], rows[swaps.at<scalar::s32>(i)[step] - 1]);
    }
}

void Algebra::potrf(core::Triangle triangle, const Matrices& a, const Matrices& outcomes) {
    core::dispatchBlas(a.type, [&]<class T>(T) {
        forEach(a, a.rows, [&](Index i) {
            *outcomes.at<lapack_int>(i) =
                check(KILN_LAPACKE(potrf, potrf)(LAPACK_COL_MAJOR, triangle.upper ? 'U' : 'L', narrow(a.rows),
                                                 a.at<T>(i), narrow(a.leading)),
                      "potrf");
        });
    });
}

std::string describeBlas() {
    if (openblas_get_corename == nullptr) return "BLAS";
    return core::concat("OpenBLAS with ", openblas_get_corename(), " kernels");
}

}  // namespace kiln::cpu
