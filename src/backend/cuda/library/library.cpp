#include "backend/cuda/library/library.hpp"

#include <mutex>
#include <optional>

#include "backend/cuda/library/blas.hpp"
#include "backend/cuda/library/fft.hpp"
#include "backend/cuda/library/solver.hpp"
#include "backend/cuda/library/sort.hpp"
#include "backend/cuda/status.hpp"

namespace kiln::cuda {
namespace {

using core::Matrices;
using core::MatrixForm;

/// Starts a library at its first use, and lends it to one thread at a time, with its device current.
template <class Wrapper>
class Guarded {
public:
    /// Lasts to the end of the statement in `guarded->call(...)`.
    struct Loan {
        std::unique_lock<std::mutex> lock;
        Wrapper* wrapper;

        Wrapper* operator->() const { return wrapper; }
    };

    Guarded(int device, const Context& context) : device_(device), context_(context) {}

    Loan operator->() {
        std::unique_lock lock(mutex_);
        check(cudaSetDevice(device_), "cudaSetDevice");
        if (!wrapper_) wrapper_.emplace(context_);
        return {std::move(lock), &*wrapper_};
    }

private:
    int device_;
    Context context_;
    std::mutex mutex_;
    std::optional<Wrapper> wrapper_;
};

/// CUB has no state of its own.
struct Sorter {
    explicit Sorter(const Context& itsContext) : context(itsContext) {}

    void run(const core::Lines& lines, core::Order order, const void* in, void* out,
             scalar::u32* positions) const {
        core::dispatchSortable(lines.type, [&]<class T>(T) {
            sortLines({in, out, positions, lines.length, lines.count, context.stream, context.services},
                      core::keyCode<T>(order == core::Order::descending));
        });
    }

    Context context;
};

class CudaLibrary final : public core::Library {
public:
    CudaLibrary(int device, const Context& context)
        : blas_(device, context),
          solver_(device, context),
          sorter_(device, context),
          fourier_(device, context) {}

    void gemm(MatrixForm formA, const Matrices& a, MatrixForm formB, const Matrices& b, const Matrices& c,
              const core::Blend& blend) override {
        blas_->gemm(formA, a, formB, b, c, blend);
    }

    bool multiplies(core::Type type) const override { return isFloating(type); }

    void setMathMode(int mode) override { blas_->setMathMode(mode); }

    void geqrf(const Matrices& a, const Matrices& tau) override {
        if (areManyAndSmall(a)) {
            blas_->geqrfBatched(a, tau);
        } else {
            solver_->geqrf(a, tau);
        }
    }

    void orgqr(const Matrices& a, const Matrices& tau) override { solver_->orgqr(a, tau); }

    void ormqr(MatrixForm form, const Matrices& a, const Matrices& tau, const Matrices& c) override {
        solver_->ormqr(form, a, tau, c);
    }

    void trsm(core::Triangle triangle, MatrixForm form, const Matrices& a, const Matrices& b) override {
        blas_->trsm(triangle, form, a, b);
    }

    void gesv(const Matrices& a, const Matrices& b) override {
        if (areManyAndSmall(a) && areManyAndSmall(b)) {
            blas_->gesvBatched(a, b);
        } else {
            solver_->gesv(a, b);
        }
    }

    void sort(const core::Lines& lines, core::Order order, const void* in, void* out,
              scalar::u32* positions) override {
        sorter_->run(lines, order, in, out, positions);
    }

    void fft(const core::Transform& transform, const void* in, void* out) override {
        fourier_->run(transform, in, out);
    }

private:
    Guarded<Blas> blas_;
    Guarded<Solver> solver_;
    Guarded<Sorter> sorter_;
    Guarded<Fourier> fourier_;
};

}  // namespace

std::unique_ptr<core::Library> makeLibrary(int device, cudaStream_t stream, core::Services& services) {
    return std::make_unique<CudaLibrary>(device, Context{stream, services});
}

}  // namespace kiln::cuda
