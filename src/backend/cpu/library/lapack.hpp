// What the callers of BLAS and LAPACK share: their versions for each type, threads and work space.
#pragma once

#include <cmath>
#include <functional>

#include "core/backend.hpp"
#include "core/library.hpp"

// LAPACKE lets its user name the complex types.
#define lapack_complex_float kiln::scalar::c32
#define lapack_complex_double kiln::scalar::c64
#include <lapacke.h>

// The _work forms neither allocate nor scan their operands for NaN.
#define KILN_LAPACKE(real, complex)                                                                \
    core::versionFor<T>(LAPACKE_s##real##_work, LAPACKE_d##real##_work, LAPACKE_c##complex##_work, \
                        LAPACKE_z##complex##_work)

namespace kiln::cpu {

using core::Index;
using core::Matrices;
using core::RealOf;

inline lapack_int narrow(Index size) { return core::narrow<lapack_int>(size, "the CPU's BLAS"); }

/// Passes on an `info` that tells of the matrix rather than of an argument.
inline lapack_int check(lapack_int info, const char* routine) {
    if (info < 0) core::fail(core::Status::internal, "LAPACK's ", routine, " refused its argument ", -info);
    return info;
}

/// Gives BLAS no more threads than the backend has, and stops those that it has started. So call it once, as
/// soon as the plug-in is loaded, before anything can be using them.
void settleBlasThreads();

/// Calls `run(first, last)` on parts of a batch whose matrices take about `depth` steps for each element.
/// Either the batch is shared out among the threads or BLAS shares out each matrix, never both.
void forParts(const Matrices& batch, Index depth, const std::function<void(Index, Index)>& run);

template <class Run>
void forEach(const Matrices& batch, Index depth, const Run& run) {
    forParts(batch, depth, [&](Index first, Index last) {
        for (Index i = first; i < last; ++i) run(i);
    });
}

/// The work space that a routine needs beside the one that it can be asked about.
struct Extras {
    Index reals = 0;
    Index integers = 0;
    /// Elements of the matrix's type, which follow the routine's own work space.
    Index spare = 0;
};

template <class T>
struct Work {
    T* data;
    lapack_int size;
    RealOf<T>* reals;
    lapack_int* integers;
};

/// Runs `call(matrix, work)` on a batch. The same call, with a size of -1, says how much work space it needs,
/// so that no routine can be given another's.
template <class T, class Call>
void forEachWithWorkspace(core::Services& services, const char* routine, const Matrices& batch, Index depth,
                          const Call& call, Extras extras = {}) {
    T answer{};
    RealOf<T> realAnswer = 0;
    lapack_int integerAnswer = 0;
    check(call(0, Work<T>{&answer, -1, &realAnswer, &integerAnswer}), routine);
    // The answer is a floating-point number, and may have been rounded down.
    const lapack_int size =
        narrow(static_cast<Index>(std::ceil(scalar::convert<double>(answer) * (1 + 0x1p-22))));
    forParts(batch, depth, [&](Index first, Index last) {
        const core::Workspace data = services.workspace((size + extras.spare) * sizeof(T));
        const core::Workspace reals = services.workspace(narrow(extras.reals) * sizeof(RealOf<T>));
        const core::Workspace integers = services.workspace(extras.integers * sizeof(lapack_int));
        const Work<T> work{static_cast<T*>(data.get()), size, static_cast<RealOf<T>*>(reals.get()),
                           static_cast<lapack_int*>(integers.get())};
        for (Index i = first; i < last; ++i) check(call(i, work), routine);
    });
}

}  // namespace kiln::cpu
