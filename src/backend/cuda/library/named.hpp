#pragma once

#include <initializer_list>
#include <limits>

#include "backend/cuda/jit/named.hpp"
#include "backend/cuda/library/context.hpp"
#include "backend/cuda/module.hpp"

namespace kiln::cuda {

/// An operand of a routine of kernels/small.
struct SmallOperand {
    SmallOperand(const core::Matrices& itsMatrices) : matrices(itsMatrices) {}

    core::Matrices matrices;
    /// The routine rewrites it many times, so it is worth a place in shared memory if there is room.
    bool isBusy = false;
    bool isInput = true;
};

inline SmallOperand busy(SmallOperand operand) {
    operand.isBusy = operand.matrices.data != nullptr;
    return operand;
}

inline SmallOperand busyOutput(SmallOperand operand) {
    operand.isInput = false;
    return busy(operand);
}

/// As Library::sliceRows.
core::Index rowsOfSlice(core::Type type, const core::Dims& a, core::Index sides, int multiprocessors);

/// The kernels that are written by hand, for one thread at a time. The calls mean what those of core::Library
/// do.
class NamedKernels {
public:
    explicit NamedKernels(const Context& context)
        : context_(context),
          compiled_(context.isForGraph ? std::numeric_limits<std::size_t>::max() : context.gpu.kernelsKept) {}

    /// Runs a routine of kernels/small on a batch. `flags` are its template arguments after the type.
    void small(const char* routine, std::initializer_list<SmallOperand> operands,
               std::initializer_list<bool> flags = {});
    void orderRows(const core::Matrices& swaps, const core::Matrices& order);
    void triangularize(const core::Matrices& a, const core::Matrices& b, core::Index sliceRows,
                       const core::Matrices& r);

    void convolve(core::Type type, const scalar::Convolution& convolution);
    void recur(const core::Lines& lines, core::Index order, const void* feedback, void* values);
    void rankFilter(const core::RankFilter& filter, const void* in, void* out);

private:
    template <class Job>
    void launch(const NamedSource& source, core::Index blocks, dim3 threads, Job job,
                unsigned sharedBytes = 0);

    Context context_;
    KernelCache<Spelling, Function, Spelling::Hash> compiled_;
};

}  // namespace kiln::cuda
