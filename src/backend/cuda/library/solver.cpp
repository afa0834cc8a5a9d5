#include "backend/cuda/library/solver.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backend/cuda/status.hpp"

// A routine together with its own workspace query. Their sizes differ, and too small a one corrupts memory.
#define KILN_ROUTINE(name) Routine(#name, name##_bufferSize, name)
#define KILN_ROUTINE_FOR_T(real, complex)                                                 \
    core::versionFor<T>(KILN_ROUTINE(cusolverDnS##real), KILN_ROUTINE(cusolverDnD##real), \
                        KILN_ROUTINE(cusolverDnC##complex), KILN_ROUTINE(cusolverDnZ##complex))

namespace kiln::cuda {
namespace {

using core::Index;
using core::Matrices;
using core::Status;

void checkSolver(cusolverStatus_t status, const char* routine) {
    if (status == CUSOLVER_STATUS_SUCCESS) return;
    const Status kind = takeFailure(status, CUSOLVER_STATUS_ALLOC_FAILED, CUSOLVER_STATUS_NOT_SUPPORTED);
    core::fail(kind, routine, " failed with cusolverStatus_t ", static_cast<int>(status));
}

/// cuSOLVER reads parts of its workspaces, and of some outputs, before it writes them. Under initcheck, the
/// reports of that would bury a program's own.
void clear(const Context& context, void* memory, std::size_t bytes) {
    if (bytes > 0) check(cudaMemsetAsync(memory, 0, bytes, context.stream), "clearing memory for cuSOLVER");
}

void clear(const Context& context, const Matrices& dense) {
    clear(context, dense.data, dense.rows * dense.columns * dense.count * sizeOf(dense.type));
}

template <class Query, class Call>
struct Routine {
    Routine(const char* itsName, Query itsQuery, Call itsCall)
        : name(itsName), query(itsQuery), call(itsCall) {}

    const char* name;
    Query query;
    Call call;
};

/// The calls for one batch. A routine's workspace is sized here alone, by its own query on the same
/// arguments.
class Calls {
public:
    Calls(const Context& context, Index count) : context_(context), outcomes_(cleared(count * sizeof(int))) {}
    Calls(const Calls&) = delete;
    Calls& operator=(const Calls&) = delete;
    ~Calls() {
        // After an error, queued work may still be using it.
        if (hostWorkspace_) cudaStreamSynchronize(context_.stream);
    }

    /// For the 64-bit routines, which count in bytes, on the device and on the host.
    template <class Query, class Call, class... Arguments>
    void run(const Routine<Query, Call>& routine, Arguments... arguments) {
        std::size_t deviceBytes = 0;
        std::size_t hostBytes = 0;
        checkSolver(routine.query(arguments..., &deviceBytes, &hostBytes), routine.name);
        const core::Workspace onDevice = cleared(deviceBytes);
        // Queued work may still be using the last call's.
        if (hostWorkspace_) check(cudaStreamSynchronize(context_.stream), routine.name);
        if (hostBytes > 0) hostWorkspace_ = std::make_unique_for_overwrite<std::byte[]>(hostBytes);
        checkSolver(routine.call(arguments..., onDevice.get(), deviceBytes, hostWorkspace_.get(), hostBytes,
                                 outcome(routine.name)),
                    routine.name);
    }

    /// For the 32-bit routines, which count in elements. On a huge matrix their queries fail or overflow.
    template <class Element, class Query, class Call, class... Arguments>
    void run32(const Routine<Query, Call>& routine, Arguments... arguments) {
        int elements = 0;
        const cusolverStatus_t status = routine.query(arguments..., &elements);
        if (status == CUSOLVER_STATUS_INVALID_VALUE || elements < 0) {
            core::fail(Status::notSupported, "a matrix this large is not supported by ", routine.name);
        }
        checkSolver(status, routine.name);
        const core::Workspace work = cleared(elements * sizeof(Element));
        checkSolver(
            routine.call(arguments..., static_cast<Element*>(work.get()), elements, outcome(routine.name)),
            routine.name);
    }

    /// Hands each call's devInfo on, and finishes.
    void finish(const Matrices& outcomes) {
        check(cudaMemcpyAsync(outcomes.data, outcomes_.get(), names_.size() * sizeof(int),
                              cudaMemcpyDeviceToDevice, context_.stream),
              names_.back());
        finish();
    }

    /// Waits, and reads every devInfo. A positive one tells of the matrix, and is no error.
    void finish() {
        std::vector<int> outcomes(names_.size());
        check(cudaMemcpyAsync(outcomes.data(), outcomes_.get(), outcomes.size() * sizeof(int),
                              cudaMemcpyDeviceToHost, context_.stream),
              names_.back());
        check(cudaStreamSynchronize(context_.stream), names_.back());
        hostWorkspace_.reset();
        for (std::size_t i = 0; i < outcomes.size(); ++i) {
            if (outcomes[i] < 0)
                core::fail(Status::internal, names_[i], " refused its argument ", -outcomes[i]);
        }
    }

private:
    core::Workspace cleared(std::size_t bytes) const {
        core::Workspace memory = context_.services.workspace(bytes);
        clear(context_, memory.get(), bytes);
        return memory;
    }

    int* outcome(const char* name) {
        names_.push_back(name);
        return static_cast<int*>(outcomes_.get()) + names_.size() - 1;
    }

    const Context& context_;
    core::Workspace outcomes_;
    std::vector<const char*> names_;
    std::unique_ptr<std::byte[]> hostWorkspace_;
};

/// A matrix for orgqr and ormqr, which have no 64-bit forms.
struct Shape32 {
    explicit Shape32(const Matrices& matrices)
        : rows(static_cast<int>(matrices.rows)),
          columns(static_cast<int>(matrices.columns)),
          leading(static_cast<int>(matrices.leading)) {
        core::narrow<int>(matrices.leading * matrices.columns, "the Q of cuSOLVER's QR");
    }

    int rows;
    int columns;
    int leading;
};

/// getrf's query lacks the pivots, and is otherwise the call's own.
cusolverStatus_t queryGetrf(cusolverDnHandle_t handle, cusolverDnParams_t params, Index rows, Index columns,
                            cudaDataType type, const void* a, Index leading, const std::int64_t* /*pivots*/,
                            cudaDataType computeType, std::size_t* deviceBytes, std::size_t* hostBytes) {
    return cusolverDnXgetrf_bufferSize(handle, params, rows, columns, type, a, leading, computeType,
                                       deviceBytes, hostBytes);
}

cusolverEigMode_t jobFor(const Matrices& vectors) {
    return vectors.data != nullptr ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

}  // namespace

Solver::Solver(const Context& context) : context_(context) {
    cusolverDnHandle_t handle = nullptr;
    checkSolver(context.retrying([&] { return cusolverDnCreate(&handle); }), "cusolverDnCreate");
    handle_.reset(handle);
    checkSolver(cusolverDnSetStream(handle, context.stream), "cusolverDnSetStream");
#if CUDART_VERSION >= 12040
    checkSolver(cusolverDnSetDeterministicMode(handle, CUSOLVER_DETERMINISTIC_RESULTS),
                "cusolverDnSetDeterministicMode");
#endif
    cusolverDnParams_t defaults = nullptr;
    checkSolver(cusolverDnCreateParams(&defaults), "cusolverDnCreateParams");
    defaults_.reset(defaults);
}

void Solver::geqrf(const Matrices& a, const Matrices& tau) {
    const cudaDataType type = dataType(a.type);
    clear(context_, tau);
    Calls calls(context_, a.count);
    for (Index i = 0; i < a.count; ++i) {
        calls.run(KILN_ROUTINE(cusolverDnXgeqrf), handle_.get(), defaults_.get(), a.rows, a.columns, type,
                  a.address(i), a.leading, type, tau.address(i), type);
    }
    calls.finish();
}

void Solver::orgqr(const Matrices& a, const Matrices& tau) {
    const Shape32 shape(a);
    Calls calls(context_, a.count);
    core::dispatchBlas(a.type, [&]<class T>(T) {
        using Element = Native<T>;
        for (Index i = 0; i < a.count; ++i) {
            calls.run32<Element>(KILN_ROUTINE_FOR_T(orgqr, ungqr), handle_.get(), shape.rows, shape.columns,
                                 static_cast<int>(tau.rows), a.at<Element>(i), shape.leading,
                                 tau.at<Element>(i));
        }
    });
    calls.finish();
}

void Solver::ormqr(core::MatrixForm form, const Matrices& a, const Matrices& tau, const Matrices& c) {
    const Shape32 reflectors(a);
    const Shape32 shape(c);
    Calls calls(context_, a.count);
    core::dispatchBlas(a.type, [&]<class T>(T) {
        using Element = Native<T>;
        for (Index i = 0; i < a.count; ++i) {
            calls.run32<Element>(KILN_ROUTINE_FOR_T(ormqr, unmqr), handle_.get(), CUBLAS_SIDE_LEFT,
                                 operation(form, a.type), shape.rows, shape.columns, reflectors.columns,
                                 a.at<Element>(i), reflectors.leading, tau.at<Element>(i), c.at<Element>(i),
                                 shape.leading);
        }
    });
    calls.finish();
}

void Solver::getrf(const Matrices& a, const Matrices& swaps) {
    const cudaDataType type = dataType(a.type);
    const core::Workspace work = context_.services.workspace(swaps.rows * a.count * sizeof(std::int64_t));
    auto* wide = static_cast<std::int64_t*>(work.get());
    Calls calls(context_, a.count);
    for (Index i = 0; i < a.count; ++i) {
        calls.run(Routine("cusolverDnXgetrf", queryGetrf, cusolverDnXgetrf), handle_.get(), defaults_.get(),
                  a.rows, a.columns, type, a.address(i), a.leading, wide + i * swaps.rows, type);
    }
    // The low half of each comes first in memory.
    check(cudaMemcpy2DAsync(swaps.data, sizeof(int), wide, sizeof *wide, sizeof(int), swaps.rows * a.count,
                            cudaMemcpyDeviceToDevice, context_.stream),
          "narrowing getrf's pivots");
    calls.finish();
}

void Solver::potrf(core::Triangle triangle, const Matrices& a, const Matrices& outcomes) {
    const cudaDataType type = dataType(a.type);
    Calls calls(context_, a.count);
    for (Index i = 0; i < a.count; ++i) {
        calls.run(KILN_ROUTINE(cusolverDnXpotrf), handle_.get(), defaults_.get(), fillMode(triangle), a.rows,
                  type, a.address(i), a.leading, type);
    }
    calls.finish(outcomes);
}

void Solver::gesvd(const Matrices& a, const Matrices& s, const Matrices& u, const Matrices& vt,
                   const Matrices& outcomes) {
    const cudaDataType type = dataType(a.type);
    const signed char job = u.data == nullptr ? 'N' : u.columns == u.rows ? 'A' : 'S';
    Calls calls(context_, a.count);
    for (Index i = 0; i < a.count; ++i) {
        calls.run(KILN_ROUTINE(cusolverDnXgesvd), handle_.get(), defaults_.get(), job, job, a.rows, a.columns,
                  type, a.address(i), a.leading, dataType(s.type), s.address(i), type, u.address(i),
                  u.leading, type, vt.address(i), vt.leading, type);
    }
    calls.finish(outcomes);
}

void Solver::heevd(const Matrices& a, const Matrices& values, const Matrices& vectors,
                   const Matrices& outcomes) {
    const cudaDataType type = dataType(a.type);
    Calls calls(context_, a.count);
    for (Index i = 0; i < a.count; ++i) {
        calls.run(KILN_ROUTINE(cusolverDnXsyevd), handle_.get(), defaults_.get(), jobFor(vectors),
                  CUBLAS_FILL_MODE_LOWER, a.rows, type, a.address(i), a.leading, dataType(values.type),
                  values.address(i), type);
    }
    calls.finish(outcomes);
}

#if KILN_HAS_GEEV
void Solver::geev(const Matrices& a, const Matrices& values, const Matrices& vectors,
                  const Matrices& outcomes) {
    const cudaDataType type = dataType(a.type);
    clear(context_, vectors);
    Calls calls(context_, a.count);
    for (Index i = 0; i < a.count; ++i) {
        calls.run(KILN_ROUTINE(cusolverDnXgeev), handle_.get(), defaults_.get(), CUSOLVER_EIG_MODE_NOVECTOR,
                  jobFor(vectors), a.rows, type, a.address(i), a.leading, dataType(values.type),
                  values.address(i), type, nullptr, a.rows, type, vectors.address(i), vectors.leading, type);
    }
    calls.finish(outcomes);
}
#endif

}  // namespace kiln::cuda
