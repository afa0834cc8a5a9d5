// The arguments of the kernels that are written by hand. The host fills them in, so it reads this header too.
#pragma once

#include "backend/cuda/kernels/small/matrix.cuh"
#include "core/scalar/filters.hpp"
#include "core/scalar/reflector.hpp"
#include "core/sort_key.hpp"

namespace kiln::cuda {

/// A block takes one matrix of each operand.
struct SmallJob {
    struct Batch {
        small::AnyMatrix first;
        scalar::s64 strideBytes;
        int elementBytes;
        /// Where a block keeps its copy in shared memory, if it has one. Else -1.
        int sharedOffset;
        /// Otherwise the routine writes before it reads, and such a copy starts blank.
        bool isInput = true;
    };
    Batch operands[5];
};

/// From one column of such a copy to the next. Being odd, it spreads a row over the banks as well as a
/// column.
KILN_INLINE int sharedLeading(int rows) { return rows | 1; }

struct TriangleJob {
    /// What a thread holds of its column: of a block of rows, and at most of R.
    static constexpr int columnBytes = 256;
    static constexpr int topBytes = 1024;

    /// What a team shares in each step.
    template <class T>
    struct alignas(16) Post {
        T column[columnBytes / sizeof(T)];
        scalar::Reflector<small::Real<T>> reflector;
    };

    struct Batch {
        void* data;
        scalar::s64 leading, stride;

        template <class T>
        T* column(scalar::s64 matrix, int which) const {
            return static_cast<T*>(data) + matrix * stride + which * leading;
        }
    };

    Batch a, b, r;
    scalar::s64 count, rows, slices, sliceRows;
    int unknowns;
    /// The rows that a slice leaves.
    int kept;
};

struct RowOrderJob {
    const scalar::s32* swaps;
    scalar::s32* order;
    scalar::s64 steps, rows, count;
};

/// A block has threads along axis 0, and for each of them several along the other axes.
struct ConvolutionJob {
    scalar::Convolution convolution;
    unsigned blocksAlongRows;
};

struct RecurrenceJob {
    const void* feedback;
    void* values;
    scalar::s64 order, length, count;
};

struct RankFilterJob {
    const void* in;
    void* out;
    /// Of the result.
    scalar::s64 rows, columns, elements;
    int windowRows, windowColumns, rank;
    /// The members of the KeyCode.
    scalar::u64 flip, flipIfNegative, rotation;
};

}  // namespace kiln::cuda
