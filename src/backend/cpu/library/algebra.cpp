#include "backend/cpu/library/algebra.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <shared_mutex>

// LAPACKE lets its user name the complex types.
#define lapack_complex_float kiln::scalar::c32
#define lapack_complex_double kiln::scalar::c64
#include <cblas.h>
#include <lapacke.h>

#include "backend/cpu/parallel.hpp"

// Null with any other BLAS.
extern "C" {
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
[[gnu::weak]] char* openblas_get_corename();
}

#define KILN_CBLAS(name) core::versionFor<T>(cblas_s##name, cblas_d##name, cblas_c##name, cblas_z##name)
// The _work forms neither allocate nor scan their operands for NaN.
#define KILN_LAPACKE(real, complex)                                                                \
    core::versionFor<T>(LAPACKE_s##real##_work, LAPACKE_d##real##_work, LAPACKE_c##complex##_work, \
                        LAPACKE_z##complex##_work)

namespace kiln::cpu {
namespace {

using core::Index;
using core::Matrices;
using core::MatrixForm;

lapack_int narrow(Index size) { return core::narrow<lapack_int>(size, "the CPU's BLAS"); }

void check(lapack_int info, const char* routine) {
    if (info < 0) core::fail(core::Status::internal, "LAPACK's ", routine, " refused its argument ", -info);
}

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

int blasThreads() { return openblas_get_num_threads != nullptr ? openblas_get_num_threads() : 1; }

void setBlasThreads(int count) {
    if (count != blasThreads()) openblas_set_num_threads(count);
}

/// OpenBLAS has one thread count for the whole process. Calls share this lock, and changing the count takes
/// it.
std::shared_mutex blasThreadsMutex;

class SerialBlasScope {
public:
    SerialBlasScope() { setBlasThreads(1); }
    SerialBlasScope(const SerialBlasScope&) = delete;
    SerialBlasScope& operator=(const SerialBlasScope&) = delete;
    ~SerialBlasScope() { setBlasThreads(previous_); }

private:
    std::unique_lock<std::shared_mutex> lock_{blasThreadsMutex};
    int previous_ = blasThreads();
};

/// Calls `run(first, last)` on parts of a batch whose matrices take about `depth` steps for each element.
/// Either the batch is shared out among the threads or BLAS shares out each matrix, never both.
template <class Run>
void forParts(const Matrices& batch, Index depth, const Run& run) {
    constexpr double stepsOfCall = 1 << 10;
    constexpr double stepsOfTask = 1 << 17;
    constexpr double stepsOfLargeMatrix = 1 << 24;

    const double steps =
        stepsOfCall + static_cast<double>(batch.rows * batch.columns) * static_cast<double>(depth);
    const auto grain = static_cast<Index>(std::ceil(stepsOfTask / steps));
    const bool fewAndLarge = batch.count < 2 * threadCount() && steps >= stepsOfLargeMatrix;
    if (batch.count <= grain || fewAndLarge || threadCount() == 1) {
        const std::shared_lock lock(blasThreadsMutex);
        run(0, batch.count);
    } else {
        const SerialBlasScope serial;
        parallelFor(batch.count, grain, run);
    }
}

template <class Run>
void forEach(const Matrices& batch, Index depth, const Run& run) {
    forParts(batch, depth, [&](Index first, Index last) {
        for (Index i = first; i < last; ++i) run(i);
    });
}

/// Runs `call(matrix, work, size)` on a batch. The same call, with a size of -1, says how much work space it
/// needs, so that no routine can be given another's.
template <class T, class Call>
void forEachWithWorkspace(core::Services& services, const char* routine, const Matrices& batch, Index depth,
                          const Call& call) {
    T answer{};
    check(call(0, &answer, -1), routine);
    // The answer is a floating-point number, and may have been rounded down.
    const lapack_int size =
        narrow(static_cast<Index>(std::ceil(scalar::convert<double>(answer) * (1 + 0x1p-22))));
    forParts(batch, depth, [&](Index first, Index last) {
        const core::Workspace work = services.workspace(size * sizeof(T));
        for (Index i = first; i < last; ++i) check(call(i, static_cast<T*>(work.get()), size), routine);
    });
}

}  // namespace

Algebra::Algebra(core::Services& services) : services_(services) {
    const std::unique_lock lock(blasThreadsMutex);
    setBlasThreads(std::min(blasThreads(), threadCount()));
}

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
        forEachWithWorkspace<T>(services_, "geqrf", a, tau.rows, [&](Index i, T* work, lapack_int size) {
            return KILN_LAPACKE(geqrf, geqrf)(LAPACK_COL_MAJOR, narrow(a.rows), narrow(a.columns), a.at<T>(i),
                                              narrow(a.leading), tau.at<T>(i), work, size);
        });
    });
}

void Algebra::orgqr(const Matrices& a, const Matrices& tau) {
    core::dispatchBlas(a.type, [&]<class T>(T) {
        forEachWithWorkspace<T>(services_, "orgqr", a, tau.rows, [&](Index i, T* work, lapack_int size) {
            return KILN_LAPACKE(orgqr, ungqr)(LAPACK_COL_MAJOR, narrow(a.rows), narrow(a.columns),
                                              narrow(tau.rows), a.at<T>(i), narrow(a.leading), tau.at<T>(i),
                                              work, size);
        });
    });
}

void Algebra::ormqr(MatrixForm form, const Matrices& a, const Matrices& tau, const Matrices& c) {
    const char transposition = form == MatrixForm::plain ? 'N' : isComplex(a.type) ? 'C' : 'T';
    core::dispatchBlas(a.type, [&]<class T>(T) {
        forEachWithWorkspace<T>(services_, "ormqr", c, tau.rows, [&](Index i, T* work, lapack_int size) {
            return KILN_LAPACKE(ormqr, unmqr)(
                LAPACK_COL_MAJOR, 'L', transposition, narrow(c.rows), narrow(c.columns), narrow(tau.rows),
                a.at<T>(i), narrow(a.leading), tau.at<T>(i), c.at<T>(i), narrow(c.leading), work, size);
        });
    });
}

void Algebra::trsm(core::Triangle triangle, MatrixForm form, const Matrices& a, const Matrices& b) {
    core::dispatchBlas(a.type, [&]<class T>(T) {
        forEach(b, a.rows, [&](Index i) {
            KILN_CBLAS(trsm)
            (CblasColMajor, CblasLeft, triangle.upper ? CblasUpper : CblasLower, operation(form),
             triangle.unitDiagonal ? CblasUnit : CblasNonUnit, narrow(b.rows), narrow(b.columns),
             byCblas(core::Scalar(1).as<T>()), a.at<T>(i), narrow(a.leading), b.at<T>(i), narrow(b.leading));
        });
    });
}

// LAPACK's own gesv would hand back b unchanged for a singular matrix, as if it were the solution.
void Algebra::gesv(const Matrices& a, const Matrices& b) {
    const lapack_int order = narrow(a.rows);
    core::dispatchBlas(a.type, [&]<class T>(T) {
        forParts(a, a.rows + b.columns, [&](Index first, Index last) {
            const core::Workspace work = services_.workspace(order * sizeof(lapack_int));
            auto* pivots = static_cast<lapack_int*>(work.get());
            for (Index i = first; i < last; ++i) {
                check(KILN_LAPACKE(getrf, getrf)(LAPACK_COL_MAJOR, order, order, a.at<T>(i),
                                                 narrow(a.leading), pivots),
                      "getrf");
                check(KILN_LAPACKE(getrs, getrs)(LAPACK_COL_MAJOR, 'N', order, narrow(b.columns), a.at<T>(i),
                                                 narrow(a.leading), pivots, b.at<T>(i), narrow(b.leading)),
                      "getrs");
            }
        });
    });
}

std::string describeBlas() {
    if (openblas_get_corename == nullptr) return "BLAS";
    return core::concat("OpenBLAS with ", openblas_get_corename(), " kernels");
}

}  // namespace kiln::cpu
