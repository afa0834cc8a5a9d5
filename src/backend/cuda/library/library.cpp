#include "backend/cuda/library/library.hpp"

#include <mutex>
#include <optional>

#include "backend/cuda/kernels/geometry.cuh"
#include "backend/cuda/library/blas.hpp"
#include "backend/cuda/library/fft.hpp"
#include "backend/cuda/library/linear.hpp"
#include "backend/cuda/library/named.hpp"
#include "backend/cuda/library/solver.hpp"
#include "backend/cuda/library/sort.hpp"
#include "backend/cuda/library/sparse.hpp"
#include "backend/cuda/profiler.hpp"
#include "backend/cuda/status.hpp"

namespace kiln::cuda {
namespace {

using core::Matrices;
using core::MatrixForm;

/// A single block is further behind the libraries where the method is an iteration.
bool areManyAndSmallToIterate(const Matrices& batch) {
    return areManyAndSmall(batch) && batch.columns <= 128;
}

/// Starts a library at its first use, and lends it to one thread at a time, with its device current.
template <class Wrapper>
class Guarded {
public:
    /// Lasts to the end of the statement in `guarded->call(...)`.
    struct Loan {
        std::unique_lock<std::mutex> lock;
        Wrapper* wrapper;
        ProfilerRange range;
        const Context& context;

        ~Loan() { context.afterCall(); }
        Wrapper* operator->() const { return wrapper; }
    };

    Guarded(const char* name, const Context& context) : name_(name), context_(context) {}

    Loan operator->() {
        std::unique_lock lock(mutex_);
        check(cudaSetDevice(context_.gpu.ordinal), "cudaSetDevice");
        if (!wrapper_) wrapper_.emplace(context_);
        return {std::move(lock), &*wrapper_, ProfilerRange(name_), context_};
    }

private:
    const char* name_;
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
    explicit CudaLibrary(const Context& context)
        : context_(context),
          blas_("cuBLAS", context),
          linear_("cuBLASLt", context),
          solver_("cuSOLVER", context),
          sorter_("sort", context),
          fourier_("cuFFT", context),
          sparse_("cuSPARSE", context),
          named_("library", context) {}

    void gemm(MatrixForm formA, const Matrices& a, MatrixForm formB, const Matrices& b, const Matrices& c,
              const core::Blend& blend) override {
        blas_->gemm(formA, a, formB, b, c, blend);
    }

    bool multiplies(core::Type type) const override {
        return isFloating(type) && context_.gpu.capability >= (isFp8(type)                ? 89
                                                               : type == core::Type::bf16 ? 80
                                                                                          : 0);
    }

    bool linear(MatrixForm formA, const Matrices& a, MatrixForm formB, const Matrices& b, const Matrices& c,
                const core::Epilogue& epilogue) override {
        return linear_->run(formA, a, formB, b, c, epilogue);
    }

    bool hasLinear() const override { return true; }

    void setMathMode(int mode) override { blas_->setMathMode(mode); }

    // Batches of small matrices go to kernels/small. The libraries lack most of its routines, and cuBLAS's
    // batched LU of a complex matrix is wrong if that is singular or tiny.

    void geqrf(const Matrices& a, const Matrices& tau) override {
        areManyAndSmall(a) ? named_->small("geqrf", {busy(a), tau}) : solver_->geqrf(a, tau);
    }

    void orgqr(const Matrices& a, const Matrices& tau) override {
        areManyAndSmall(a) ? named_->small("orgqr", {busy(a), tau}) : solver_->orgqr(a, tau);
    }

    void ormqr(MatrixForm form, const Matrices& a, const Matrices& tau, const Matrices& c) override {
        if (!areManyAndSmall(a) || !areManyAndSmall(c)) return solver_->ormqr(form, a, tau, c);
        named_->small("ormqr", {a, tau, busy(c)}, {form != MatrixForm::plain});
    }

    core::Index sliceRows(core::Type type, const core::Dims& a, core::Index sides) const override {
        return rowsOfSlice(type, a, sides, context_.gpu.multiprocessors);
    }

    void triangularize(const Matrices& a, const Matrices& b, core::Index sliceRows,
                       const Matrices& r) override {
        named_->triangularize(a, b, sliceRows, r);
    }

    void trsm(core::Triangle triangle, MatrixForm form, const Matrices& a, const Matrices& b) override {
        if (!areManyAndSmall(a) || b.columns > warpThreads) return blas_->trsm(triangle, form, a, b);
        named_->small(
            "trsm", {a, busy(b)},
            {triangle.upper, triangle.unitDiagonal, form != MatrixForm::plain, form == MatrixForm::adjoint});
    }

    void getrf(const Matrices& a, const Matrices& swaps) override {
        areManyAndSmall(a) ? named_->small("getrf", {busy(a), swaps}) : solver_->getrf(a, swaps);
    }

    void orderRows(const Matrices& swaps, const Matrices& order) override { named_->orderRows(swaps, order); }

    void potrf(core::Triangle triangle, const Matrices& a, const Matrices& outcomes) override {
        if (!areManyAndSmall(a)) return solver_->potrf(triangle, a, outcomes);
        named_->small("potrf", {busy(a), outcomes}, {triangle.upper});
    }

    void gesvd(const Matrices& a, const Matrices& s, const Matrices& u, const Matrices& vt,
               const Matrices& outcomes) override {
        if (!areManyAndSmallToIterate(a)) return solver_->gesvd(a, s, u, vt, outcomes);
        named_->small("gesvd", {busy(a), busyOutput(s), u, busyOutput(vt), outcomes});
    }

    void heevd(const Matrices& a, const Matrices& values, const Matrices& vectors,
               const Matrices& outcomes) override {
        if (!areManyAndSmallToIterate(a)) return solver_->heevd(a, values, vectors, outcomes);
        named_->small("heevd", {a, busyOutput(values), busyOutput(vectors), outcomes,
                                busyOutput(scratch(a, a.type, a.columns + 2).matrices)});
    }

    void geev(const Matrices& a, const Matrices& values, const Matrices& vectors,
              const Matrices& outcomes) override {
        if constexpr (Solver::hasGeev) {
            if (!areManyAndSmallToIterate(a)) return solver_->geev(a, values, vectors, outcomes);
        }
        named_->small("geev", {a, values, vectors, outcomes,
                               busyOutput(scratch(a, values.type, 3 * a.columns).matrices)});
    }

    void spmm(MatrixForm form, const core::SparseRows& a, const Matrices& b, const Matrices& c) override {
        sparse_->multiply(form, a, b, c);
    }

    void sort(const core::Lines& lines, core::Order order, const void* in, void* out,
              scalar::u32* positions) override {
        sorter_->run(lines, order, in, out, positions);
    }

    void fft(const core::Transform& transform, const void* in, void* out) override {
        fourier_->run(transform, in, out);
    }

    void keepFftPlans(std::size_t count) override { fourier_->keepPlans(count); }

    void convolve(core::Type type, const scalar::Convolution& convolution) override {
        named_->convolve(type, convolution);
    }

    void recur(const core::Lines& lines, core::Index order, const void* feedback, void* values) override {
        named_->recur(lines, order, feedback, values);
    }

    void rankFilter(const core::RankFilter& filter, const void* in, void* out) override {
        named_->rankFilter(filter, in, out);
    }

    std::shared_ptr<const core::UserKernel> compile(const core::KernelSource& source) override {
        return context_.loader.load(source);
    }

    void launch(const core::UserKernel& kernel, const core::KernelGrid& grid,
                std::span<const core::KernelArgument> arguments) override {
        const Function& function = *static_cast<const Function*>(kernel.function.get());
        const dim3 block(grid.threads[0], grid.threads[1], grid.threads[2]);
        function.prepareFor(block, grid.sharedBytes);
        std::vector<void*> values;
        for (const auto& [bytes, array] : arguments)
            values.push_back(
                const_cast<void*>(bytes.empty() ? static_cast<const void*>(&array) : bytes.data()));
        function.launch(dim3(grid.blocks[0], grid.blocks[1], grid.blocks[2]), block, context_.stream,
                        values.data(), grid.sharedBytes);
        context_.afterCall();
    }

private:
    struct Scratch {
        core::Workspace memory;
        Matrices matrices;
    };

    /// With the rows and the count of `batch`.
    Scratch scratch(const Matrices& batch, core::Type type, core::Index columns) {
        const core::Index elements = batch.rows * columns;
        core::Workspace memory = context_.services.workspace(elements * batch.count * sizeOf(type));
        return {memory, {type, memory.get(), batch.rows, columns, batch.rows, batch.count, elements}};
    }

    Context context_;
    Guarded<Blas> blas_;
    Guarded<Linear> linear_;
    Guarded<Solver> solver_;
    Guarded<Sorter> sorter_;
    Guarded<Fourier> fourier_;
    Guarded<Sparse> sparse_;
    Guarded<NamedKernels> named_;
};

}  // namespace

std::unique_ptr<core::Library> makeLibrary(const Context& context) {
    return std::make_unique<CudaLibrary>(context);
}

}  // namespace kiln::cuda
