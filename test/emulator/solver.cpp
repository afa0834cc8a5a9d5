// cuSOLVER's demands on workspaces. Each routine wants a size of its own, reads and fills all of it, and
// computes nothing.
#include "backend/cuda/library/solver.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <string_view>
#include <utility>

#include "core/error.hpp"
#include "emulator/emulator.hpp"
#include "emulator/launch.hpp"

namespace {

using kiln::core::concat;
using std::int64_t;
using std::size_t;

thread_local std::vector<std::string> calls;

/// A routine, and the arguments that its workspace depends on.
class Demand {
public:
    explicit Demand(std::string_view function, auto... arguments)
        : routine_(function.substr(0, function.find("_bufferSize"))),
          size_(1 + std::hash<std::string>()(concat(routine_, concat(' ', arguments)...)) % 100'003) {}

    cusolverStatus_t tell(size_t* deviceBytes, size_t* hostBytes) const {
        *deviceBytes = size_;
        *hostBytes = size_ + 1;
        return CUSOLVER_STATUS_SUCCESS;
    }
    cusolverStatus_t tell(int* elements) const {
        return *elements = static_cast<int>(size_), CUSOLVER_STATUS_SUCCESS;
    }

    cusolverStatus_t use(void* onDevice, size_t deviceBytes, void* onHost, size_t hostBytes,
                         int* info) const {
        read(onDevice, deviceBytes);
        fill(onHost, hostBytes - 1, 1);
        fill(onDevice, deviceBytes, 1);
        return finish(info);
    }
    template <class T>
    cusolverStatus_t use(T* work, int elements, int* info) const {
        read(work, elements * sizeof(T));
        fill(work, elements, sizeof(T));
        return finish(info);
    }

private:
    void read(const void* work, size_t bytes) const {
        const auto* first = static_cast<const char*>(work);
        if (std::any_of(first, first + bytes, std::identity()))
            kiln::emulator::fault(concat(routine_, " reads a workspace that was not cleared").c_str());
    }

    void fill(void* work, size_t given, size_t unit) const {
        if (given != size_)
            kiln::emulator::fault(concat(routine_, " is sized by another workspace query").c_str());
        std::memset(work, kiln::emulator::poison, size_ * unit);
    }

    cusolverStatus_t finish(int* info) const {
        calls.push_back(routine_);
        return *info = 0, CUSOLVER_STATUS_SUCCESS;
    }

    std::string routine_;
    size_t size_;
};

using Handle = cusolverDnHandle_t;
using Params = cusolverDnParams_t;
using Type = cudaDataType;

}  // namespace

std::vector<std::string> kiln::emulator::takeSolverCalls() { return std::exchange(calls, {}); }

cusolverStatus_t cusolverDnCreate(Handle*) { return CUSOLVER_STATUS_SUCCESS; }
cusolverStatus_t cusolverDnCreateParams(Params*) { return CUSOLVER_STATUS_SUCCESS; }
cusolverStatus_t cusolverDnSetStream(Handle, cudaStream_t) { return CUSOLVER_STATUS_SUCCESS; }
#if CUDART_VERSION >= 12040
cusolverStatus_t cusolverDnSetDeterministicMode(Handle, cusolverDeterministicMode_t) {
    return CUSOLVER_STATUS_SUCCESS;
}
#endif

// In these lists `In` is const for the query. getrf's query also lacks the pivots.
#define KILN_MATRIX(In) Type, In void*, int64_t
#define KILN_GEQRF(In, ...) int64_t m, int64_t n, KILN_MATRIX(In), Type, In void *
#define KILN_GETRF(In, ...) int64_t m, int64_t n, KILN_MATRIX(In) __VA_OPT__(, ) __VA_ARGS__
#define KILN_POTRF(In, ...) cublasFillMode_t, int64_t n, KILN_MATRIX(In)
#define KILN_GESVD(In, ...)                                                                                \
    signed char job, signed char, int64_t m, int64_t n, KILN_MATRIX(In), Type, In void *, KILN_MATRIX(In), \
        KILN_MATRIX(In)
#define KILN_SYEVD(In, ...) \
    cusolverEigMode_t job, cublasFillMode_t, int64_t n, KILN_MATRIX(In), Type, In void *
#define KILN_GEEV(In, ...)                                                                                  \
    cusolverEigMode_t, cusolverEigMode_t job, int64_t n, KILN_MATRIX(In), Type, In void *, KILN_MATRIX(In), \
        KILN_MATRIX(In)

#define KILN_ROUTINE(name, LIST, ...)                                                                    \
    cusolverStatus_t name##_bufferSize(Handle, Params, LIST(const), Type type, size_t* device,           \
                                       size_t* host) {                                                   \
        return Demand(__func__, type, __VA_ARGS__).tell(device, host);                                   \
    }                                                                                                    \
    cusolverStatus_t name(Handle, Params, LIST(, int64_t*), Type type, void* device, size_t deviceBytes, \
                          void* host, size_t hostBytes, int* info) {                                     \
        return Demand(__func__, type, __VA_ARGS__).use(device, deviceBytes, host, hostBytes, info);      \
    }

KILN_ROUTINE(cusolverDnXgeqrf, KILN_GEQRF, m, n)
KILN_ROUTINE(cusolverDnXgetrf, KILN_GETRF, m, n)
KILN_ROUTINE(cusolverDnXpotrf, KILN_POTRF, n)
KILN_ROUTINE(cusolverDnXgesvd, KILN_GESVD, job, m, n)
KILN_ROUTINE(cusolverDnXsyevd, KILN_SYEVD, job, n)
#if KILN_HAS_GEEV
KILN_ROUTINE(cusolverDnXgeev, KILN_GEEV, job, n)
#endif

#define KILN_ORGQR(T, In) int m, int n, int k, In T *, int, const T *
#define KILN_ORMQR(T, In) \
    cublasSideMode_t, cublasOperation_t, int m, int n, int k, const T *, int, const T *, In T *, int

#define KILN_ROUTINE32(name, LIST, T)                                            \
    cusolverStatus_t name##_bufferSize(Handle, LIST(T, const), int* elements) {  \
        return Demand(__func__, m, n, k).tell(elements);                         \
    }                                                                            \
    cusolverStatus_t name(Handle, LIST(T, ), T* work, int elements, int* info) { \
        return Demand(__func__, m, n, k).use(work, elements, info);              \
    }

KILN_ROUTINE32(cusolverDnSorgqr, KILN_ORGQR, float)
KILN_ROUTINE32(cusolverDnDorgqr, KILN_ORGQR, double)
KILN_ROUTINE32(cusolverDnCungqr, KILN_ORGQR, cuComplex)
KILN_ROUTINE32(cusolverDnZungqr, KILN_ORGQR, cuDoubleComplex)
KILN_ROUTINE32(cusolverDnSormqr, KILN_ORMQR, float)
KILN_ROUTINE32(cusolverDnDormqr, KILN_ORMQR, double)
KILN_ROUTINE32(cusolverDnCunmqr, KILN_ORMQR, cuComplex)
KILN_ROUTINE32(cusolverDnZunmqr, KILN_ORMQR, cuDoubleComplex)
